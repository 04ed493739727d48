"""Outbreaks that people have been told about, and the digests they have been sent."""

from typing import Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from webapp.accounts.models import Farm, User
from webapp.fields.models import Field, Incidence
from webapp.subjects.models import Label
from webapp.tags import percent


class Kind(models.TextChoices):
    FIRST = "first", _("First detection")
    NOTIFIABLE = "notifiable", _("Notifiable")
    INCIDENCE = "incidence", _("Over the threshold")


class Source(models.TextChoices):
    """From the weakest evidence to the strongest."""

    SUSPECTED = "suspected", _("suspected, not yet confirmed")
    COUNTED = "counted", _("counted on a visit")
    CONFIRMED = "confirmed", _("confirmed by an agronomist")


class AlertQuerySet(models.QuerySet["Alert"]):
    def visible_to(self, user: User) -> Self:
        shown = self.filter(user.farm_filter(), silent=False)
        return shown.select_related("farm", "field", "label").defer("field__boundary")

    def standing(self) -> Self:
        return self.filter(closed_at=None)


class Alert(models.Model):
    """One outbreak of one label in one field, as one source of evidence shows it."""

    kind = models.CharField(max_length=16, choices=Kind)
    source = models.CharField(max_length=16, choices=Source)
    farm = models.ForeignKey(Farm, models.CASCADE, related_name="alerts")
    field = models.ForeignKey(Field, models.CASCADE, null=True, related_name="alerts")
    label = models.ForeignKey(Label, models.CASCADE, related_name="alerts")
    first_day = models.DateField()
    last_day = models.DateField()
    # The visit that crossed the threshold.
    affected = models.PositiveIntegerField(null=True)
    inspected = models.PositiveIntegerField(null=True)
    silent = models.BooleanField(default=False, help_text="Stronger evidence had raised an alert already.")
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True, help_text="When no evidence of this source was left.")

    objects = AlertQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at", "-first_day", "-pk"]

    def __str__(self) -> str:
        return gettext("%(kind)s: %(label)s in %(place)s on %(day)s, %(grounds)s") % {
            "kind": self.get_kind_display(),
            "label": self.label,
            "place": self.place,
            "day": date_format(self.first_day),
            "grounds": self.grounds,
        }

    def get_absolute_url(self) -> str:
        """The observations or visits behind it."""
        query = {"since": self.first_day, "field": self.field_id or "null"}
        if self.source == Source.COUNTED:
            return reverse("fields:visits", query=query | {"label": self.label_id})
        role = "label" if self.source == Source.CONFIRMED else "diagnosed"
        return reverse("scouting:history", query=query | {"farm": self.farm_id, role: self.label_id})

    @property
    def place(self) -> str:
        return f"{self.field} ({self.farm})" if self.field else str(self.farm)

    @property
    def grounds(self) -> str:
        if self.affected is None or not self.inspected:
            return self.get_source_display()
        found = Incidence(self.affected, self.inspected)
        figures = {name: percent(getattr(found, name), 1) for name in ("share", "low", "high")}
        return _("%(affected)d of %(inspected)d plants, %(share)s (95%% interval %(low)s to %(high)s)") % {
            "affected": self.affected,
            "inspected": self.inspected,
            **figures,
        }


class Scan(models.Model):
    """A single row that counts the scans which changed alerts, so that of two at once only one does."""

    number = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.number)


class Digest(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    monday = models.DateField(help_text="The first day of the week that it covers.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "monday"], name="one_digest_a_week")]

    def __str__(self) -> str:
        return f"{self.user} {self.monday}"
