from webapp.scouting.models.diagnoses import Diagnosis, Explanation, ExplanationMap
from webapp.scouting.models.events import DeletedObservation, Event
from webapp.scouting.models.observations import (
    AUDIT_SHARE,
    MAX_PHOTOS,
    Observation,
    ObservationQuerySet,
    Outcome,
    Source,
    Urgency,
    drawn_for_audit,
)
from webapp.scouting.models.photos import ObservationPhoto

__all__ = [
    "AUDIT_SHARE",
    "MAX_PHOTOS",
    "DeletedObservation",
    "Diagnosis",
    "Event",
    "Explanation",
    "ExplanationMap",
    "Observation",
    "ObservationPhoto",
    "ObservationQuerySet",
    "Outcome",
    "Source",
    "Urgency",
    "drawn_for_audit",
]
