from webapp.training.models.runs import Run, Study
from webapp.training.models.schedules import Schedule
from webapp.training.models.trained import Finding, LiveModel, Promotion, TrainedModel, Trial, live_model

__all__ = [
    "Finding",
    "LiveModel",
    "Promotion",
    "Run",
    "Schedule",
    "Study",
    "TrainedModel",
    "Trial",
    "live_model",
]
