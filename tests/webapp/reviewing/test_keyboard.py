"""Reviewing in Chromium, without touching the mouse."""

import re

from playwright.sync_api import expect

from tests.fixtures.cases import decide, fresh
from tests.fixtures.desk import press, showing
from webapp.datasets.models import Item
from webapp.reviewing.models import Review, standing_review


def test_a_whole_queue_by_keyboard(new_case, browse, agronomist, subject):
    first, second, third, fourth, last = new_case("blight", photos=2), *(new_case() for _ in range(4))
    page = browse(agronomist)
    page.goto("/review/")
    with page.expect_response(second.photos.get().preview_url):
        press(page, "s")
    showing(page, first)

    press(page, "?")
    expect(page.locator("#keys")).to_be_visible()
    press(page, "a", "Escape", "z")
    assert page.locator(".zoomed").evaluate("stage => stage.scrollWidth > 2 * stage.clientWidth")
    press(page, "ArrowRight", "p", "o", "s", "3", "0", "Enter", "c")
    page.keyboard.type("Act today, ask a lab")
    press(page, "Escape", "j")
    showing(page, second)
    press(page, "k")
    showing(page, first)
    press(page, "a")
    showing(page, second)
    assert (fresh(first).outcome, fresh(first).severity) == ("confirmed", 30)
    assert Item.objects.get().photo == first.photos.first().photo
    assert first.events.get(action="comment").text == "Act today, ask a lab"

    press(page, "x")
    showing(page, third)
    press(page, "u")
    showing(page, second)
    assert fresh(second).outcome == ""
    press(page, "2")
    showing(page, third)

    press(page, "l", *"spo", "Shift+Enter", *"rus", "Enter")
    showing(page, fourth)
    press(page, "l", *"Mosaic", "Enter")
    assert subject.labels.count() == 4
    press(page, "Tab", "Enter", "Enter")
    showing(page, last)

    press(page, "c", *"Closer", "Control+Enter")
    expect(page.locator("#thread li").last).to_contain_text("Closer")
    press(page, "r")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert [str(standing_review(fresh(case))) for case in (second, third, fourth, last)] == [
        "Corrected: Healthy",
        "Several diseases: Leaf spot, Rust",
        "Corrected: Mosaic",
        "Another photo needed",
    ]
    assert last.events.filter(action="comment").count() == 1


def test_a_colleagues_decision_is_shown_before_it_can_be_replaced(new_case, browse, agronomist, colleague):
    case, following = new_case(), new_case()
    page = browse(agronomist)
    with page.expect_response(re.compile("/body/")):
        page.goto(f"/review/{case.pk}/")
    decide(case, colleague, "blight")
    with page.expect_response(re.compile(f"{following.pk}/body/")):
        press(page, "c", *"Mine", "Escape", "a")
    decide(following, colleague, "healthy")
    expect(page.locator("#report")).to_contain_text("colleague decided")
    expect(page.locator("#decision")).to_contain_text("Blight")
    expect(page.locator("#comment-text")).to_have_value("Mine")
    showing(page, case)
    press(page, "j")
    expect(page.locator("#decision")).to_contain_text("Healthy")
    assert not agronomist.reviews.exists()


def test_similar_photos_are_compared_in_turn(new_case, browse, agronomist):
    known = [new_case(), new_case()]
    for case, name in zip(known, ("rust", "blight"), strict=True):
        decide(case, agronomist, name)
    page = browse(agronomist)
    page.goto(f"/review/{new_case(similar=[case.photos.get().photo_id for case in known]).pk}/")
    for name in ("Rust", "Blight"):
        press(page, "v")
        expect(page.locator(".compared:visible")).to_have_text(name)
    press(page, "v")
    expect(page.locator(".compared")).to_be_hidden()
    expect(page.locator("#count")).to_have_text("1")


def test_the_grid_confirms_many_and_undoes_them_together(new_case, browse, agronomist):
    notifiable, unsure, *routine = new_case("blight"), new_case(sure=False), new_case(), new_case("healthy")
    page = browse(agronomist)
    page.goto("/review/")
    press(page, "Shift+A", "ArrowRight", "ArrowRight", " ", "a")
    expect(page.locator("#report")).to_have_text("Confirmed: 3.")
    assert {review.observation for review in Review.objects.all()} == {unsure, *routine}
    expect(page.locator("#cases a")).to_have_attribute("href", re.compile(str(notifiable.pk)))
    page.wait_for_load_state()
    press(page, "u")
    expect(page.locator("#cases > li")).to_have_count(4)
    assert not Item.objects.exists()
    page.wait_for_load_state()
    press(page, "ArrowRight", " ", "ArrowRight", "ArrowRight", "Shift+Space")
    expect(page.locator("#ticked")).to_have_text("3")
