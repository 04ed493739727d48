"""Uploads that arrive in pieces, so that they can resume and need no memory."""

import secrets
import shutil
import tarfile
import tempfile
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from mlcore.datasets.members import check_encoding
from mlcore.errors import Refusal
from mlcore.limits import GB, MAX_ARCHIVE_BYTES, MB
from mlcore.progress import Progress
from webapp.accounts.models import User
from webapp.datasets.models import Import
from webapp.jobs.sending import enqueue
from webapp.storage import list_folder, walk
from webapp.subjects.models import Subject

IMPORT = "datasets.import"
UPLOADS = "uploads"
LIFETIME = timedelta(days=7)
"""How long an import that was never finished waits to be resumed."""


class WrongOffset(Exception):
    """The piece does not start where the upload has got to."""


def open_upload(
    *,
    subject: Subject,
    user: User,
    name: str,
    size: int,
    signature: str = "",
    label: str = "",
    encoding: str = "",
) -> Import:
    """A new upload, or the user's unfinished one with the same signature."""
    if not size:
        raise Refusal(_("The file is empty."))
    if size > MAX_ARCHIVE_BYTES:
        raise Refusal(_("The upload is over the size limit of %d GB.") % (MAX_ARCHIVE_BYTES // GB))
    if encoding:
        check_encoding(encoding)
    same = {"created_by": user, "size": size, "signature": signature, "label": label, "encoding": encoding}
    unfinished = subject.imports.filter(received__lt=size, **same).first() if signature else None
    return unfinished or subject.imports.create(name=name, **same)


def receive(source: Import, offset: int, body: IO[bytes], length: int) -> None:
    """Store the next `length` bytes. The last of them queues the import."""
    if offset + length > source.size:
        raise Refusal(_("The piece goes past the upload's size of %d bytes.") % source.size)
    with tempfile.TemporaryFile(dir=settings.SCRATCH) as piece:
        shutil.copyfileobj(body, piece, MB)
        if not length or piece.tell() != length:
            raise Refusal(_("The piece is empty or cut short. Send it again."))
        if offset != source.received:
            raise WrongOffset
        name = default_storage.save(f"{UPLOADS}/{source.pk}/{secrets.token_hex(8)}", File(piece))
    with transaction.atomic():
        waiting = Import.objects.filter(pk=source.pk, received=offset)
        if not waiting.update(received=offset + length, touched_at=timezone.now()):
            raise WrongOffset
        source.pieces.create(offset=offset, file_name=name)
        source.received = offset + length
        if source.received == source.size:
            queue_import(source)


def queue_import(source: Import) -> None:
    source.job = enqueue(
        IMPORT,
        {"import": source.pk},
        title=_("Importing %(name)s into %(subject)s") % {"name": source, "subject": source.subject},
        url=source.get_absolute_url(),
        user=source.created_by,
    )
    source.touched_at = timezone.now()
    source.save(update_fields=["job", "touched_at"])


def pack(photos: Iterable[File], archive: IO[bytes]) -> int:
    """Loose files as a tar archive, ready to read. Returns its size."""
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for photo in photos:
            header = tarfile.TarInfo(photo.name or "photo")
            header.size = photo.size
            tar.addfile(header, photo)
    size = archive.tell()
    archive.seek(0)
    return size


def assemble(source: Import, target: Path, progress: Progress) -> None:
    progress.stage(_("Collecting the upload (MB)"), source.size // MB)
    with target.open("wb") as whole:
        for name in list(source.pieces.values_list("file_name", flat=True)):
            before = whole.tell() // MB
            with default_storage.open(name) as piece:
                shutil.copyfileobj(piece, whole, MB)
            progress.advance(whole.tell() // MB - before)


def clear_spent_uploads() -> None:
    """Remove the pieces of every import that has finished, or is gone."""
    folders = list_folder(default_storage, UPLOADS)[0]
    wanted = {
        f"{UPLOADS}/{pk}" for pk in Import.objects.filter(finished_at=None).values_list("pk", flat=True)
    }
    for folder in set(folders) - wanted:
        for name in [*walk(default_storage, folder), folder]:
            default_storage.delete(name)
