"""Stored times that a clock wrote while it was set too far ahead. Once it is put right, none is believed."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.db.models import Model, Q
from django.utils import timezone

SKEW = timedelta(minutes=5)
"""How far the clocks of two machines may differ without either being taken for wrong."""


def horizon() -> datetime:
    """Nothing has happened later than this, whatever a stored time says."""
    return timezone.now() + SKEW


def is_recent(moment: datetime | None, period: timedelta) -> bool:
    return moment is not None and timezone.now() - period < moment <= horizon()


def recent(field: str, period: timedelta) -> Q:
    """`is_recent` as a filter."""
    return Q(**{f"{field}__gt": timezone.now() - period, f"{field}__lte": horizon()})


def correct_due_time(row: Model, field: str, next_after: Callable[[datetime], datetime | None]) -> None:
    """Bring a due time that lies beyond its schedule's next turn back to that turn, and store it."""
    stored, latest = getattr(row, field), next_after(horizon())
    if stored and latest and stored > latest:
        as_read = type(row)._base_manager.filter(pk=row.pk, **{field: stored})
        as_read.update(**{field: next_after(timezone.now())})
        row.refresh_from_db(fields=[field])
