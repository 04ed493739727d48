"""What a reviewer should know beside the photos: what the scout asks, and what the field has had."""

from collections.abc import Iterable
from uuid import UUID

from webapp.fields.models import Visit
from webapp.scouting.models import Event, Observation

OBSERVATIONS_SHOWN = 6
VISITS_SHOWN = 3


def unanswered(cases: Iterable[Observation]) -> dict[UUID, Event]:
    """By case, a scout's comment that no reviewer has followed with a comment or a decision."""
    events = Event.objects.filter(observation__in=cases, action__in=["comment", "reviewed"])
    latest = {event.observation_id: event for event in events.select_related("actor")}
    return {pk: event for pk, event in latest.items() if event.actor and not event.actor.can_review}


def field_observations(case: Observation) -> list[Observation]:
    if case.field_id is None:
        return []
    others = Observation.objects.filter(field=case.field_id).exclude(pk=case.pk).order_by("-created_at")
    return list(others.prefetch_related("labels", "diagnosis__label", "photos")[:OBSERVATIONS_SHOWN])


def field_visits(case: Observation) -> list[Visit]:
    if case.field_id is None:
        return []
    return list(Visit.objects.filter(field=case.field_id, subject=case.subject_id).in_full()[:VISITS_SHOWN])
