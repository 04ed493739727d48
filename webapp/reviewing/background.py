"""What has lately been seen in a case's field."""

from webapp.fields.models import Visit
from webapp.scouting.models import Observation

OBSERVATIONS_SHOWN = 6
VISITS_SHOWN = 3


def field_observations(case: Observation) -> list[Observation]:
    if case.field_id is None:
        return []
    others = Observation.objects.filter(field=case.field_id).exclude(pk=case.pk).order_by("-created_at")
    return list(others.prefetch_related("labels", "diagnosis__label", "photos")[:OBSERVATIONS_SHOWN])


def field_visits(case: Observation) -> list[Visit]:
    if case.field_id is None:
        return []
    return list(Visit.objects.filter(field=case.field_id, subject=case.subject_id).in_full()[:VISITS_SHOWN])
