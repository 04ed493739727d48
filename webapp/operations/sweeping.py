"""Clearing away what crashes leave behind.

A file is never removed because the database does not know it: a database that was set aside may name it.
"""

import shutil
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Min
from django.utils import timezone

from mlcore.progress import Progress
from webapp.jobs import payloads
from webapp.jobs.models import Job, State
from webapp.jobs.sending import enqueue
from webapp.operations.models import Installation
from webapp.operations.storage_pairing import claim_storage
from webapp.photos.storing import remove_unused, unused_photos
from webapp.storage.local import DRAFT, walk

FILE_GRACE = timedelta(days=1)
"""Files are written before the row that names them, so a young one may be about to be linked."""
SCRATCH_GRACE = timedelta(hours=6)
CHECKPOINTS = "runs"


@transaction.atomic
def ask_for_sweep() -> None:
    """Once a day, however many schedulers run and however often they restart."""
    today = timezone.localdate()
    if Installation.objects.exclude(swept_on=today).update(swept_on=today):
        enqueue(payloads.Sweep(), priority=-10)


def sweep(progress: Progress) -> None:
    """Finish deleting photos that nothing links to, and remove files that were never written to the end."""
    claim_storage()
    remove_unused(list(unused_photos().values_list("pk", flat=True)))
    for name in walk(default_storage):
        if name.endswith(DRAFT) and is_old(name):
            default_storage.delete(name)
        progress.advance()


def is_old(name: str) -> bool:
    try:
        return default_storage.get_modified_time(name) < timezone.now() - FILE_GRACE
    except FileNotFoundError:
        return False


def clear_scratch() -> None:
    """Remove this machine's temporary files that have lain for hours and predate every running job."""
    cutoff = timezone.now() - SCRATCH_GRACE
    earliest = Job.objects.filter(state=State.RUNNING).aggregate(start=Min("started_at"))["start"]
    before = min(cutoff, earliest or cutoff).timestamp()
    for entry in settings.SCRATCH.iterdir():
        with suppress(FileNotFoundError):
            if entry.name != CHECKPOINTS and _last_change(entry) < before:
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()


def _last_change(entry: Path) -> float:
    return max(path.lstat().st_mtime for path in (entry, *entry.rglob("*")))
