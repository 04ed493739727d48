"""The outbreaks that reviews, diagnoses and visits show at this moment."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from webapp.alerts.models import Kind, Source
from webapp.fields.models import VisitCount
from webapp.scouting.models import Observation, Outcome
from webapp.subjects.models import Label, Subject

SEASON_GAP = timedelta(days=180)
"""After this long without a sign of it, a disease that returns is a new outbreak."""
UNSETTLED = ("", Outcome.RETAKE, Outcome.LABORATORY)


class Topic(NamedTuple):
    farm_id: int
    field_id: int | None
    label_id: int
    source: str
    incidence: bool = False


@dataclass
class Outbreak:
    kind: str
    first_day: date
    last_day: date
    affected: int | None = None
    inspected: int | None = None


def present_outbreaks() -> dict[Topic, list[Outbreak]]:
    labels = {label.pk: label for label in Label.objects.select_related("subject")}
    days: dict[Topic, list[date]] = defaultdict(list)
    for source, rows in sightings().items():
        for farm, field, label, day in rows:
            days[Topic(farm, field, label, source)].append(day)
    found = dict(over_threshold())
    for topic, seen in days.items():
        if topic.label_id in labels and (kind := detection_kind(labels[topic.label_id], topic.field_id)):
            found[topic] = seasons(kind, seen)
    return found


def sightings() -> dict[str, Iterable[tuple]]:
    """Distinct (farm, field, label, day). A guess that the model is not sure of raises no suspicion."""
    suspected = Observation.objects.filter(outcome__in=UNSETTLED, diagnosis__sure=True)
    confirmed = Observation.objects.filter(labels__healthy=False)
    counted = VisitCount.objects.filter(affected__gt=0)
    return {
        Source.SUSPECTED: suspected.values_list("farm", "field", "diagnosis__label", "day").distinct(),
        Source.COUNTED: counted.values_list("visit__field__farm", "visit__field", "label", "visit__day"),
        Source.CONFIRMED: confirmed.values_list("farm", "field", "labels", "day").distinct(),
    }


def detection_kind(label: Label, field_id: int | None) -> Kind | None:
    if label.notifiable:
        return Kind.NOTIFIABLE
    is_disease = label.subject.kind == Subject.Kind.DISEASE and not label.healthy
    return Kind.FIRST if is_disease and field_id else None


def seasons(kind: Kind, days: Iterable[date]) -> list[Outbreak]:
    outbreaks: list[Outbreak] = []
    for day in sorted(days):
        if outbreaks and day - outbreaks[-1].last_day <= SEASON_GAP:
            outbreaks[-1].last_day = day
        else:
            outbreaks.append(Outbreak(kind, day, day))
    return outbreaks


def over_threshold() -> Iterator[tuple[Topic, list[Outbreak]]]:
    """Runs of visits over a label's threshold. A day on which no visit is over it ends a run."""
    worst: dict[Topic, dict[date, tuple[bool, int, int]]] = defaultdict(dict)
    counts = VisitCount.objects.exclude(label__incidence_threshold=None).values_list(
        *("visit__field__farm", "visit__field", "label", "visit__day"),
        *("affected", "visit__inspected", "label__incidence_threshold"),
    )
    for farm, field, label, day, affected, inspected, threshold in counts:
        visits = worst[Topic(farm, field, label, Source.COUNTED, incidence=True)]
        visit = (100 * affected / inspected > threshold, affected, inspected)
        visits[day] = max(visit, visits.get(day, visit))
    for topic, visits in worst.items():
        runs: list[Outbreak] = []
        was_over = False
        for day, (over, affected, inspected) in sorted(visits.items()):
            if over and was_over and day - runs[-1].last_day <= SEASON_GAP:
                runs[-1].last_day = day
            elif over:
                runs.append(Outbreak(Kind.INCIDENCE, day, day, affected, inspected))
            was_over = over
        yield topic, runs
