"""What the installation knows of itself."""

import uuid
from datetime import datetime, timedelta
from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

SUNDAY = 6


class Installation(models.Model):
    """A single row."""

    class Backups(models.TextChoices):
        NEVER = "never", _("Never")
        DAILY = "daily", _("Every day")
        WEEKLY = "weekly", _("Every Sunday")

    identity = models.UUIDField(default=uuid.uuid4, help_text="Also written in the storage that it owns.")
    scheduler_seen_at = models.DateTimeField(null=True)
    swept_on = models.DateField(null=True)
    backups = models.CharField(_("back up"), max_length=8, choices=Backups, default=Backups.NEVER)
    backup_hour = models.PositiveSmallIntegerField(
        _("at hour"), default=2, validators=[MaxValueValidator(23)]
    )
    backups_kept = models.PositiveSmallIntegerField(
        _("keep the last"), default=7, validators=[MinValueValidator(1), MaxValueValidator(1000)]
    )
    backup_due_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return str(self.identity)

    @classmethod
    def get(cls) -> Self:
        return cls.objects.get_or_create(pk=1)[0]

    def next_backup_after(self, moment: datetime) -> datetime | None:
        if self.backups == self.Backups.NEVER:
            return None
        due = timezone.localtime(moment).replace(hour=self.backup_hour, minute=0, second=0, microsecond=0)
        while due <= moment or (self.backups == self.Backups.WEEKLY and due.weekday() != SUNDAY):
            due += timedelta(days=1)
        return due


class BackupQuerySet(models.QuerySet["Backup"]):
    def complete(self) -> Self:
        return self.filter(missing_count=0)


class Backup(models.Model):
    """A backup that was written. Its file may have been moved since."""

    path = models.TextField()
    host = models.CharField(max_length=255)
    byte_count = models.PositiveBigIntegerField()
    missing_count = models.PositiveIntegerField(
        default=0, help_text="Files that were missing from the storage or damaged. 0 for a complete backup."
    )
    first_missing = models.TextField(blank=True, default="", help_text="The name of one of those files.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = BackupQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.path

    @property
    def is_complete(self) -> bool:
        return not self.missing_count

    @property
    def shortfall(self) -> str:
        """What to say of a backup that is not complete."""
        text = _(
            "The backup is incomplete. Stored files that are missing or damaged: %(count)d, such as %(name)s"
        )
        return text % {"count": self.missing_count, "name": self.first_missing}
