"""Whether an import fits on the disk, beside the others that are under way."""

from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import F, Max, Q, Sum
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from webapp.datasets.models import Import
from webapp.jobs.models import Job, Queue, Worker
from webapp.server.outages import spare_bytes

IDLE = timedelta(hours=1)
"""An upload that has been silent for this long holds no room, and is checked again when it resumes."""
COMMAND_IDLE = timedelta(days=1)
"""The command is silent while it checks its photos, which can take hours."""
PREVIEW_BYTES, THUMBNAIL_BYTES = 700_000, 40_000
"""About the most that each takes. Those of a small photo are about as large as the photo."""
STORED_PERCENT = 120
"""What a camera's photos take once stored. It stands in until an archive's own files can be counted."""


def stored_size(byte_count: int) -> int:
    """About what one photo takes, with its preview and its thumbnail."""
    return byte_count + min(byte_count, PREVIEW_BYTES) + min(byte_count, THUMBNAIL_BYTES)


def reserve_room(source: Import, byte_count: int) -> None:
    """For the photos that it has yet to store."""
    source.reserved, source.touched_at = max(0, byte_count), timezone.now()
    source.save(update_fields=["reserved", "touched_at"])
    check_room(source)


def check_room(source: Import) -> None:
    """An import with a job has been accepted, so it need not make way for those that came after it."""
    if not settings.S3_BUCKET:
        files = Path(settings.MEDIA_ROOT)
        free = spare_bytes(next(folder for folder in (files, *files.parents) if folder.exists()))
        promised = 0 if source.job_id else _promised_to_others(source)
        refuse_beyond(source.size - source.received + source.reserved, free, promised)
    elif source.received < source.size:
        # A bucket has no limit that could be asked for, but a worker must download the upload to read it.
        workers = Worker.objects.alive().filter(queue=Queue.GENERAL)
        if (most := workers.aggregate(free=Max("free_bytes"))["free"]) is not None:
            refuse_beyond(source.size, most)


def _promised_to_others(source: Import) -> int:
    now = timezone.now()
    recent = Q(touched_at__gt=now - IDLE) | Q(size=0, touched_at__gt=now - COMMAND_IDLE)
    under_way = Q(job__in=Job.objects.active()) | Q(recent, job=None)
    others = Import.objects.filter(under_way, finished_at=None).exclude(pk=source.pk)
    return others.aggregate(due=Sum(F("size") - F("received") + F("reserved"), default=0))["due"]


def refuse_beyond(needed: int, free: int, promised: int = 0) -> None:
    if not needed or needed + promised <= free:
        return
    sizes = {"needed": needed, "free": max(0, free), "promised": promised}
    if promised:
        cause = _(
            "There is no room for this import. It needs about %(needed)s. The server has %(free)s free, "
            "and other imports that are under way need %(promised)s."
        )
    else:
        cause = _(
            "There is no room for this import. It needs about %(needed)s. The server has %(free)s free."
        )
    raise Refusal(cause % {name: filesizeformat(size) for name, size in sizes.items()})
