"""The order in which cases are reviewed, read a stretch at a time from an index.

`Observation.queue_rank` puts notifiable cases first, then unsure ones with the random sample among them,
then the rest. Within a rank the oldest goes first.
"""

from datetime import UTC, datetime
from typing import NamedTuple, Self
from uuid import UUID

import django_filters as filters
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from mlcore.errors import Refusal
from webapp.accounts.models import User
from webapp.jobs.clock_skew import recent
from webapp.reviewing.models import Viewing, with_reviews
from webapp.scouting.filters import ObservationFilter
from webapp.scouting.models import Observation, Outcome
from webapp.scouting.paging import MOMENT, read_cursor

ORDER = ("queue_rank", "created_at", "pk")
ROUTINE_RANK = 2
COUNTED_UP_TO = 500


class QueueFilter(ObservationFilter):
    """Unreviewed cases, unless `status` asks for one outcome, such as those at a laboratory."""

    status = filters.ChoiceFilter(
        "outcome", label=_("Status"), choices=Outcome.choices, empty_label=_("Waiting for review")
    )
    label = None

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        chosen = super().filter_queryset(queryset)
        if self.form.cleaned_data.get("sure") is False:
            # Spares a walk through all the routine cases, of which none is unsure.
            chosen = chosen.filter(queue_rank__lt=ROUTINE_RANK)
        return chosen if self.form.cleaned_data.get("status") else chosen.filter(outcome="")


class Place(NamedTuple):
    rank: int
    created_at: datetime
    pk: UUID

    def __str__(self) -> str:
        return f"{self.rank}{self.created_at.astimezone(UTC):{MOMENT}}_{self.pk.hex}"

    @classmethod
    def of(cls, case: Observation) -> Self:
        return cls(case.queue_rank, case.created_at, case.pk)

    @classmethod
    def read(cls, cursor: str) -> Self:
        if not cursor[0].isdecimal():
            raise Refusal(_("This link to a page of the queue is not valid."))
        return cls(int(cursor[0]), *read_cursor(cursor[1:]))


def beyond(cases: QuerySet[Observation], place: Place, size: int, *, back: bool = False) -> list[UUID]:
    """Two queries, as one with OR could not start in the middle of the index."""
    later, earlier, sign = ("lt", "gt", "-") if back else ("gt", "lt", "")
    ids = cases.order_by(*(sign + column for column in ORDER)).values_list("pk", flat=True)
    same_rank = ids.filter(queue_rank=place.rank, **{f"created_at__{later}e": place.created_at})
    same_rank = same_rank.exclude(created_at=place.created_at, **{f"pk__{earlier}e": place.pk})
    return [*same_rank[:size], *ids.filter(**{f"queue_rank__{later}": place.rank})[:size]][:size]


def stretch(cases: QuerySet[Observation], cursor: str, size: int) -> tuple[list[Observation], str | None]:
    """A page of the queue, and the cursor of the next."""
    if cursor:
        ids = beyond(cases, Place.read(cursor), size + 1)
    else:
        ids = list(cases.order_by(*ORDER).values_list("pk", flat=True)[: size + 1])
    rows = list(with_reviews(Observation.objects.filter(pk__in=ids[:size])).order_by(*ORDER))
    return rows, str(Place.of(rows[-1])) if rows and len(ids) > size else None


def count_up_to_limit(cases: QuerySet[Observation]) -> str:
    """Counting stops at a limit, so that a long queue is as quick as a short one."""
    count = cases[: COUNTED_UP_TO + 1].count()
    return f"{COUNTED_UP_TO}+" if count > COUNTED_UP_TO else str(count)


class Surroundings(NamedTuple):
    previous: UUID | None
    next: UUID | None
    colleagues: list[User]
    """Who else has this case open."""


def open_case(*, case: Observation, reviewer: User, cases: QuerySet[Observation]) -> Surroundings:
    """Note where the reviewer is, so that two who work down one queue leapfrog instead of colliding."""
    now = timezone.now()
    lately = Viewing.objects.filter(recent("at", Viewing.LASTS)).exclude(user=reviewer)
    others = list(lately.select_related("user"))
    taken = {pk for viewing in others for pk in (viewing.case, viewing.next_case)}
    ahead = beyond(cases, Place.of(case), len(taken) + 1)
    following = next((pk for pk in ahead if pk not in taken), ahead[0] if ahead else None)
    Viewing.objects.update_or_create(
        user=reviewer, defaults={"case": case.pk, "next_case": following, "at": now}
    )
    behind = beyond(cases, Place.of(case), 1, back=True)
    colleagues = [viewing.user for viewing in others if viewing.case == case.pk]
    return Surroundings(behind[0] if behind else None, following, colleagues)
