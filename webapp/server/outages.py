"""Faults of the machine rather than of the work: a full disk, or a database or store that is down or busy."""

import errno
import shutil
import sqlite3
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils.translation import gettext_lazy as _

from mlcore.limits import MB

DISK_FULL = _("The server’s disk is full. Try again when an admin has freed some space.")
DATABASE_DOWN = _("The database is not answering. Try again shortly.")
DATABASE_BUSY = _("The database is busy. Try again shortly.")
STORAGE_DOWN = _("The file storage is not answering. Try again shortly.")

MOST_RESERVED = 256 * MB
POSTGRES_DISK_FULL = "53100"
POSTGRES_BUSY = {
    "40001": "serialization_failure",
    "40P01": "deadlock_detected",
    "55P03": "lock_not_available",
    "57014": "query_canceled",
}
LOCK_WAIT_SECONDS = 30


class StorageDown(Exception):
    """No OSError, which readers of photos take for a fault of the one file."""


def spare_bytes(folder: Path) -> int:
    """Free space, less a reserve that lets people sign in and delete things on a full disk."""
    usage = shutil.disk_usage(folder)
    return usage.free - min(MOST_RESERVED, usage.total // 50)


def has_room_for(byte_count: int) -> bool:
    """An upload passes through the scratch folder on its way to the files, which may be on another disk."""
    folders = [folder for folder in (settings.SCRATCH, Path(settings.MEDIA_ROOT)) if folder.exists()]
    return all(spare_bytes(folder) > 2 * byte_count for folder in folders)


def outage(error: BaseException) -> str | None:
    """The message for an error that will pass once the machine is put right; None for any other."""
    if isinstance(error, StorageDown):
        return str(STORAGE_DOWN)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return str(DISK_FULL)
    if isinstance(error, OperationalError | InterfaceError):
        # SQLite reports a full disk under several names.
        state = getattr(error.__cause__, "sqlstate", "")
        if state == POSTGRES_DISK_FULL or (connection.vendor == "sqlite" and not has_room_for(0)):
            return str(DISK_FULL)
        if state in POSTGRES_BUSY or _is_sqlite_busy(error.__cause__):
            return str(DATABASE_BUSY)
        if connection.connection is None or not connection.is_usable():
            return str(DATABASE_DOWN)
    return None


def _is_sqlite_busy(error: BaseException | None) -> bool:
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return primary_code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)


def limit_lock_waits(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    """For the web server's connections, since a person waits. PostgreSQL would wait for ever."""
    setting = "PRAGMA busy_timeout" if connection.vendor == "sqlite" else "SET lock_timeout"
    with connection.cursor() as cursor:
        cursor.execute(f"{setting} = {LOCK_WAIT_SECONDS * 1000:.0f}")
