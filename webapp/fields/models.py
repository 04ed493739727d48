"""Where photos are taken, and the walks that count plants there."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from webapp.accounts.models import Farm
from webapp.subjects.models import Label, Subject


class Field(models.Model):
    farm = models.ForeignKey(Farm, models.CASCADE, related_name="fields")
    name = models.CharField(_("name"), max_length=100)
    boundary = models.JSONField(null=True, blank=True, help_text="A GeoJSON Polygon or MultiPolygon.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Visit(models.Model):
    field = models.ForeignKey(Field, models.RESTRICT, related_name="visits")
    subject = models.ForeignKey(Subject, models.PROTECT, related_name="visits")
    scout = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="visits")
    day = models.DateField(_("day"))
    inspected = models.PositiveIntegerField(_("plants inspected"))

    def __str__(self) -> str:
        return f"{self.field} {self.day}"


class VisitCount(models.Model):
    visit = models.ForeignKey(Visit, models.CASCADE, related_name="counts")
    label = models.ForeignKey(Label, models.RESTRICT, related_name="+")
    affected = models.PositiveIntegerField(_("plants affected"))

    def __str__(self) -> str:
        return f"{self.label}: {self.affected}"
