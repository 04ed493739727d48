"""Every page that links lead to passes axe-core and fits a small phone. Swagger UI is not ours to check."""

from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.urls import resolve, reverse
from django.utils import timezone
from playwright.sync_api import expect

from mlcore.comparison import compare
from mlcore.recipe import Recipe
from tests.fixtures.browser import DESKTOP, PHONE
from tests.fixtures.cases import LABELS, decide, make_case
from tests.fixtures.datasets import add_items, folders, send_archive
from tests.fixtures.models import make_model
from tests.fixtures.records import Records
from webapp.alerts.raising import raise_alerts
from webapp.datasets.models import Finding, HealthCheck
from webapp.datasets.versions import freeze
from webapp.jobs.models import Job
from webapp.training.models import Schedule
from webapp.training.scheduling import save_schedule
from webapp.training.studies import start_study
from webapp.training.trials import Verdict, conclude

SMALL_PHONE = {"width": 360, "height": 740}
TOUCH = 44
DOWNLOADS = {
    "datasets:export",
    "operations:export_farm",
    "operations:metrics",
    "training:download",
    "training:onnx",
}

UNFOLD = "document.querySelectorAll('details:not(.menu)').forEach((each) => (each.open = true))"
OWN_LINKS = "[...document.links].filter((link) => link.origin === location.origin).map((link) => link.href)"
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
SERIOUS_FAULTS = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
  return violations
    .filter((rule) => ["serious", "critical"].includes(rule.impact))
    .map((rule) => `${rule.id}: ${rule.nodes[0].html.slice(0, 150)} ${rule.nodes[0].failureSummary}`);
}"""
# As in WCAG, a link within a sentence is exempt, and a control's label is part of its target.
SMALL_TARGETS = """(least) => [...document.querySelectorAll("a[href], button, summary, input, select")]
  .filter((control) => control.checkVisibility())
  .map((control) => control.closest(control.matches(".row-link") ? "li, tr" : "label") ?? control)
  .filter((target) => {
    const { width, height } = target.getBoundingClientRect();
    const inSentence = getComputedStyle(target).display === "inline"
      && target.parentElement.textContent.trim() !== target.textContent.trim();
    return !inSentence && !target.closest(".leaflet-pane") && Math.round(Math.min(width, height)) < least;
  })
  .map((target) => `small target: ${target.outerHTML.slice(0, 100)}`)"""


def tour(page, *starts, skip=()):
    """Opens one page of each view that links lead to, and yields the view's name."""
    waiting, seen = list(starts), {"home", *DOWNLOADS, *skip}
    for address in waiting:
        view = resolve(urlsplit(address).path)
        if view.view_name not in seen and view.namespace != "api":
            seen.add(view.view_name)
            assert page.goto(address).ok, address
            waiting += page.evaluate(OWN_LINKS)
            yield view.view_name


def faults(page, *, by_thumb=False):
    page.evaluate(UNFOLD)
    page.evaluate(AXE_SCRIPT)
    page.set_viewport_size(DESKTOP["viewport"])
    page.emulate_media(color_scheme="dark")
    found = [f"dark desktop: {fault}" for fault in page.evaluate(SERIOUS_FAULTS)]
    page.set_viewport_size(SMALL_PHONE)
    page.emulate_media(color_scheme="light")
    found += [f"light phone: {fault}" for fault in page.evaluate(SERIOUS_FAULTS)]
    if page.locator(".errorlist").count():
        found.append("shows errors before anything was sent")
    if pixels := page.evaluate(OVERFLOW):
        found.append(f"scrolls sideways by {pixels} px")
    return found + (page.evaluate(SMALL_TARGETS, TOUCH) if by_thumb else [])


def assert_no_faults(found):
    lines = [f"{view}: {fault}" for view, each in found.items() for fault in each]
    assert not lines, "\n".join(lines)


@pytest.fixture
def season(farm, scout, agronomist):
    """Two weeks of visits, and observations that are reviewed, unsure and notifiable."""
    records, today = Records(farm, scout), timezone.localdate()
    subject = records.subject
    make_model(subject, LABELS, answers=[(truth, guess) for truth in LABELS for guess in (truth, "rust")])
    subject.labels.filter(name="blight").update(notifiable=True)
    for weeks in range(2):
        records.visit(records.north, today - timedelta(weeks=weeks), rust=20 - weeks, spot=0)
    where = {"field": records.north, "latitude": 1.025, "longitude": 32.005, "severity": 20}
    make_case(subject, scout, sure=False, **where)
    make_case(subject, scout, "blight", **where)
    decide(
        make_case(subject, scout, photos=2, audited=True, note="Lower leaves", **where), agronomist, "rust"
    )
    raise_alerts()
    return subject


@pytest.fixture
def workshop(season, admin, api, run_jobs):
    """An import, a finding, a version, a model that waits, a study and a schedule."""
    Job.objects.all().delete()
    send_archive(api(admin), season, folders(rust=range(900, 903), healthy=range(903, 906)) | {"a.jpg": b"?"})
    run_jobs("general")
    item = season.items.first()
    HealthCheck.objects.update_or_create(subject=season, defaults={"finished_at": timezone.now()})
    Finding.objects.create(item=item, label=item.label, kind=Finding.Kind.BLURRED)
    freeze(season)
    verdict = Verdict(season.live.model, compare([]))
    conclude(candidate=make_model(season, LABELS, live=False), verdict=verdict, may_go_live=True)
    add_items(season, "rust", range(910, 920))
    add_items(season, "healthy", range(920, 930))
    start_study(subject=season, user=admin, recipe=Recipe("capsnet"), kind="ablation", setting="routing")
    save_schedule(Schedule(subject=season))
    return season


SCOUTS_PAGES = {
    *("accounts:profile", "notices:list"),
    *(f"scouting:{name}" for name in ("capture", "bulk", "history", "observation", "edit")),
    *(f"fields:{name}" for name in ("list", "detail", "visits", "new_visit", "edit_visit")),
}


def test_a_scouts_pages_are_accessible_and_fit_a_thumb(season, scout, browse):
    page = browse(scout, **PHONE)
    found = {view: faults(page, by_thumb=True) for view in tour(page, reverse("scouting:capture"))}
    assert_no_faults(found)
    assert set(found) >= SCOUTS_PAGES


def test_the_other_pages_are_accessible(workshop, admin, browse):
    page = browse(admin)
    models = list(workshop.trained_models.order_by("-number").values_list("pk", flat=True))
    unlinked = [
        *(reverse(f"training:{name}", args=models[:1]) for name in ("model", "photos", "differences")),
        reverse("training:side_by_side", args=[workshop.slug], query={"model": models}),
        reverse("datasets:findings", args=[workshop.slug, "blurred"]),
        reverse("datasets:disputed", args=[workshop.slug]),
    ]
    # The lists of fields and visits lead an admin on to pages that a scout does not have.
    skip = SCOUTS_PAGES - {"fields:list", "fields:detail"}
    found = {view: faults(page) for view in tour(page, reverse("subjects:list"), *unlinked, skip=skip)}
    assert_no_faults(found)
    assert set(found) >= {
        *("reviewing:case", "reviewing:agreement", "reports:dashboard", "alerts:list", "operations:status"),
        *("datasets:import", "datasets:version", "training:model", "training:study", "training:run"),
    }


def test_the_keyboard_reaches_the_content_and_leaves_a_menu(season, scout, browse):
    page = browse(scout)
    page.goto(reverse("scouting:capture"))
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Take a photo")).to_be_focused()
    (menu := page.get_by_label("Account and settings")).press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Your account")).to_be_focused()
    page.keyboard.press("Escape")
    expect(menu).to_be_focused()
    expect(page.get_by_role("link", name="Your account")).to_be_hidden()


def test_an_empty_install_is_accessible(admin, browse):
    page = browse(admin)
    sections = ("subjects:list", "scouting:capture", "reviewing:queue", "reports:dashboard", "fields:list")
    found = {}
    for view in sections:
        page.goto(reverse(view))
        found[view] = faults(page)
    assert_no_faults(found)


def test_the_door_and_its_refusals_are_accessible(live_server, new_page, admin):
    page = new_page(live_server.url)
    found = {view: faults(page) for view in tour(page, reverse("accounts:sign_in"))}
    page.goto(reverse("accounts:sign_in"))
    page.keyboard.type("nobody")
    page.keyboard.press("Tab")
    page.keyboard.type("wrong\n")
    page.locator("[role=alert]:visible").wait_for()
    found["a wrong password"] = faults(page)
    assert page.goto("/nowhere/").status == 404
    found["not found"] = faults(page)
    assert_no_faults(found)
