"""Writing a backup while the server goes on working."""

import gzip
import os
import secrets
import socket
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from mlcore.progress import Progress
from webapp.accounts.models import User, audit
from webapp.accounts.people import active_admins
from webapp.notices.sending import notify
from webapp.operations.backups import archive, records
from webapp.operations.backups.copying import Copier
from webapp.operations.backups.records import SNAPSHOT
from webapp.operations.models import Backup
from webapp.operations.storage_pairing import owner_of
from webapp.storage.local import DRAFT, sync_folder


def _manifest(*, files: bool) -> dict[str, Any]:
    return {
        "release": version("leafscout"),
        "created_at": timezone.now().isoformat(),
        "installation": owner_of(default_storage),
        "files": files,
        "migrations": records.applied_migrations(),
    }


def _write_records(writer: archive.Writer, migrations: list[records.Migration], progress: Progress) -> None:
    progress.stage(_("Saving the records"), 0)
    if records.applied_migrations(SNAPSHOT) != migrations:
        raise Refusal(_("The database was upgraded during the backup. Run it again."))
    for number, page in enumerate(records.dump(migrations)):
        writer.add_bytes(f"{archive.RECORDS}{number:06}.json.gz", gzip.compress(page, 1))
        progress.advance()


def save_records(path: Path, progress: Progress) -> None:
    """The database alone, whichever release last migrated it."""
    facts = _manifest(files=False)
    with archive.writing(path, facts) as writer, records.snapshot():
        _write_records(writer, facts["migrations"], progress)


def _beside_an_earlier(path: Path, missing_count: int) -> Path:
    """An incomplete backup does not replace one that is there."""
    return path.with_stem(f"{path.stem}-incomplete") if path.exists() and path.stat().st_size else path


def save_backup(
    path: Path, progress: Progress, if_incomplete: Callable[[Path, int], Path] = _beside_an_earlier
) -> Backup:
    """`if_incomplete` chooses the file's name, from `path` and the number of files that the backup lacks."""
    _check_target(path)
    draft = path.with_name(f"leafscout-{secrets.token_hex(8)}{DRAFT}")
    try:
        if missing := _write_backup(draft, progress):
            _check_target(path := if_incomplete(path, len(missing)))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)
    return Backup(
        path=str(path.resolve()),
        host=socket.gethostname(),
        byte_count=path.stat().st_size,
        missing_count=len(missing),
        first_missing=min(missing, default=""),
    )


def _write_backup(path: Path, progress: Progress) -> set[str]:
    """The records as they stood at one moment, and every file that they name. Returns those that are lost.

    Files are copied first, and then those that a snapshot adds to them. If one of these has been deleted
    meanwhile, a later snapshot is taken. So nothing in the server has to wait for a backup.
    """
    facts = _manifest(files=True)
    with archive.writing(path, facts) as writer:
        copier = Copier(writer, progress)
        missing = copier.copy("default")
        while True:
            with records.snapshot():
                missed_before, missing = missing, copier.copy(SNAPSHOT)
                if missing <= missed_before:
                    _write_records(writer, facts["migrations"], progress)
                    break
        if missing:
            writer.add_bytes(archive.MISSING, "".join(f"{name}\n" for name in sorted(missing)).encode())
    return missing


@transaction.atomic
def record_backup(backup: Backup, user: User | None) -> None:
    """List it on the status page, in place of any whose file it replaced."""
    Backup.objects.filter(path=backup.path, host=backup.host).delete()
    backup.save()
    audit(user, "backup" if backup.is_complete else "incomplete backup", backup)
    if not backup.is_complete:
        notify(active_admins(), lambda: backup.shortfall, reverse("operations:status"))


def _check_target(path: Path) -> None:
    if path.exists() and not (path.is_file() and (not path.stat().st_size or archive.is_backup(path))):
        raise Refusal(_("%s exists and is not a backup, so it is left alone. Choose another name.") % path)
    if path.resolve().is_relative_to(Path(settings.MEDIA_ROOT).resolve()):
        raise Refusal(_("%s is among the files to be backed up. Choose another folder.") % path)
    nearest = next(folder for folder in path.resolve().parents if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise Refusal(_("%s is not a folder that Leafscout may write to.") % nearest)
