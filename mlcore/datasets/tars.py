"""The files in a tar archive. A compressed one cannot be read out of order, so its files are copied out."""

import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, cast

from mlcore import limits
from mlcore.datasets.members import LINK, NOT_A_FILE, Member, check_count, check_expansion, damaged_archive
from mlcore.errors import DatasetError
from mlcore.language import gettext as _
from mlcore.language import gettext_noop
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
class TarMember(Member):
    file: IO[bytes]
    offset: int

    def __call__(self) -> IO[bytes]:
        return io.BytesIO(os.pread(self.file.fileno(), self.size, self.offset))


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


def list_tar(file: IO[bytes], stack: ExitStack, workspace: Path | None, progress: Progress) -> list[Member]:
    try:
        tar = stack.enter_context(tarfile.open(fileobj=file, tarinfo=StrictHeader, encoding="utf-8"))
    except (tarfile.TarError, EOFError):
        raise DatasetError(_(NOT_AN_ARCHIVE)) from None
    store = file if tar.fileobj is file else stack.enter_context(tempfile.TemporaryFile(dir=workspace))  # noqa: SIM115
    members: list[Member] = []
    files: dict[str, TarMember] = {}
    unpacked, packed = 0, os.fstat(file.fileno()).st_size
    for header in headers(tar):
        linked = files.get(header.linkname) if header.islnk() else None
        unpacked += linked.size if linked else header.size
        check_expansion(unpacked, packed)
        if header.isfile() and not header.issparse():
            offset = header.offset_data if store is file else copy_out(tar, header, store, workspace)
            files[header.name] = TarMember(header.name, header.size, "", store, offset)
            members.append(files[header.name])
        elif linked:
            members.append(replace(linked, path=header.name))
        elif not header.isdir():
            members.append(Member(header.name, 0, LINK if header.issym() else NOT_A_FILE))
        check_count(len(members))
        progress.advance()
    return members


def headers(tar: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    with damage_refused():
        while header := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]
            yield header
        tar.fileobj.read(limits.MB)  # A compressor's checksum comes last.


@contextmanager
def damage_refused() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each decompressor has its own types.
        raise damaged_archive() from error


def copy_out(tar: tarfile.TarFile, header: tarfile.TarInfo, store: IO[bytes], workspace: Path | None) -> int:
    """Where in `store` the file begins."""
    disk = workspace or tempfile.gettempdir()
    if shutil.disk_usage(disk).free < header.size + SPARE_DISK_BYTES:
        raise DatasetError(
            _("There is no room in {disk} to unpack the archive. A ZIP needs none.").format(disk=disk)
        )
    offset = store.tell()
    with damage_refused():
        shutil.copyfileobj(cast(IO[bytes], tar.extractfile(header)), store)
    store.flush()
    return offset
