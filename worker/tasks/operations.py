"""Backups, the daily sweep, deleting a farm, and shares of another worker's embedding."""

from django.utils import timezone
from django.utils.translation import gettext as _

from mlcore.progress import Progress
from webapp.accounts.models import Farm, audit
from webapp.accounts.people import active_admins
from webapp.jobs.models import Interrupted, Job
from webapp.notices.sending import notify
from webapp.operations import farm_deletion, sweeping
from webapp.operations.backups import planning, saving
from webapp.operations.models import Installation
from webapp.outages import outage
from worker import spreading
from worker.registry import every, handles

every(seconds=30)(planning.start_due_backup)
every(minutes=10)(sweeping.ask_for_sweep)
handles(spreading.EMBED)(spreading.embed_share)


@every(seconds=10)
def record_scheduler_heartbeat() -> None:
    Installation.objects.update(scheduler_seen_at=timezone.now())


@handles(planning.BACKUP)
def back_up(job: Job, progress: Progress) -> None:
    planning.clear_drafts()
    try:
        backup = saving.save_backup(planning.dated_path(planning.SERIES), progress)
    except Exception as error:
        if not isinstance(error, Interrupted):
            cause = outage(error) or error
            notify(active_admins(), lambda: _("The backup failed. %s") % cause, job.url)
        raise
    with job.finishing():
        backup.save()
        audit(job.created_by, "backup", backup)
    planning.prune(planning.SERIES, Installation.get().backups_kept)


@handles(sweeping.SWEEP)
def sweep(job: Job, progress: Progress) -> None:
    sweeping.sweep(progress)


@handles(farm_deletion.DELETE_FARM)
def delete_farm(job: Job, progress: Progress) -> None:
    if farm := Farm.objects.filter(pk=job.payload["farm"]).first():
        farm_deletion.empty_farm(farm, progress)
        with job.finishing():
            farm_deletion.remove_farm(farm)
