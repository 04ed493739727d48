"""What is wrong with a dataset, and the fix for each kind of finding."""

from collections.abc import Iterable
from difflib import get_close_matches

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from mlcore.datasets.labels import label_key
from mlcore.errors import Refusal
from mlcore.methods.photo_counts import ADVISED_PHOTOS
from webapp.accounts.models import User
from webapp.datasets import editing
from webapp.datasets.models import Edit, Finding, HealthCheck, Item, ItemQuerySet
from webapp.datasets.versions import label_counts
from webapp.jobs import payloads
from webapp.jobs.models import Job
from webapp.jobs.sending import enqueue
from webapp.subjects.models import Label, Subject

MISSPELLING = 0.85
"""How alike two names must be: "bean_rsut" is like "bean_rust", "early_blight" not like "late_blight"."""
Kind = Finding.Kind


@transaction.atomic
def start_check(*, subject: Subject, user: User | None) -> Job:
    """Returns the check that is under way, if there is one."""
    subject.lock()
    if not subject.items.kept().exists():
        raise Refusal(_("There are no photos to check yet."))
    check, _made = HealthCheck.objects.get_or_create(subject=subject)
    if not (check.job and check.job.is_active):
        check.job = enqueue(
            payloads.CheckHealth(subject=subject.pk),
            priority=-2,
            title=_("Checking the photos of %s") % subject,
            url=reverse("datasets:health", args=[subject.slug]),
            user=user,
        )
        check.save()
    return check.job


def open_findings(subject: Subject, user: User) -> QuerySet[Finding]:
    """Those that no edit has settled since the check, about photos that the user may see."""
    twin_kept = Q(twin__state=Item.State.KEPT)
    alike = Q(twin__label=F("item__label"))
    as_checked = Q(item__label=F("label"))
    # Removing a copy is a fix only while its twin stays.
    still_so = (
        Q(kind__in=[Kind.DUPLICATE, Kind.NEAR_DUPLICATE]) & twin_kept & alike
        | Q(kind=Kind.NEAR_CONFLICT) & twin_kept & ~alike
        | Q(kind=Kind.LEAK) & twin_kept
        | Q(kind=Kind.SUSPECT) & as_checked & ~Q(suggestion=F("label"))
        | Q(kind=Kind.BORDER) & as_checked
        | Q(kind__in=[Kind.BLURRED, Kind.DARK])
    )
    findings = _findings_of(subject).filter(still_so, item__state=Item.State.KEPT, dismissed=False)
    if not user.sees_every_farm:
        visible = subject.items.visible_to(user)
        findings = findings.filter(Q(twin=None) | Q(twin__in=visible), item__in=visible)
    return findings.select_related("item__label", "twin__label", "label", "suggestion")


def dismissed_findings(subject: Subject) -> QuerySet[Finding]:
    return _findings_of(subject).filter(dismissed=True)


def _findings_of(subject: Subject) -> QuerySet[Finding]:
    # A join would let the database walk all the subject's items, which far outnumber the findings.
    return Finding.objects.filter(Exists(subject.items.filter(pk=OuterRef("item"))))


def thin_labels(subject: Subject) -> list[tuple[Label, int]]:
    """Those with photos, but too few. A label with none is one that only reviewers use so far."""
    counts = label_counts(subject)
    photos = ((label, counts.get(label.name, 0)) for label in subject.labels.all())
    return [(label, count) for label, count in photos if 0 < count < ADVISED_PHOTOS]


def likely_meant(label: Label, others: Iterable[Label]) -> Label | None:
    """The label of which this one's name seems a misspelling."""
    by_key = {label_key(other.name): other for other in others}
    close = get_close_matches(label_key(label.name), by_key, n=1, cutoff=MISSPELLING)
    return by_key[close[0]] if close else None


def photos_to_look_at(subject: Subject, user: User) -> int:
    """Those with an open finding that an edit would settle."""
    findings = open_findings(subject, user).exclude(kind=Kind.BORDER)
    return findings.order_by().values("item").distinct().count()


def fix_findings(*, subject: Subject, kind: str, findings: QuerySet[Finding]) -> Edit | None:
    """A likely wrong label becomes the suggested one; any other finding's photos are removed."""
    findings = findings.filter(kind=kind)
    if kind == Kind.BORDER:
        raise Refusal(_("Removing photos does not cure this. Add some that were taken elsewhere."))
    if kind == Kind.DUPLICATE:
        return editing.remove(subject, subject.items.filter(pk__in=findings.values("item")))
    if kind == Kind.SUSPECT:
        labels = subject.labels.filter(pk__in=findings.values("suggestion"))
        return editing.relabel(
            subject, {label: _items_of(subject, findings.filter(suggestion=label)) for label in labels}
        )
    items = _items_of(subject, findings)
    if kind == Kind.NEAR_CONFLICT:  # Either label may be the wrong one.
        items |= _items_of(subject, findings, "twin")
    return editing.remove(subject, items)


def _items_of(subject: Subject, findings: QuerySet[Finding], side: str = "item") -> ItemQuerySet:
    """With their copies, one of which would otherwise go on training as before."""
    return subject.items.kept().copies_of(subject.items.filter(pk__in=findings.values(side)))
