"""What scouts send, and what the model said of it."""

import secrets
import uuid
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from webapp.accounts.models import Farm, User
from webapp.fields.models import Field
from webapp.photos.models import Photo
from webapp.subjects.models import Label, Subject
from webapp.training.models import TrainedModel

AUDIT_SHARE = 0.1


def drawn_for_audit() -> bool:
    return secrets.SystemRandom().random() < AUDIT_SHARE


class Outcome(models.TextChoices):
    CONFIRMED = "confirmed", _("Confirmed")
    CORRECTED = "corrected", _("Corrected")
    SEVERAL = "several", _("Several diseases")
    RETAKE = "retake", _("Another photo needed")
    LABORATORY = "laboratory", _("Sent to a laboratory")
    UNUSABLE = "unusable", _("Unusable")


class Urgency(models.IntegerChoices):
    ROUTINE = 0
    UNSURE = 1
    NOTIFIABLE = 2


class ObservationQuerySet(models.QuerySet["Observation"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(user.farm_filter())


class Observation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    subject = models.ForeignKey(Subject, models.PROTECT, related_name="observations")
    farm = models.ForeignKey(Farm, models.CASCADE, related_name="observations")
    field = models.ForeignKey(Field, models.SET_NULL, null=True, blank=True, related_name="observations")
    scout = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="observations")
    created_at = models.DateTimeField(default=timezone.now)
    taken_at = models.DateTimeField(_("taken"), default=timezone.now)
    day = models.DateField(help_text="`taken_at` on the farm's calendar, which reports group by.")
    latitude = models.FloatField(null=True, blank=True)
    longitude = models.FloatField(null=True, blank=True)
    organ = models.CharField(_("organ"), max_length=40, blank=True)
    growth_stage = models.PositiveSmallIntegerField(_("growth stage (BBCH)"), null=True, blank=True)
    severity = models.FloatField(_("severity (%)"), null=True, blank=True)
    note = models.TextField(_("note"), blank=True)

    # The latest diagnosis and the standing review, copied here so that queues and reports read one table.
    diagnosis = models.OneToOneField("Diagnosis", models.SET_NULL, null=True, related_name="+")
    urgency = models.PositiveSmallIntegerField(choices=Urgency, default=Urgency.UNSURE)
    outcome = models.CharField(max_length=16, choices=Outcome, blank=True, help_text="Empty until reviewed.")
    labels = models.ManyToManyField(Label, related_name="observations")
    reviewed_at = models.DateTimeField(null=True)
    audited = models.BooleanField(
        default=drawn_for_audit, help_text="In the random sample that measures agreement with the model."
    )

    objects = ObservationQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.subject} {self.day}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.day = timezone.localdate(self.taken_at, self.farm.zone)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("scouting:observation", args=[self.pk])


class ObservationPhoto(models.Model):
    observation = models.ForeignKey(Observation, models.CASCADE, related_name="photos")
    photo = models.ForeignKey(Photo, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.photo_id[:12]

    def url(self, size: str) -> str:
        return reverse("api:observation-photo", args=[self.pk, size])

    @property
    def preview_url(self) -> str:
        return self.url("preview")

    @property
    def thumbnail_url(self) -> str:
        return self.url("thumbnail")


class Diagnosis(models.Model):
    observation = models.ForeignKey(Observation, models.CASCADE, related_name="diagnoses")
    model = models.ForeignKey(TrainedModel, models.RESTRICT, related_name="diagnoses")
    label = models.ForeignKey(Label, models.RESTRICT, related_name="+")
    confidence = models.FloatField()
    sure = models.BooleanField()
    doubt = models.CharField(max_length=20, blank=True)
    top = models.JSONField(default=list, help_text="The likeliest labels, by the model's names for them.")
    similar = models.JSONField(default=list, help_text="Digests of the nearest training photos.")
    turn = models.SmallIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.label} {self.confidence:.0%}"


class Event(models.Model):
    """One line of an observation's history. The text is a comment or the particulars of a change."""

    observation = models.ForeignKey(Observation, models.CASCADE, related_name="events")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=20)
    text = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.action} {self.text}"
