"""Local file storage that survives a crash."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage

DRAFT = ".part"


def sync_folder(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


@contextmanager
def durable_file(target: Path) -> Iterator[IO[bytes]]:
    """A private file that takes its name only when it is whole and on the disk."""
    _make_folder(target.parent)
    handle, draft = tempfile.mkstemp(dir=target.parent, prefix="leafscout-", suffix=DRAFT)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)
    sync_folder(target.parent)


class DurableStorage(FileSystemStorage):
    """A name holds a whole file or none, and the file is on the disk when `save` returns.

    Saving to a name in use replaces its file, as on S3.
    """

    def __init__(self) -> None:
        super().__init__(allow_overwrite=True)

    def _save(self, name: str, content: File) -> str:
        with durable_file(Path(self.path(name))) as file:
            file.writelines(content.chunks())
        return name


def list_folder(storage: Storage, folder: str) -> tuple[list[str], list[str]]:
    """Its folders and its files, by their full names. A missing folder is an empty one, as on S3."""
    with suppress(FileNotFoundError):
        folders, files = storage.listdir(folder)
        prefix = f"{folder}/" if folder else ""
        return [prefix + name for name in folders], [prefix + name for name in files]
    return [], []


def walk(storage: Storage, folder: str = "") -> Iterator[str]:
    folders, files = list_folder(storage, folder)
    yield from files
    for inner in folders:
        yield from walk(storage, inner)


def delete_older(storage: Storage, folder: str, cutoff: datetime, *, keep: Collection[str] = ()) -> None:
    for name in walk(storage, folder):
        with suppress(FileNotFoundError):
            if name not in keep and storage.get_modified_time(name) < cutoff:
                storage.delete(name)
