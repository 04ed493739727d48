"""Writing a backup while the server goes on working."""

import gzip
import os
import socket
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone
from django.utils.translation import gettext as _

from mlcore.card import MODEL_FILES
from mlcore.errors import Refusal
from mlcore.progress import Progress
from webapp.datasets.models import Piece
from webapp.operations.backups import archive, records
from webapp.operations.backups.records import SNAPSHOT
from webapp.operations.models import Backup
from webapp.operations.ownership import MARK, owner_of
from webapp.operations.sweeping import PHOTO_FOLDERS
from webapp.photos.models import Photo, Size, file_name
from webapp.scouting.predicting import FOLDER as PREDICTIONS
from webapp.storage import DRAFT, list_folder, walk
from webapp.training.files import ModelFiles
from webapp.training.models import TrainedModel


def manifest(*, files: bool) -> dict[str, Any]:
    return {
        "release": version("leafscout"),
        "created_at": timezone.now().isoformat(),
        "installation": owner_of(default_storage),
        "files": files,
        "migrations": records.applied_migrations(),
    }


def write_records(writer: archive.Writer, migrations: list[records.Migration], progress: Progress) -> None:
    progress.stage(_("Saving the records"), 0)
    if records.applied_migrations(SNAPSHOT) != migrations:
        raise Refusal(_("The database was upgraded during the backup. Run it again."))
    for number, page in enumerate(records.dump(migrations)):
        writer.add_bytes(f"{archive.RECORDS}{number:06}.json.gz", gzip.compress(page, 1))
        progress.advance()


def save_records(path: Path, progress: Progress) -> None:
    """The database alone, whichever release last migrated it."""
    facts = manifest(files=False)
    with archive.writing(path, facts) as writer, records.snapshot():
        write_records(writer, facts["migrations"], progress)


def save_backup(path: Path, progress: Progress) -> Backup:
    """The records as they stood at one moment, and every file that they name.

    Files are copied first, and then those that a snapshot adds to them. If one of these has been deleted
    meanwhile, a later snapshot is taken. So nothing in the server has to wait for a backup.
    """
    check_target(path)
    facts = manifest(files=True)
    with archive.writing(path, facts) as writer:
        copier = Copier(writer, progress)
        missing = copier.copy("default")
        while True:
            with records.snapshot():
                missed_before, missing = missing, copier.copy(SNAPSHOT)
                if missing <= missed_before:
                    write_records(writer, facts["migrations"], progress)
                    break
    if missing:
        lost = _("Files lost from storage, which the backup lacks: %(count)d, such as %(name)s")
        progress.notice(lost % {"count": len(missing), "name": min(missing)})
    return Backup(path=str(path.resolve()), host=socket.gethostname(), byte_count=path.stat().st_size)


def check_target(path: Path) -> None:
    if path.exists() and not (path.is_file() and (not path.stat().st_size or archive.is_backup(path))):
        raise Refusal(_("%s exists and is not a backup, so it is left alone. Choose another name.") % path)
    if path.resolve().is_relative_to(Path(settings.MEDIA_ROOT).resolve()):
        raise Refusal(_("%s is among the files to be backed up. Choose another folder.") % path)
    nearest = next(folder for folder in path.resolve().parents if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise Refusal(_("%s is not a folder that Leafscout may write to.") % nearest)


class Copier:
    """Copies each file into the archive once."""

    def __init__(self, writer: archive.Writer, progress: Progress) -> None:
        self.writer, self.progress = writer, progress
        self.photos: set[str] = set()
        self.others: set[str] = set()

    def copy(self, alias: str) -> set[str]:
        """Returns the names that the records call for and the storage lacks."""
        missing = set()
        every = Photo.objects.using(alias).values_list("pk", flat=True).iterator()
        digests = [digest for digest in every if digest not in self.photos]
        self.progress.stage(_("Saving photos"), len(digests))
        for digest in digests:
            names = [file_name(digest, size) for size in get_args(Size)]
            if lacking := [name for name in names if not self.add(name)]:
                missing.update(lacking)
            else:
                self.photos.add(digest)
            self.progress.advance()
        self.progress.stage(_("Saving models"), 0)
        for name in other_files():
            if name not in self.others and self.add(name):
                self.others.add(name)
                self.progress.advance()
        return missing | (set(named_by_records(alias)) - self.others)

    def add(self, name: str) -> bool:
        try:
            file = default_storage.open(name)
        except FileNotFoundError:
            return False
        with file:
            size = file.seek(0, 2)
            file.seek(0)
            self.writer.add(archive.FILES + name, file, size)
        return True


def other_files() -> Iterator[str]:
    """All but photos, drafts, and what is sent for a prediction, of which nothing may be kept."""
    folders, files = list_folder(default_storage, "")
    nested = (
        name for top in set(folders) - {*PHOTO_FOLDERS, PREDICTIONS} for name in walk(default_storage, top)
    )
    return (name for name in (*files, *nested) if name != MARK and not name.endswith(DRAFT))


def named_by_records(alias: str) -> Iterator[str]:
    for folder in TrainedModel.objects.using(alias).values_list("folder", flat=True):
        yield from map(ModelFiles(folder).name, MODEL_FILES)
    yield from Piece.objects.using(alias).filter(source__finished_at=None).values_list("file_name", flat=True)
