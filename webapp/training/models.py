"""Trained models, and which of them answers for a subject."""

from django.db import models

from webapp.subjects.models import Subject


class TrainedModel(models.Model):
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="models")
    number = models.PositiveIntegerField()
    card = models.JSONField(help_text="A copy of model.json.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"#{self.number}"


class LiveModel(models.Model):
    subject = models.OneToOneField(Subject, models.CASCADE, primary_key=True, related_name="live")
    model = models.ForeignKey(TrainedModel, models.RESTRICT, related_name="+")

    def __str__(self) -> str:
        return f"{self.subject} {self.model}"


def live_model(subject: Subject) -> TrainedModel | None:
    live = LiveModel.objects.filter(subject=subject).select_related("model").first()
    return live.model if live else None
