"""Putting a report together."""

from collections import Counter
from collections.abc import Callable, Hashable
from datetime import timedelta
from operator import itemgetter
from typing import Any

from django.db.models import Model

from webapp.fields.weeks import WEEK, monday_of, sunday_of
from webapp.reports.contents import (
    Counts,
    DiseaseReport,
    FieldCounts,
    Figure,
    LabelCounts,
    Named,
    ReportLabel,
    ReviewBacklog,
    WeekCounts,
)
from webapp.reports.detections import first_detections
from webapp.reports.disease_progress import incidence_curves, severity_ratings
from webapp.reports.scope import NO_FIELD, Scope, having
from webapp.reports.tallies import Tallies, Tally, count_observations, summed
from webapp.scouting.models import Outcome
from webapp.subjects.models import Subject

UNSURE = {"status": "unreviewed", "sure": "false"}
UNLABELLED_FILTERS: dict[str, dict[str, Any]] = {
    "unsure": UNSURE,
    "unanswered": {"status": "unreviewed", "answered": "false"},
    **{each.value: {"status": each} for each in (Outcome.RETAKE, Outcome.LABORATORY, Outcome.UNUSABLE)},
}


class Breakdown:
    """Each label's two counts for groups of tallies, such as fields or weeks."""

    def __init__(self, scope: Scope, tallies: Tallies, group: Callable[[Tally], Hashable]) -> None:
        self.scope = scope
        self.confirmed, self.unreviewed = summed(tallies.confirmed, group), summed(tallies.unreviewed, group)

    def row(self, group: Hashable, labels: list[ReportLabel], **narrower: Any) -> list[LabelCounts]:
        figure = self.scope.figure
        return [
            LabelCounts(
                label=label.id,
                confirmed=figure(self.confirmed[group, label.id], **having(label.id, True), **narrower),
                unreviewed=figure(self.unreviewed[group, label.id], **having(label.id, False), **narrower),
            )
            for label in labels
        ]


def build_report(scope: Scope) -> DiseaseReport:
    tallies = count_observations(scope)
    overall = Breakdown(scope, tallies, lambda tally: None)
    labels = sorted(
        (scope.labels[label] for _all, label in overall.confirmed + overall.unreviewed),
        key=lambda label: (label.healthy, -overall.confirmed[None, label.id], label.name),
    )
    totals = overall.row(None, labels)
    curves = incidence_curves(scope)
    established, suspected = first_detections(scope, tallies, curves)
    return DiseaseReport(
        subject=Named(id=scope.subject.pk, name=scope.subject.name),
        of_diseases=scope.subject.kind == Subject.Kind.DISEASE,
        farm=_named(scope.farm),
        field=_named(scope.field),
        since=scope.since,
        until=scope.until,
        observations=scope.figure(tallies.sent.total()),
        reviewed=scope.figure(tallies.sent.total() - tallies.waiting, status="reviewed"),
        visits=scope.figure(scope.visits().count()),
        labels=labels,
        totals=totals,
        fields=_by_field(scope, tallies, labels),
        all_fields=Counts(labels=totals, **_beside_labels(scope, tallies, Counter.total)),
        weeks=_by_week(scope, tallies, labels),
        first_detections=established,
        suspected=suspected,
        incidence=curves,
        severity=severity_ratings(scope, tallies.confirmed),
        backlog=_backlog(scope, tallies),
    )


def _named(row: Model | None) -> Named | None:
    return Named(id=row.pk, name=str(row)) if row else None


def _by_field(scope: Scope, tallies: Tallies, labels: list[ReportLabel]) -> list[FieldCounts]:
    """The fields with the most confirmed disease come first."""
    counts = Breakdown(scope, tallies, lambda tally: tally.field)

    def rank(field: int | None) -> tuple[bool, int, int]:
        diseased = sum(counts.confirmed[field, label.id] for label in labels if not label.healthy)
        return field is None, -diseased, field or 0

    return [
        FieldCounts(
            field=scope.field_names[field] if field else None,
            labels=counts.row(field, labels, field=field or NO_FIELD),
            **_beside_labels(scope, tallies, itemgetter(field), field=field or NO_FIELD),
        )
        for field in sorted(tallies.sent, key=rank)
    ]


def _beside_labels(
    scope: Scope, tallies: Tallies, pick: Callable[[Counter], int], **narrower: Any
) -> dict[str, Any]:
    """The rest of a row of `Counts`. `pick` takes the row's number from counts by field."""
    unlabelled = {
        name: scope.figure(pick(tallies.unlabelled[name]), **narrower, **filters)
        for name, filters in UNLABELLED_FILTERS.items()
    }
    sent = scope.figure(pick(tallies.sent), **narrower)
    return {"observations": sent, "repeats": pick(tallies.repeats), **unlabelled}


def _by_week(scope: Scope, tallies: Tallies, labels: list[ReportLabel]) -> list[WeekCounts]:
    counts = Breakdown(scope, tallies, lambda tally: monday_of(tally.day))
    weeks, start = [], monday_of(scope.since)
    while start <= scope.until:
        since, until = max(start, scope.since), min(sunday_of(start), scope.until)
        row = counts.row(start, labels, since=since, until=until)
        weeks.append(WeekCounts(since=since, until=until, labels=row))
        start += WEEK
    return weeks


def _backlog(scope: Scope, tallies: Tallies) -> ReviewBacklog:
    so_far = scope.history().filter(day__lte=scope.until)

    def unsettled(outcome: Outcome) -> Figure:
        return scope.figure(so_far.filter(outcome=outcome).count(), status=outcome, since=None)

    waiting = so_far.filter(outcome="")
    day = waiting.order_by("day").values_list("day", flat=True).first()
    earlier, eve = waiting.filter(day__lt=scope.since).count(), scope.since - timedelta(days=1)
    oldest = day and scope.figure(waiting.filter(day=day).count(), status="unreviewed", since=day, until=day)
    return ReviewBacklog(
        in_period=scope.figure(tallies.waiting, status="unreviewed"),
        unsure=scope.figure(tallies.unlabelled["unsure"].total(), **UNSURE),
        earlier=scope.figure(earlier, status="unreviewed", since=None, until=eve),
        at_laboratory=unsettled(Outcome.LABORATORY),
        awaiting_photo=unsettled(Outcome.RETAKE),
        oldest_day=day,
        oldest=oldest,
    )
