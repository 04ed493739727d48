"""The links from an observation to its photos, on which access hangs."""

from typing import Self

from django.db import models
from django.urls import reverse

from mlcore.quality import Quality
from webapp.accounts.models import User
from webapp.photos.models import Photo
from webapp.scouting.models.observations import Observation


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
