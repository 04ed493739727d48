"""The files in a tar archive. A compressed one cannot be read out of order, so it is first unpacked, once."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import sys
import tarfile
import tempfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from mlcore import limits
from mlcore.datasets.members import LINK, NOT_A_FILE, Member, check_count, check_expansion, damaged_archive
from mlcore.errors import DatasetError
from mlcore.language import gettext as _
from mlcore.language import gettext_noop
from mlcore.progress import Progress

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
SPARE_DISK_BYTES = 200 * limits.MB
NOT_AN_ARCHIVE = gettext_noop(
    "This is not a folder, a ZIP or a tar archive. Pack the photos, with any table, as a ZIP."
)


@dataclass(slots=True, eq=False)
class TarMember(Member):
    archive: IO[bytes]
    offset: int

    def __call__(self) -> IO[bytes]:
        return io.BytesIO(os.pread(self.archive.fileno(), self.size, self.offset))


class HeaderReader(io.BufferedReader):
    """`tarfile` reads an extended header whole, at whatever size the archive claims for it."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is None or not 0 <= size <= limits.MB:
            raise damaged_archive()
        return super().read(size)


def list_tar(
    archive: IO[bytes], stack: ExitStack, workspace: Path | None, progress: Progress
) -> list[Member]:
    signature = os.pread(archive.fileno(), 8, 0)
    for start, opener in COMPRESSIONS.items():
        if signature.startswith(start):
            plain = stack.enter_context(tempfile.TemporaryFile(dir=workspace))  # noqa: SIM115
            unpack(archive, opener, plain, workspace or Path(tempfile.gettempdir()), progress)
            archive = plain
    try:
        tarfile.TarInfo.frombuf(os.pread(archive.fileno(), tarfile.BLOCKSIZE, 0), "utf-8", "replace")
    except tarfile.HeaderError:
        raise DatasetError(_(NOT_AN_ARCHIVE)) from None
    try:
        return read_headers(archive, progress)
    except (tarfile.TarError, ValueError, OverflowError, RecursionError) as error:
        raise damaged_archive() from error


def unpack(
    archive: IO[bytes], opener: Callable[[IO[bytes]], Any], plain: IO[bytes], disk: Path, progress: Progress
) -> None:
    packed_size = os.fstat(archive.fileno()).st_size
    progress.stage(_("Unpacking"), packed_size // limits.MB)
    archive.seek(0)
    with opener(archive) as stream:
        while True:
            before = archive.tell() // limits.MB
            try:
                chunk = stream.read(limits.MB)
            except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
                raise damaged_archive() from error
            if not chunk:
                break
            check_expansion(plain.tell() + len(chunk), packed_size)
            if shutil.disk_usage(disk).free < SPARE_DISK_BYTES:
                raise DatasetError(
                    _("There is no room in {disk} to unpack the archive. A ZIP needs none.").format(disk=disk)
                )
            plain.write(chunk)
            progress.advance(archive.tell() // limits.MB - before)
    plain.flush()


def read_headers(archive: IO[bytes], progress: Progress) -> list[Member]:
    progress.stage(_("Listing files"), 0)
    members: list[Member] = []
    files: dict[str, TarMember] = {}
    unpacked, packed = 0, os.fstat(archive.fileno()).st_size
    reader = HeaderReader(io.FileIO(archive.fileno(), closefd=False))
    reader.seek(0)
    with tarfile.open(fileobj=reader, mode="r:", encoding="utf-8") as tar:
        while header := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]
            if header.size < 0:
                raise damaged_archive()
            if header.isfile() and not header.issparse():
                files[header.name] = TarMember(header.name, header.size, "", archive, header.offset_data)
                members.append(files[header.name])
            elif header.islnk() and header.linkname in files:
                members.append(replace(files[header.linkname], path=header.name))
            elif header.isdir():
                continue
            else:
                members.append(Member(header.name, 0, LINK if header.issym() else NOT_A_FILE))
            unpacked += members[-1].size
            check_count(len(members))
            check_expansion(unpacked, packed)
            progress.advance()
        # `tarfile` takes a missing or damaged header for the end of the archive.
        if os.pread(archive.fileno(), tarfile.BLOCKSIZE, tar.offset) != bytes(tarfile.BLOCKSIZE):
            raise damaged_archive()
    return members
