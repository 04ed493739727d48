"""Backups, the daily sweep, deleting a farm, and shares of another worker's embedding."""

from django.utils import timezone
from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from mlcore.progress import Progress
from webapp.accounts.models import Farm
from webapp.accounts.people import active_admins
from webapp.jobs import payloads
from webapp.jobs.models import Interrupted, Job
from webapp.notices.sending import notify
from webapp.operations import farm_deletion, sweeping
from webapp.operations.backups import retention, saving, scheduling
from webapp.operations.models import Backup, Installation
from webapp.server.outages import outage
from worker import shared_embedding
from worker.registry import every, handles

every(seconds=30)(scheduling.start_due_backup)
every(minutes=10)(sweeping.ask_for_sweep)


@handles(payloads.Embed)
def embed_share(job: Job, payload: payloads.Embed, progress: Progress) -> None:
    shared_embedding.embed_share(payload, progress)


@every(seconds=10)
def record_scheduler_heartbeat() -> None:
    Installation.objects.update(scheduler_seen_at=timezone.now())


@handles(payloads.Backup)
def back_up(job: Job, payload: payloads.Backup, progress: Progress) -> None:
    backup = _write_backup(job, progress)
    saving.record_backup(backup, job.created_by)
    retention.prune(retention.SCHEDULED, Installation.get().backups_kept)
    job.held().update(result={"path": backup.path, "missing_count": backup.missing_count})
    if not backup.is_complete:
        raise Refusal(backup.shortfall)


def _write_backup(job: Job, progress: Progress) -> Backup:
    try:
        retention.clear_drafts()
        path = retention.dated_path(retention.SCHEDULED)
        return saving.save_backup(path, progress, if_incomplete=retention.incomplete_path)
    except Exception as error:
        if not isinstance(error, Interrupted):
            cause = outage(error) or error
            notify(active_admins(), lambda: _("The backup failed. %s") % cause, job.url)
        raise


@handles(payloads.Sweep)
def sweep(job: Job, payload: payloads.Sweep, progress: Progress) -> None:
    sweeping.sweep(progress)


@handles(payloads.DeleteFarm)
def delete_farm(job: Job, payload: payloads.DeleteFarm, progress: Progress) -> None:
    if farm := Farm.objects.filter(pk=payload.farm).first():
        farm_deletion.begin_deletion(farm, job)
        farm_deletion.empty_farm(farm, progress)
        with job.finishing():
            farm_deletion.remove_farm(farm, job.created_by)
