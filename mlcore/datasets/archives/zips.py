"""The files in a ZIP archive, read in place."""

import io
import stat
import struct
import sys
import zlib
from dataclasses import dataclass
from typing import IO, cast

import inflate64

from mlcore import limits
from mlcore.datasets.archives.members import LINK, SourceFile, check_count, check_expansion, damaged_archive
from mlcore.errors import DatasetError, PhotoError
from mlcore.i18n import gettext as _
from mlcore.i18n import gettext_noop

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

ENCRYPTED_FLAG = 0x1
UTF8_FLAG = 0x800
DEFLATE64 = 9
LOCAL_HEADER = struct.Struct("<26xHH")
PIECE = 1024
PASSWORD = gettext_noop("The file needs a password. Pack it again without one.")


def inflate_deflate64(packed: bytes, most: int) -> bytes:
    """What Windows writes for large archives. It stops soon after `most` bytes."""
    # inflate64 takes no limit on its output and never frees its input, so it gets one small buffer.
    inflater, buffer, content = inflate64.Inflater(), bytearray(PIECE), bytearray()
    for start in range(0, len(packed), PIECE):
        piece = packed[start : start + PIECE]
        buffer[: len(piece)] = piece
        content += inflater.inflate(buffer)
        if len(content) >= most:
            break
    return bytes(content)


@dataclass(slots=True, eq=False)
class ZipMember(SourceFile):
    archive: zipfile.ZipFile
    record: zipfile.ZipInfo

    def __call__(self) -> IO[bytes]:
        try:
            is_deflate64 = self.record.compress_type == DEFLATE64
            return io.BytesIO(self._read_deflate64() if is_deflate64 else self._read())
        except NotImplementedError:
            raise PhotoError(
                _("The file is compressed in an unusual way. Pack it again as an ordinary ZIP.")
            ) from None
        except Exception as error:  # Each decompressor has its own types.
            raise PhotoError(_("The file is damaged inside the archive.")) from error

    def _read(self) -> bytes:
        with self.archive.open(self.record) as stream:
            # No method doubles a file, so this is one read, and bounded whatever the directory claims.
            return stream.read(2 * self.size + PIECE)

    def _read_deflate64(self) -> bytes:
        """`zipfile` lacks this method, so the packed bytes are taken from behind the file's own header."""
        file = cast(IO[bytes], self.archive.fp)
        with self.archive._lock:  # type: ignore[attr-defined]
            file.seek(self.record.header_offset)
            name_length, extra_length = LOCAL_HEADER.unpack(file.read(LOCAL_HEADER.size))
            file.seek(name_length + extra_length, io.SEEK_CUR)
            packed = file.read(min(self.record.compress_size, 2 * self.size + PIECE))
        content = inflate_deflate64(packed, self.size)[: self.size]
        if zlib.crc32(content) != self.record.CRC:
            raise zipfile.BadZipFile
        return content

    def declares_unicode(self) -> bool:
        return _declares_unicode(self.record)


def list_zip(file: IO[bytes], size: int) -> list[SourceFile]:
    try:
        # The closing record holds the count, so a directory of too many files is never loaded.
        closing = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        check_count(count := closing[zipfile._ECD_ENTRIES_TOTAL] if closing else 0)  # type: ignore[attr-defined]
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError) as error:
        raise damaged_archive() from error
    if len(archive.infolist()) < count:  # A damaged record can swallow those after it.
        raise damaged_archive()
    members = [
        _describe(record, archive)
        for record in archive.infolist()
        if record.file_size or not record.filename.endswith(("/", "\\"))
    ]
    check_count(len(members))
    if any(m.problem == PASSWORD for m in members) and all(m.problem or not m.size for m in members):
        raise DatasetError(_("The archive needs a password. Pack it again without one."))
    # A file over the limits is never unpacked, so it cannot sink the others.
    largest = max(limits.MAX_PHOTO_BYTES, limits.MAX_TABLE_BYTES)
    check_expansion(sum(m.size for m in members if m.size <= largest), size)
    return members


def _describe(record: zipfile.ZipInfo, archive: zipfile.ZipFile) -> SourceFile:
    path = record.filename
    if not _declares_unicode(record):
        path = path.encode("cp437").decode("utf-8", "surrogateescape")
    link = LINK if stat.S_ISLNK(record.external_attr >> 16) else ""
    return ZipMember(
        path, record.file_size, PASSWORD if record.flag_bits & ENCRYPTED_FLAG else link, archive, record
    )


def _declares_unicode(record: zipfile.ZipInfo) -> bool:
    """By its flag, or by a second name beside the legacy one."""
    return bool(record.flag_bits & UTF8_FLAG) or record.filename != record.orig_filename
