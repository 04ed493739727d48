"""Telling a visit that is sent again from one that its scout has corrected.

A phone sends until it has a receipt, and someone may edit the visit in between. So a request is compared
with the one before it, not with what is stored now.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Self

from webapp.fields.models import Field, Visit
from webapp.subjects.models import Label
from webapp.subjects.todays_labels import TodaysLabels


@dataclass(frozen=True)
class Counted:
    """What a scout says of a visit."""

    field: Field
    day: date
    inspected: int
    affected: Mapping[Label, int]
    note: str
    phone_time: datetime | None = None
    """Where the day was worked out from it. The same reading may give another day once a clock is set."""

    @classmethod
    def of(cls, visit: Visit) -> Self:
        return cls(visit.field, visit.day, visit.inspected, visit.affected(), visit.note)

    def as_json(self) -> dict[str, Any]:
        return {
            "field": self.field.pk,
            "day": (self.phone_time or self.day).isoformat(),
            "inspected": self.inspected,
            "affected": {label.name: count for label, count in self.affected.items() if count},
            "note": self.note,
        }


def changes_since_sent(visit: Visit, counted: Counted) -> dict[str, Any]:
    """By name, the values that the scout has changed. `affected` holds only the counts that they changed."""
    before, now = visit.sent or Counted.of(visit).as_json(), counted.as_json()
    names = [name for name in ("field", "day", "inspected", "note") if before[name] != now[name]]
    changes = {name: getattr(counted, name) for name in names}
    old = Counter(TodaysLabels(visit.subject).totals(before["affected"].items()))
    new = Counter(counted.affected)
    if counts := {label: new[label] for label in {*old, *new} if old[label] != new[label]}:
        changes["affected"] = counts
    return changes
