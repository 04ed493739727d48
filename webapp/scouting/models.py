"""What scouts send, and what the model said of it."""

import secrets
import uuid
from collections import defaultdict
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Self

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from mlcore.datasets.labels import label_key
from mlcore.quality import Quality
from webapp.accounts.models import Farm, User
from webapp.fields.models import Field
from webapp.jobs.models import Job, State
from webapp.photos.models import Photo
from webapp.scouting import severity as scales
from webapp.subjects.models import Label, Subject
from webapp.training.models import TrainedModel

if TYPE_CHECKING:
    from webapp.reviewing.models import Review

AUDIT_SHARE = 0.1
MAX_PHOTOS = 5
MAX_NOTE = 20_000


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


class Source(models.TextChoices):
    """Where a time or a position came from."""

    PHOTO = "photo", _("from the photo")
    PHONE = "phone", _("from the phone")
    ENTERED = "entered", _("as entered")
    SENT = "sent", _("when it was sent")


class ObservationQuerySet(models.QuerySet["Observation"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(user.farm_filter())

    def for_display(self) -> Self:
        """With all that a row of a list shows, in a fixed number of queries."""
        # Prefetched rather than joined, so that the planner is left with one table and its best index.
        return self.prefetch_related(
            *("farm", "field", "scout", "job", "subject", "labels", "photos__photo"),
            *("diagnosis__label__subject__labels", "reviews__labels", "reviews__reviewer"),
        )


class Observation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    subject = models.ForeignKey(Subject, models.PROTECT, related_name="observations", db_index=False)
    farm = models.ForeignKey(Farm, models.CASCADE, related_name="observations", db_index=False)
    field = models.ForeignKey(
        Field, models.SET_NULL, null=True, blank=True, related_name="observations", db_index=False
    )
    scout = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="observations", db_index=False
    )
    created_at = models.DateTimeField(default=timezone.now)
    taken_at = models.DateTimeField(_("taken"), default=timezone.now)
    day = models.DateField(help_text="`taken_at` on the farm's calendar, which reports group by.")
    time_source = models.CharField(max_length=8, choices=Source, default=Source.SENT)
    latitude = models.FloatField(null=True, blank=True)
    longitude = models.FloatField(null=True, blank=True)
    position_source = models.CharField(max_length=8, choices=Source, blank=True)
    organ = models.CharField(_("organ"), max_length=40, blank=True)
    growth_stage = models.PositiveSmallIntegerField(
        _("growth stage (BBCH)"), null=True, blank=True, validators=[MaxValueValidator(999)]
    )
    severity = models.FloatField(
        _("severity (%)"), null=True, blank=True, validators=[MinValueValidator(0), MaxValueValidator(100)]
    )
    severity_class = models.PositiveSmallIntegerField(
        _("Horsfall-Barratt class"), null=True, blank=True, choices=scales.class_choices
    )
    note = models.TextField(_("note"), blank=True, max_length=MAX_NOTE)
    job = models.ForeignKey(
        Job,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="The diagnosis that is asked for or failed.",
    )

    # The latest diagnosis and the standing review, copied here so that queues and reports read one table.
    diagnosis = models.OneToOneField("Diagnosis", models.SET_NULL, null=True, related_name="+")
    urgency = models.PositiveSmallIntegerField(choices=Urgency, default=Urgency.UNSURE)
    outcome = models.CharField(max_length=16, choices=Outcome, blank=True, help_text="Empty until reviewed.")
    labels = models.ManyToManyField(Label, related_name="observations")
    reviewed_at = models.DateTimeField(null=True)
    audited = models.BooleanField(
        default=drawn_for_audit, help_text="In the random sample that measures agreement with the model."
    )

    queue_rank = models.GeneratedField(
        expression=models.Case(
            models.When(urgency=Urgency.NOTIFIABLE.value, then=0),
            models.When(models.Q(urgency=Urgency.UNSURE.value) | models.Q(audited=True), then=1),
            default=2,
        ),
        output_field=models.PositiveSmallIntegerField(),
        db_persist=True,
    )

    objects = ObservationQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["created_at", "id"], name="observation_history"),
            *(
                models.Index(fields=[column, "created_at", "id"], name=f"observation_by_{column}")
                for column in ("farm", "field", "scout", "subject", "outcome")
            ),
            models.Index(fields=["outcome", "queue_rank", "created_at", "id"], name="observation_queue"),
            models.Index(fields=["day"], name="observation_by_day"),
            models.Index(fields=["field", "-day"], name="observation_field_days"),
            models.Index(fields=["subject", "audited", "day"], name="observation_audit"),
            models.Index(
                fields=["diagnosis", "job", "outcome", "subject"],
                condition=models.Q(diagnosis=None),
                name="observation_undiagnosed",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.subject} {self.day}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.day = timezone.localdate(self.taken_at, self.farm.zone)
        if self.severity_class:
            self.severity = scales.midpoint(self.severity_class)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("scouting:observation", args=[self.pk])

    @property
    def review(self) -> "Review | None":
        """The agronomist's standing decision."""
        standing = [review for review in self.reviews.all() if not review.undone_at] if self.outcome else []
        return max(standing, key=lambda review: review.pk, default=None)

    @property
    def diagnosis_state(self) -> str:
        """One of done, waiting, failed and no_model."""
        if self.job and self.job.is_active:
            return "waiting"
        if self.diagnosis_id:
            return "done"
        return "failed" if self.job and self.job.state != State.SUCCEEDED else "no_model"

    @property
    def takes_photos(self) -> bool:
        """An agronomist's verdict covers only the photos that they saw."""
        return self.outcome in ("", Outcome.RETAKE, Outcome.UNUSABLE)

    def may_be_edited_by(self, user: User) -> bool:
        return user.pk == self.scout_id or user.can_review

    def may_be_deleted_by(self, user: User) -> bool:
        return user.pk == self.scout_id or user.is_admin

    def advised_labels(self) -> list[Label]:
        """Those whose advice applies: the agronomist's, or until then the model's if it is sure."""
        if self.outcome:
            return list(self.labels.all())
        return [self.diagnosis.label] if self.diagnosis and self.diagnosis.sure else []


class DeletedObservation(models.Model):
    """Keeps a phone that never heard its upload acknowledged from bringing the observation back."""

    id = models.UUIDField(primary_key=True)
    scout = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return str(self.pk)


class ObservationPhotoQuerySet(models.QuerySet["ObservationPhoto"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(user.farm_filter("observation__farm"))


class ObservationPhoto(models.Model):
    observation = models.ForeignKey(Observation, models.CASCADE, related_name="photos")
    photo = models.ForeignKey(Photo, models.PROTECT, related_name="+")

    objects = ObservationPhotoQuerySet.as_manager()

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

    @property
    def original_url(self) -> str:
        return self.url("original")

    @property
    def quality(self) -> Quality:
        return Quality(self.photo.sharpness, self.photo.brightness)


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

    def likeliest(self) -> list[tuple[Label, float]]:
        """The best guesses under today's labels, which may have been merged since."""
        labels, shares = self.label.subject.labels_by_key(), defaultdict[Label, float](float)
        for guess in self.top:
            if label := labels.get(label_key(guess["label"])):
                shares[label] += guess["confidence"]
        return sorted(shares.items(), key=lambda pair: -pair[1])


class Event(models.Model):
    """One line of an observation's history. The text is a comment or the particulars of a change."""

    class Action(models.TextChoices):
        COMMENT = "comment", _("Commented")
        REVIEWED = "reviewed", _("Reviewed")
        UNDONE = "undone", _("Undid the review")
        EDITED = "edited", _("Edited")
        PHOTO_ADDED = "photo_added", _("Added a photo")
        PHOTO_REMOVED = "photo_removed", _("Removed a photo")
        REOPENED = "reopened", _("Sent back for review")

    observation = models.ForeignKey(Observation, models.CASCADE, related_name="events")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=20, choices=Action)
    text = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.action} {self.text}"


class Explanation(models.Model):
    """What in one photo drove a diagnosis. A cache that a worker fills on request."""

    link = models.ForeignKey(ObservationPhoto, models.CASCADE, related_name="+", db_index=False)
    diagnosis = models.ForeignKey(Diagnosis, models.CASCADE, related_name="+")
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+", help_text="Empty once drawn.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["link", "diagnosis"], name="one_explanation")]

    def __str__(self) -> str:
        return f"{self.link} {self.diagnosis}"

    @property
    def state(self) -> str:
        """One of done, waiting and failed."""
        if self.job is None:
            return "done"
        return "waiting" if self.job.is_active else "failed"

    def is_due_again(self) -> bool:
        """A failure stands for a minute: long enough to be shown, and not retried by every poll."""
        ended = self.job.finished_at if self.job else None
        return ended is not None and timezone.now() - ended > timedelta(minutes=1)

    def pictures(self) -> list["ExplanationMap"]:
        return list(self.maps.defer("jpeg"))


class ExplanationMap(models.Model):
    """In the database rather than in a file, so that it goes with its photo however that is deleted."""

    explanation = models.ForeignKey(Explanation, models.CASCADE, related_name="maps")
    name = models.CharField(max_length=100)
    title = models.CharField(max_length=200, default="")
    jpeg = models.BinaryField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def url(self) -> str:
        return reverse("api:observation-map", args=[self.pk])
