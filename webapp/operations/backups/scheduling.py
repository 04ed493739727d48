"""Backups that a worker makes, on a schedule or at an admin's request."""

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from webapp.accounts.models import User, audit
from webapp.jobs import payloads
from webapp.jobs.clock_skew import correct_due_time
from webapp.jobs.kinds import JobKind
from webapp.jobs.models import Job
from webapp.jobs.sending import enqueue
from webapp.operations.models import Installation

PLAN_FIELDS = ["backups", "backup_hour", "backups_kept"]


@transaction.atomic
def set_plan(*, user: User, **plan: object) -> Installation:
    installation = Installation.objects.select_for_update().get(pk=Installation.get().pk)
    for name, value in plan.items():
        setattr(installation, name, value)
    installation.backup_due_at = installation.next_backup_after(timezone.now())
    installation.save(update_fields=[*PLAN_FIELDS, "backup_due_at"])
    audit(user, "backup plan", f"{installation.backups}, keeping {installation.backups_kept}")
    return installation


@transaction.atomic
def request_backup(*, user: User | None) -> Job:
    return Job.objects.active().filter(kind=JobKind.BACKUP).first() or enqueue(
        payloads.Backup(), priority=-5, title=_("Backup"), url=reverse("operations:status"), user=user
    )


@transaction.atomic
def start_due_backup() -> None:
    """Backups that were missed while the server was off are made up for by one."""
    now, installation = timezone.now(), Installation.get()
    correct_due_time(installation, "backup_due_at", installation.next_backup_after)
    due = Installation.objects.filter(backup_due_at__lte=now)
    if due.update(backup_due_at=installation.next_backup_after(now)):
        request_backup(user=None)
