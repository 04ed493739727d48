"""The names of the files in the backup folder, and which of them are kept."""

import re
import socket
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from webapp.jobs.clock_skew import horizon
from webapp.operations.models import Backup
from webapp.storage.local import DRAFT

SCHEDULED = "leafscout-auto"


class _Dated(NamedTuple):
    """Sorts oldest first. A time that has yet to come is from a wrong clock, and counts as oldest."""

    is_past: bool
    stamp: str
    missing_count: int
    path: Path


def _stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}"


def dated_path(series: str) -> Path:
    return settings.BACKUPS / f"{series}-{_stamp(timezone.now())}.tar"


def incomplete_path(path: Path, missing_count: int) -> Path:
    return path.with_stem(f"{path.stem}-incomplete-{missing_count}")


def prune(series: str, kept: int) -> None:
    """A backup goes once there are `kept` newer ones that lack no more files than it does."""
    backups = _series(series)
    for position, backup in enumerate(backups, 1):
        if sum(newer.missing_count <= backup.missing_count for newer in backups[position:]) >= kept:
            backup.path.unlink(missing_ok=True)
            Backup.objects.filter(path=str(backup.path.resolve()), host=socket.gethostname()).delete()


def _series(series: str) -> list[_Dated]:
    """Files under other names are the admin's own."""
    pattern, latest = rf"{series}-(\d{{8}}T\d{{6}}Z)(?:-incomplete-(\d+))?\.tar", _stamp(horizon())
    return sorted(
        _Dated(name[1] <= latest, name[1], int(name[2] or 0), path)
        for path in settings.BACKUPS.glob("*.tar")
        if (name := re.fullmatch(pattern, path.name))
    )


def clear_drafts() -> None:
    """A backup that was killed leaves its draft. One that is being written changes all the time."""
    for draft in settings.BACKUPS.glob(f"leafscout-*{DRAFT}"):
        with suppress(FileNotFoundError):
            if draft.stat().st_mtime < timezone.now().timestamp() - 3600:
                draft.unlink()
