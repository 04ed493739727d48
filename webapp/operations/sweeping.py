"""Clearing away what crashes leave behind."""

import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path, PurePosixPath
from typing import get_args

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Min
from django.utils import timezone

from mlcore.batches import batched
from mlcore.progress import Progress
from webapp.jobs.models import Job, State
from webapp.jobs.sending import enqueue
from webapp.operations.models import Installation
from webapp.operations.ownership import claim_storage
from webapp.photos.models import Photo, Size
from webapp.photos.storing import remove_unused, unused_photos
from webapp.storage import DRAFT, list_folder, walk
from webapp.training.models import TrainedModel

SWEEP = "sweep"
PHOTO_FOLDERS = [f"{size}s" for size in get_args(Size)]
DIGEST = re.compile(r"[0-9a-f]{64}")
FILE_GRACE = timedelta(days=1)
"""Files are written before the row that names them, so a young one may be about to be linked."""
SCRATCH_GRACE = timedelta(hours=6)
CHECKPOINTS = "runs"


@transaction.atomic
def ask_for_sweep() -> None:
    """Once a day, however many schedulers run and however often they restart."""
    today = timezone.localdate()
    if Installation.objects.exclude(swept_on=today).update(swept_on=today):
        enqueue(SWEEP, {}, priority=-10)


def sweep(progress: Progress) -> None:
    claim_storage()
    remove_unused(list(unused_photos().values_list("pk", flat=True)))
    for top in PHOTO_FOLDERS:
        for folder in list_folder(default_storage, top)[0]:
            for names in batched(walk(default_storage, folder)):
                sweep_photo_files(names)
                progress.advance()
    sweep_models()


def is_old(name: str) -> bool:
    try:
        return default_storage.get_modified_time(name) < timezone.now() - FILE_GRACE
    except FileNotFoundError:
        return False


def sweep_photo_files(names: list[str]) -> None:
    files = {PurePosixPath(name).name: name for name in names}
    known = set(Photo.objects.filter(pk__in=files).values_list("pk", flat=True))
    strays = [stem for stem, name in files.items() if stem not in known and is_old(name)]
    remove_strays(filter(DIGEST.fullmatch, strays))
    for stem in strays:
        if stem.endswith(DRAFT):
            default_storage.delete(files[stem])


def remove_strays(digests: Iterable[str]) -> None:
    """A passing row stands in for each, so that an upload of the same bytes takes turns with us."""
    blank = dict.fromkeys(("byte_count", "width", "height", "sharpness", "brightness"), 0)
    for digest in digests:
        with transaction.atomic():
            Photo.objects.bulk_create([Photo(digest, fingerprint=b"", **blank)], ignore_conflicts=True)
            remove_unused([digest])


def sweep_models() -> None:
    folders = list_folder(default_storage, "models")[0]
    known = {f"models/{folder}" for folder in TrainedModel.objects.values_list("folder", flat=True)}
    for folder in set(folders) - known:
        names = list(walk(default_storage, folder))
        if names and all(map(is_old, names)):
            for name in (*names, folder):
                default_storage.delete(name)


def clear_scratch() -> None:
    """Remove this machine's temporary files that have lain for hours and predate every running job."""
    cutoff = timezone.now() - SCRATCH_GRACE
    earliest = Job.objects.filter(state=State.RUNNING).aggregate(start=Min("started_at"))["start"]
    before = min(cutoff, earliest or cutoff).timestamp()
    for entry in settings.SCRATCH.iterdir():
        with suppress(FileNotFoundError):
            if entry.name != CHECKPOINTS and last_change(entry) < before:
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()


def last_change(entry: Path) -> float:
    return max(path.lstat().st_mtime for path in (entry, *entry.rglob("*")))
