"""Observations newest first, a page at a time, without counting them or skipping over earlier pages."""

from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from webapp.scouting.models import Observation

MOMENT = "%Y%m%dT%H%M%S.%f"


@dataclass(frozen=True)
class Page:
    rows: list[Observation]
    older: str | None
    """The cursor of the next page."""


def page_before(observations: QuerySet[Observation], cursor: str, size: int) -> Page:
    """The first page for an empty cursor. Rows that arrive or go meanwhile shift no later page."""
    if cursor:
        moment, pk = read_cursor(cursor)
        observations = observations.filter(created_at__lte=moment).exclude(created_at=moment, pk__gte=pk)
    rows = list(observations.order_by("-created_at", "-pk")[: size + 1])
    if len(rows) <= size:
        return Page(rows, None)
    last = rows[size - 1]
    return Page(rows[:size], f"{last.created_at.astimezone(UTC):{MOMENT}}_{last.pk.hex}")


def read_cursor(cursor: str) -> tuple[datetime, UUID]:
    try:
        moment, pk = cursor.split("_")
        return datetime.strptime(moment, MOMENT).replace(tzinfo=UTC), UUID(pk)
    except ValueError:
        raise Refusal(_("This link to a page of observations is not valid.")) from None
