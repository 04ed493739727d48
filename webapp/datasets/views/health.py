from itertools import groupby
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from mlcore.methods.photo_counts import ADVISED_PHOTOS
from webapp.accounts.access import UserRequest
from webapp.datasets.forms import SelectionForm
from webapp.datasets.health import (
    dismissed_findings,
    fix_findings,
    likely_meant,
    open_findings,
    start_check,
    thin_labels,
)
from webapp.datasets.models import Finding, HealthCheck, Item
from webapp.datasets.views.gallery import selected
from webapp.subjects.models import Subject
from webapp.subjects.pages import subject_action, subject_page
from webapp.ui.paging import page_of

SHOWN = 6
Kind = Finding.Kind
WORDING: dict[str, tuple[Any, Any]] = {
    Kind.NEAR_CONFLICT: (
        _("Near-copies with different labels"),
        _("These look like one picture, so one of the labels is wrong. Choose the one to keep."),
    ),
    Kind.SUSPECT: (
        _("Likely wrong labels"),
        _("A model fitted without the photo is sure of another label. It can be mistaken, so look first."),
    ),
    Kind.LEAK: (
        _("Leaks between splits"),
        _(
            "Held-out photos that copy, or show the same plant as, one that models learn from. "
            "No score counts them."
        ),
    ),
    Kind.DUPLICATE: (_("Duplicates"), _("The same file came in twice. Training uses it once.")),
    Kind.NEAR_DUPLICATE: (
        _("Near-duplicates"),
        _("One picture, saved twice. The training copy stays, or else the sharper and larger."),
    ),
    Kind.BLURRED: (_("Blurred photos"), _("Remove those in which nobody could tell the label.")),
    Kind.DARK: (_("Dark photos"), _("Remove those in which nobody could tell the label.")),
    Kind.BORDER: (
        _("Labels that the background gives away"),
        _(
            "The edges of these photos are enough to guess their label. A model may learn the background, "
            "score well here and fail in the field. The cure is photos taken in other places. Where the "
            "backgrounds are plain, a model can also be trained with them cut away."
        ),
    ),
}


def _section(kind: str, page: Page) -> dict[str, Any]:
    title, explanation = WORDING[kind]
    count = len({each.label for each in page}) if kind == Kind.BORDER else page.paginator.count
    return {"kind": kind, "title": title, "explanation": explanation, "page": page, "count": count}


def _copies_on(page: Page, request: UserRequest, subject: Subject) -> list[list[Item]]:
    """For each disputed photo on the page, its copies."""
    items = subject.items.kept().visible_to(request.user).filter(photo__in=list(page))
    ordered = items.select_related("label", "farm").order_by("photo_id", "pk")
    return [list(copies) for _digest, copies in groupby(ordered, lambda item: item.photo_id)]


def _disputed_digests(request: UserRequest, subject: Subject) -> list[str]:
    items = Item.objects.disputed(subject).visible_to(request.user)
    return list(items.order_by("photo_id").values_list("photo", flat=True).distinct())


def _thin_section(request: UserRequest, subject: Subject) -> dict[str, Any]:
    thin = dict(thin_labels(subject))
    page = page_of(request, list(thin), 2 * SHOWN)
    others = [label for label in subject.labels.all() if label not in thin]
    items = subject.items.kept().visible_to(request.user).select_related("label")
    rows = [
        (label, thin[label], items.filter(label=label)[:ADVISED_PHOTOS], likely_meant(label, others))
        for label in page
    ]
    return {"page": page, "rows": rows, "others": others}


@subject_page
def health(request: UserRequest, subject: Subject) -> HttpResponse:
    found = open_findings(subject, request.user)
    disputes = Paginator(_disputed_digests(request, subject), SHOWN).page(1)
    # A label's examples of its background belong together.
    sizes = {Kind.BORDER.value: 8 * SHOWN}
    sections = [_section(k, Paginator(found.filter(kind=k), sizes.get(k, SHOWN)).page(1)) for k in WORDING]
    thin = _thin_section(request, subject)
    counts = [
        ("disputed", _("The same photo under two labels"), disputes.paginator.count),
        *((each["kind"], each["title"], each["count"]) for each in sections),
        ("thin", _("Thin labels"), thin["page"].paginator.count),
    ]
    context = {
        "subject": subject,
        "has_photos": subject.items.kept().exists(),
        "check": HealthCheck.objects.filter(subject=subject).first(),
        "disputes": disputes,
        "copies": _copies_on(disputes, request, subject),
        "thin": thin,
        "sections": sections,
        "open": [(kind, title, count) for kind, title, count in counts if count],
        "clear": [title for _kind, title, count in counts if not count],
        "dismissed": dismissed_findings(subject).exists(),
    }
    return render(request, "datasets/health.html", context)


@subject_page
def disputed(request: UserRequest, subject: Subject) -> HttpResponse:
    page = page_of(request, _disputed_digests(request, subject))
    context = {
        "subject": subject,
        "page": page,
        "disputes": page,
        "copies": _copies_on(page, request, subject),
    }
    return render(request, "datasets/findings.html", context)


@subject_page
def findings(request: UserRequest, subject: Subject, kind: str) -> HttpResponse:
    if kind not in WORDING:
        raise Http404
    page = page_of(request, open_findings(subject, request.user).filter(kind=kind))
    context = {"subject": subject, "page": page, "section": _section(kind, page)}
    return render(request, "datasets/findings.html", context)


@subject_action
def check(request: UserRequest, subject: Subject) -> None:
    start_check(subject=subject, user=request.user)


@subject_action
def settle(request: UserRequest, subject: Subject, kind: str) -> None:
    chosen = selected(SelectionForm(request.POST), open_findings(subject, request.user).filter(kind=kind))
    if "dismiss" in request.POST:
        chosen.update(dismissed=True)
    else:
        fix_findings(subject=subject, kind=kind, findings=chosen)


@subject_action
def reopen(request: UserRequest, subject: Subject) -> None:
    dismissed_findings(subject).update(dismissed=False)
