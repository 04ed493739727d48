"""The files in a tar archive. A compressed one cannot be read out of order, so its files are copied out."""

import io
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import IO, Any, cast

from mlcore import limits
from mlcore.datasets.archives.members import (
    LINK,
    NOT_A_FILE,
    SourceFile,
    check_count,
    check_expansion,
    damaged_archive,
)
from mlcore.errors import DatasetError
from mlcore.i18n import gettext as _
from mlcore.i18n import gettext_noop
from mlcore.progress import Progress

if sys.version_info >= (3, 14):
    import tarfile
else:
    from backports.zstd import tarfile

SPARE_DISK_BYTES = 200 * limits.MB
NOT_AN_ARCHIVE = gettext_noop(
    "This is not a folder, a ZIP or a tar archive, or it is cut short. "
    "Pack the photos, with any table, as a ZIP."
)


@dataclass(slots=True, eq=False)
class TarMember(SourceFile):
    file: IO[bytes]
    lock: threading.Lock
    """Of the file, which all its members share."""
    offset: int

    def __call__(self) -> IO[bytes]:
        with self.lock:
            self.file.seek(self.offset)
            return io.BytesIO(self.file.read(self.size))


class UnpackedMember(TarMember):
    """Its file is the temporary one that a compressed archive was copied out to."""

    __slots__ = ()

    @property
    def unpacked_end(self) -> int:
        return self.offset + self.size

    def discard_later_members(self) -> None:
        with self.lock:
            self.file.truncate(self.unpacked_end)


class StrictHeader(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, tar: tarfile.TarFile) -> Any:
        """`tarfile` would take a missing or damaged header for the end, and lose the files after it."""
        try:
            return super().fromtarfile(tar)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError from error

    def _proc_member(self, tar: tarfile.TarFile) -> Any:
        """`tarfile` would read an extended header whole, at whatever size it claims."""
        if self.size < 0 or (self.size > limits.MB and not self.isfile()):
            raise tarfile.ReadError
        return super()._proc_member(tar)  # type: ignore[misc]


def list_tar(
    file: IO[bytes], size: int, stack: ExitStack, workspace: Path | None, progress: Progress
) -> list[SourceFile]:
    try:
        tar = stack.enter_context(tarfile.open(fileobj=file, tarinfo=StrictHeader, encoding="utf-8"))
    except (tarfile.TarError, EOFError):
        raise DatasetError(_(NOT_AN_ARCHIVE)) from None
    store = file if tar.fileobj is file else stack.enter_context(tempfile.TemporaryFile(dir=workspace))  # noqa: SIM115
    if store is not file:
        _check_room(size, workspace)  # Photos barely compress, so they unpack to at least about this much.
    kind, lock = TarMember if store is file else UnpackedMember, threading.Lock()
    members: list[SourceFile] = []
    files: dict[str, TarMember] = {}
    unpacked = 0
    for header in _headers(tar):
        linked = files.get(header.linkname) if header.islnk() else None
        unpacked += linked.size if linked else header.size
        check_expansion(unpacked, size)
        if header.isfile() and not header.issparse():
            offset = header.offset_data if store is file else _copy_out(tar, header, store, workspace)
            files[header.name] = kind(header.name, header.size, "", store, lock, offset)
            members.append(files[header.name])
        elif linked:
            members.append(replace(linked, path=header.name))
        elif not header.isdir():
            members.append(SourceFile(header.name, 0, LINK if header.issym() else NOT_A_FILE))
        check_count(len(members))
        progress.advance()
    return members


def _headers(tar: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    with _damage_refused():
        while header := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]
            yield header
        tar.fileobj.read(limits.MB)  # A compressor's checksum comes last.


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each decompressor has its own types.
        raise damaged_archive() from error


def _copy_out(tar: tarfile.TarFile, header: tarfile.TarInfo, store: IO[bytes], workspace: Path | None) -> int:
    """Where in `store` the file begins."""
    _check_room(header.size, workspace, store.tell())
    offset = store.tell()
    with _damage_refused():
        shutil.copyfileobj(cast(IO[bytes], tar.extractfile(header)), store)
    store.flush()
    return offset


def _check_room(needed: int, workspace: Path | None, used: int = 0) -> None:
    disk = workspace or tempfile.gettempdir()
    if (free := shutil.disk_usage(disk).free - SPARE_DISK_BYTES) < needed:
        raise DatasetError(
            _(
                "There is no room in {disk} to unpack the archive. It needs at least {needed:,} MB, and "
                "{free:,} MB are free. A ZIP needs none."
            ).format(
                disk=disk, needed=ceil((used + needed) / limits.MB), free=max(0, used + free) // limits.MB
            )
        )
