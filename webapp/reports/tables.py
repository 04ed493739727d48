"""The rows of exports, read a batch at a time. Headings are the same in every language, for scripts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import QuerySet

from mlcore.batches import batched
from webapp.fields.models import Field, Incidence, Visit
from webapp.scouting.models import Observation

BATCH = 500
OBSERVATION_COLUMNS = {
    "id": "pk",
    "subject": "subject__name",
    "farm": "farm__name",
    "field": "field__name",
    "scout": "scout__username",
    "day": "day",
    "taken_at": "taken_at",
    "time_zone": "farm__time_zone",
    "latitude": "latitude",
    "longitude": "longitude",
    "status": "outcome",
    "confirmed_labels": None,
    "reviewed_at": "reviewed_at",
    "model_label": "diagnosis__label__name",
    "model_confidence": "diagnosis__confidence",
    "model_sure": "diagnosis__sure",
    "organ": "organ",
    "growth_stage": "growth_stage",
    "severity_percent": "severity",
    "horsfall_barratt_class": "severity_class",
    "note": "note",
}
VISIT_COLUMNS = [
    *("visit", "subject", "farm", "field", "scout", "day", "inspected", "label", "affected"),
    *("incidence_percent", "interval_low", "interval_high", "note"),
]

Row = dict[str, Any]


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: Iterator[Row]
    """A row may also have a `geometry`, which only GeoJSON writes."""


def observation_table(observations: QuerySet[Observation]) -> Table:
    return Table("observations", list(OBSERVATION_COLUMNS), observation_rows(observations))


def observation_rows(observations: QuerySet[Observation]) -> Iterator[Row]:
    paths = {column: path for column, path in OBSERVATION_COLUMNS.items() if path}
    records = observations.order_by("created_at", "pk").values_list(*paths.values())
    for batch in batched(records.iterator(BATCH), BATCH):
        rows = [dict(zip(paths, record, strict=True)) for record in batch]
        confirmations = Observation.labels.through.objects.filter(observation__in=[row["id"] for row in rows])
        labels = defaultdict(list)
        for pk, name in confirmations.values_list("observation", "label__name"):
            labels[pk].append(name)
        for row in rows:
            yield finished(row, labels[row["id"]])


def finished(row: Row, labels: list[str]) -> Row:
    for moment in ("taken_at", "reviewed_at"):
        if row[moment]:
            row[moment] = row[moment].astimezone(ZoneInfo(row["time_zone"])).replace(microsecond=0)
    position = [row["longitude"], row["latitude"]]
    return row | {
        "id": str(row["id"]),
        "status": row["status"] or "unreviewed",
        "confirmed_labels": "; ".join(sorted(labels)),
        "geometry": None if None in position else {"type": "Point", "coordinates": position},
    }


def visit_table(visits: QuerySet[Visit]) -> Table:
    return Table("visits", VISIT_COLUMNS, visit_rows(visits))


def visit_rows(visits: QuerySet[Visit]) -> Iterator[Row]:
    """A row for each disease that a visit looked for."""
    paths = ["pk", "subject__name", "field__farm__name", "field__name", "scout__username", "day", "inspected"]
    # Filtering by a label must not narrow the counts too.
    whole = Visit.objects.filter(pk__in=visits.values("pk")).order_by("day", "pk", "counts__label__name")
    records = whole.values_list(*paths, "counts__label__name", "counts__affected", "note")
    for pk, *facts, inspected, label, affected, note in records.iterator(BATCH):
        percentages: list[float | None] = [None] * 3
        if label is not None:
            incidence = Incidence(affected, inspected)
            percentages = [
                round(100 * share, 4) for share in (incidence.share, incidence.low, incidence.high)
            ]
        cells = [str(pk), *facts, inspected, label, affected, *percentages, note]
        yield dict(zip(VISIT_COLUMNS, cells, strict=True))


def field_table(fields: QuerySet[Field]) -> Table:
    rows = (
        {"name": field.name, "farm": field.farm.name, "hectares": field.hectares, "geometry": field.boundary}
        for field in fields.select_related("farm").iterator(50)
    )
    return Table("fields", ["name", "farm", "hectares"], rows)
