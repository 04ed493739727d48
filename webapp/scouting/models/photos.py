"""The links from an observation to its photos, on which access hangs."""

from typing import Self

from django.db import models

from mlcore.images.quality import Quality
from webapp.accounts.models import User
from webapp.photos.links import PhotoLink
from webapp.photos.models import Photo
from webapp.scouting.models.observations import Observation


class ObservationPhotoQuerySet(models.QuerySet["ObservationPhoto"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(user.farm_filter("observation__farm"))


class ObservationPhoto(PhotoLink, models.Model):
    observation = models.ForeignKey(Observation, models.CASCADE, related_name="photos")
    photo = models.ForeignKey(Photo, models.PROTECT, related_name="+")
    copy_of = models.CharField(
        max_length=64,
        blank=True,
        db_default="",
        db_index=True,
        help_text="Where the sender made the photo smaller, the digest that they gave for its original.",
    )

    objects = ObservationPhotoQuerySet.as_manager()
    photo_view = "api:observation-photo"

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.photo_id[:12]

    @property
    def quality(self) -> Quality:
        return Quality(self.photo.sharpness, self.photo.brightness)
