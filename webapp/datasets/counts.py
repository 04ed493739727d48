"""Counts of a dataset's photos."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Count

from webapp.datasets.models import ItemQuerySet, SplitName, Version
from webapp.subjects.models import Subject
from webapp.subjects.todays_labels import TodaysLabels

Row = dict[str, Any]
COLUMNS = (*SplitName.values, "unassigned", "total")


def split_counts(items: ItemQuerySet) -> list[Row]:
    """A row for each label that has photos: its name as `label`, and a count for each of `COLUMNS`."""
    cells = items.with_split().values_list("label__name", "split")
    return _tabulate(cells.annotate(photos=Count("photo", distinct=True)))


def version_counts(version: Version) -> list[Row]:
    cells = version.members().filter(leak=False).values_list("label_name", "split")
    return _tabulate(cells.annotate(photos=Count("pk")))


def _tabulate(cells: Iterable[tuple[str, str, int]]) -> list[Row]:
    rows: dict[str, Row] = {}
    for label, split, photos in cells:
        row = rows.setdefault(label, {"label": label} | dict.fromkeys(COLUMNS, 0))
        row[split or "unassigned"] += photos
        row["total"] += photos
    return sorted(rows.values(), key=lambda row: row["label"].casefold())


def table(subject: Subject, rows: list[Row]) -> dict[str, Any]:
    """The context of `datasets/counts.html`."""
    today = TodaysLabels(subject)
    return {
        "rows": [row | {"label": today.shown(row["label"])} for row in rows],
        "totals": {column: sum(row[column] for row in rows) for column in COLUMNS},
        "most": max((row["total"] for row in rows), default=0),
    }
