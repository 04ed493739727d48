"""Recording, correcting and deleting visits."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from webapp.accounts.models import User, audit
from webapp.fields.models import Field, Visit, VisitCount
from webapp.subjects.models import Label, Subject

MAX_PLANTS = 1_000_000
MAX_NOTE_LENGTH = 5_000
EARLIEST_DAY = date(1970, 1, 1)


def countable_subjects() -> QuerySet[Subject]:
    return Subject.objects.exclude(kind=Subject.Kind.ORIENTATION)


@transaction.atomic
def record_visit(
    *,
    scout: User,
    field: Field,
    subject: Subject,
    day: date,
    inspected: int,
    affected: Mapping[Label, int],
    note: str = "",
    only_these: bool = False,
    id: UUID | None = None,
) -> tuple[Visit, bool]:
    """The visit, and whether it is new.

    Diseases left out of `affected` were looked for and not found, unless it names `only_these`.
    """
    check_visit(field, subject, day, inspected, affected)
    facts = {"scout": scout, "field": field, "subject": subject, "day": day, "inspected": inspected}
    visit, created = Visit.objects.get_or_create(id=id or uuid4(), defaults={**facts, "note": note})
    if created:
        store_counts(visit, [] if only_these else subject.labels.filter(healthy=False), affected)
    elif (
        visit.note != note
        or any(getattr(visit, name) != value for name, value in facts.items())
        or +Counter(visit.affected()) != +Counter(affected)
    ):
        raise Refusal(_("Another visit has already been saved with this id."))
    return visit, created


@transaction.atomic
def correct_visit(
    *, visit: Visit, field: Field, day: date, inspected: int, affected: Mapping[Label, int], note: str = ""
) -> None:
    check_visit(field, visit.subject, day, inspected, affected)
    looked_for = list(visit.affected())
    visit.field, visit.day, visit.inspected, visit.note = field, day, inspected, note
    visit.save()
    visit.counts.all().delete()
    visit.refresh_from_db()
    store_counts(visit, looked_for, affected)


@transaction.atomic
def delete_visit(*, visit: Visit, user: User) -> None:
    audit(user, "delete visit", f"{visit.field.farm}: {visit}")
    visit.delete()


def check_visit(
    field: Field, subject: Subject, day: date, inspected: int, affected: Mapping[Label, int]
) -> None:
    today = timezone.localdate(timezone=field.farm.zone)
    if not EARLIEST_DAY <= day <= today:
        raise Refusal(_("Choose a day from 1970 to today, which on this farm is %s.") % today)
    if not 1 <= inspected <= MAX_PLANTS:
        raise Refusal(_("Plants inspected must be from 1 to %d.") % MAX_PLANTS)
    for label, count in affected.items():
        if label.subject_id != subject.pk or label.healthy:
            raise Refusal(_("%(label)s is no disease of %(subject)s.") % {"label": label, "subject": subject})
        if not 0 <= count <= inspected:
            raise Refusal(
                _("%(label)s: %(count)d plants cannot be affected when %(inspected)d were inspected.")
                % {"label": label, "count": count, "inspected": inspected}
            )


def store_counts(visit: Visit, looked_for: Iterable[Label], affected: Mapping[Label, int]) -> None:
    counts = {**dict.fromkeys(looked_for, 0), **affected}
    VisitCount.objects.bulk_create(
        VisitCount(visit=visit, label=label, affected=count) for label, count in counts.items()
    )
