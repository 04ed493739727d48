"""A subject's labelled photos, and frozen copies of them."""

from typing import Self

from django.db import models

from webapp.accounts.models import Farm, User
from webapp.photos.models import Photo
from webapp.subjects.models import Label, Subject


class ItemQuerySet(models.QuerySet["Item"]):
    def visible_to(self, user: User) -> Self:
        return self if user.sees_every_farm else self.filter(models.Q(farm=None) | user.farm_filter())


class Item(models.Model):
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="items")
    photo = models.ForeignKey(Photo, models.PROTECT, related_name="items")
    label = models.ForeignKey(Label, models.RESTRICT, related_name="items")
    organ = models.CharField(max_length=40, blank=True)
    farm = models.ForeignKey(Farm, models.CASCADE, null=True, help_text="Empty for an imported photo.")
    observation_id = models.UUIDField(null=True, db_index=True)

    objects = ItemQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.label}: {self.photo_id[:12]}"


class Version(models.Model):
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"v{self.number}"
