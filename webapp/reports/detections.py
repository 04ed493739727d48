"""Diseases that turned up in a field for the first time."""

from django.db.models import Exists, OuterRef

from mlcore.batches import batched
from webapp.fields.models import VisitCount
from webapp.reports.figures import FirstDetection, IncidenceCurve
from webapp.reports.scope import Scope, having
from webapp.reports.tallies import Tallies, Tally

Finds = dict[tuple[int, int], FirstDetection]


def first_detections(
    scope: Scope, tallies: Tallies, curves: list[IncidenceCurve]
) -> tuple[list[FirstDetection], list[FirstDetection]]:
    """Those that a person established, and those that only the model suspects. Newest first."""
    finds = earliest(scope, tallies.confirmed, reviewed=True)
    for curve in curves:
        key = (curve.field.id, curve.label.id)
        point = next((point for point in curve.days if point.affected), None)
        if point and (key not in finds or point.day < finds[key].day):
            finds[key] = FirstDetection(
                field=curve.field, label=curve.label, day=point.day, source="visit", evidence=point.visits
            )
    finds = earliest(scope, tallies.unreviewed, reviewed=False) | finds
    known = known_before(scope, {label for _field, label in finds})
    new = sorted((find for key, find in finds.items() if key not in known), key=lambda find: find.day)[::-1]
    return (
        [find for find in new if find.source != "unreviewed"],
        [find for find in new if find.source == "unreviewed"],
    )


def earliest(scope: Scope, tallies: list[Tally], reviewed: bool) -> Finds:
    finds: Finds = {}
    for field, day, label, count, *_ratings in sorted(tallies, key=lambda tally: tally.day):
        if field is None or (field, label) in finds or scope.labels[label].healthy:
            continue
        finds[field, label] = FirstDetection(
            field=scope.field_names[field],
            label=scope.labels[label],
            day=day,
            source="confirmed" if reviewed else "unreviewed",
            evidence=scope.figure(count, field=field, since=day, until=day, **having(label, reviewed)),
        )
    return finds


def known_before(scope: Scope, labels: set[int]) -> set[tuple[int, int]]:
    """The (field, label) pairs that were confirmed or counted before the period."""
    counted = VisitCount.objects.filter(
        visit__in=scope.visit_history().filter(day__lt=scope.since), affected__gt=0
    )
    known = set(counted.values_list("visit__field", "label").distinct())
    earlier = scope.history().filter(field=OuterRef("pk"), day__lt=scope.since)
    # EXISTS stops at a disease's first record, where grouping would read every past season.
    for batch in batched(labels, 100):
        found = [Exists(earlier.filter(labels=label)) for label in batch]
        for field, *flags in scope.fields().values_list("pk", *found):
            known |= {(field, label) for label, flag in zip(batch, flags, strict=True) if flag}
    return known
