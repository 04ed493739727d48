"""What a health check found."""

from django.db import models

from webapp.datasets.models.items import Item
from webapp.jobs.models import Job
from webapp.subjects.models import Label, Subject


class HealthCheck(models.Model):
    """A subject's latest check."""

    subject = models.OneToOneField(Subject, models.CASCADE, primary_key=True, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    finished_at = models.DateTimeField(null=True)
    photos = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.subject)


class Finding(models.Model):
    """Something about one photo. It shows for as long as it is true, so an undone fix reopens it."""

    class Kind(models.TextChoices):
        NEAR_CONFLICT = "near-conflict"
        SUSPECT = "suspect"
        LEAK = "leak"
        DUPLICATE = "duplicate"
        NEAR_DUPLICATE = "near-duplicate"
        BLURRED = "blurred"
        DARK = "dark"
        BORDER = "border"

    ABOUT_LABELS = (Kind.SUSPECT, Kind.BORDER)
    """The others are about the picture, and hold under any label."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="findings")
    kind = models.CharField(max_length=16, choices=Kind)
    label = models.ForeignKey(
        Label, models.SET_NULL, null=True, related_name="+", help_text="The item's, at the time of the check."
    )
    twin = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+")
    suggestion = models.ForeignKey(Label, models.CASCADE, null=True, related_name="+")
    score = models.FloatField(null=True)
    dismissed = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.kind} {self.item}"
