"""What the status says of backups."""

from datetime import timedelta

from django.utils.translation import gettext as _

from webapp.jobs.clock_skew import is_recent
from webapp.jobs.kinds import JobKind
from webapp.jobs.models import Job, State
from webapp.operations.models import Backup

OLD_BACKUP = timedelta(days=8)


def backup_warnings() -> list[str]:
    complete, latest = Backup.objects.complete().first(), Backup.objects.first()
    job = Job.objects.filter(kind=JobKind.BACKUP).exclude(finished_at=None).order_by("pk").last()
    warnings = []
    if not (latest and is_recent(latest.created_at, OLD_BACKUP)):
        warnings.append(_("There is no backup from the past week."))
    elif not (complete and is_recent(complete.created_at, OLD_BACKUP)):
        warnings.append(_("There is no complete backup from the past week."))
    if latest and not latest.is_complete:
        warnings.append(latest.shortfall)
    # The job of an incomplete backup fails too, but has a result.
    if job and job.state == State.FAILED and not job.result:
        warnings.append(_("The latest backup failed."))
    return warnings
