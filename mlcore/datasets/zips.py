"""The files in a ZIP archive.

`zipfile` reads the directory. Contents are read here, because it knows no Deflate64 (which Windows writes for
large archives), puts no bound on what bzip2 expands to, and makes threads take turns.
"""

import bz2
import io
import os
import stat
import struct
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

import inflate64

from mlcore import limits
from mlcore.datasets.members import LINK, Member, check_count, check_expansion, damaged_archive
from mlcore.errors import DatasetError, PhotoError
from mlcore.language import gettext as _
from mlcore.language import gettext_noop

ENCRYPTED_FLAG = 0x1
UTF8_FLAG = 0x800
UNICODE_PATH_FIELD = 0x7075
DEFLATE64 = 9
PIECE = 1024
NAME_AND_EXTRA_LENGTHS = struct.Struct("<26xHH")
PASSWORD = gettext_noop("The file needs a password. Pack it again without one.")


def piecemeal(unpack: Callable[[bytes], bytes], packed: bytes, most: int) -> bytes:
    """Bounds an unpacker that takes no limit on its output, by feeding it a little at a time."""
    content = bytearray()
    for start in range(0, len(packed), PIECE):
        content += unpack(packed[start : start + PIECE])
        if len(content) >= most:
            break
    return bytes(content)


def unpack_deflate64(packed: bytes, most: int) -> bytes:
    # inflate64 never lets go of an object that it is given, so it gets one small buffer and not the archive.
    inflater, buffer = inflate64.Inflater(), bytearray(PIECE)

    def unpack(piece: bytes) -> bytes:
        buffer[: len(piece)] = piece
        return inflater.inflate(buffer)

    return piecemeal(unpack, packed, most)


def unpack_lzma(packed: bytes, most: int) -> bytes:
    return piecemeal(zipfile.LZMADecompressor().decompress, packed, most)  # type: ignore[attr-defined]


UNPACKERS: dict[int, Callable[[bytes, int], bytes]] = {
    zipfile.ZIP_STORED: lambda packed, most: packed,
    zipfile.ZIP_DEFLATED: lambda packed, most: zlib.decompressobj(-15).decompress(packed, most),
    DEFLATE64: unpack_deflate64,
    zipfile.ZIP_BZIP2: lambda packed, most: bz2.BZ2Decompressor().decompress(packed, most),
    zipfile.ZIP_LZMA: unpack_lzma,
}


@dataclass(slots=True, eq=False)
class ZipMember(Member):
    archive: IO[bytes]
    offset: int
    packed_size: int
    method: int
    checksum: int
    unicode: bool

    def __call__(self) -> IO[bytes]:
        descriptor = self.archive.fileno()
        damaged = PhotoError(_("The file is damaged inside the archive."))
        try:
            header = os.pread(descriptor, NAME_AND_EXTRA_LENGTHS.size, self.offset)
            start = self.offset + len(header) + sum(NAME_AND_EXTRA_LENGTHS.unpack(header))
            # No method doubles a file, whatever the directory claims.
            packed = os.pread(descriptor, min(self.packed_size, 2 * self.size + 1024), start)
            content = UNPACKERS[self.method](packed, self.size + 1)
        except Exception as error:  # Each unpacker has its own types, and Deflate64's are not all declared.
            raise damaged from error
        if len(content) != self.size or zlib.crc32(content) != self.checksum:
            raise damaged
        return io.BytesIO(content)

    def declares_unicode(self) -> bool:
        return self.unicode


def list_zip(archive: IO[bytes]) -> list[Member]:
    try:
        # The closing record holds the count, so a directory of too many files is never loaded.
        if closing := zipfile._EndRecData(archive):  # type: ignore[attr-defined]
            check_count(closing[zipfile._ECD_ENTRIES_TOTAL])  # type: ignore[attr-defined]
        with zipfile.ZipFile(archive) as directory:
            records = directory.infolist()
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError, struct.error) as error:
        raise damaged_archive() from error
    del directory
    check_count(len(records))
    members: list[Member] = []
    while records:  # Each record is freed as its much smaller member is made.
        member = describe(records.pop(), archive)
        if not member.path.endswith(("/", "\\")) or member.size:
            members.append(member)
    if any(m.problem == PASSWORD for m in members) and all(m.problem or not m.size for m in members):
        raise DatasetError(_("The archive needs a password. Pack it again without one."))
    # A file over the limits is never unpacked, so it cannot sink the others.
    largest = max(limits.MAX_PHOTO_BYTES, limits.MAX_TABLE_BYTES)
    check_expansion(sum(m.size for m in members if m.size <= largest), os.fstat(archive.fileno()).st_size)
    return members[::-1]


def describe(record: zipfile.ZipInfo, archive: IO[bytes]) -> ZipMember:
    problem = ""
    if record.flag_bits & ENCRYPTED_FLAG:
        problem = PASSWORD
    elif stat.S_ISLNK(record.external_attr >> 16):
        problem = LINK
    elif record.compress_type not in UNPACKERS:
        problem = _("The file is compressed in an unusual way. Pack it again as an ordinary ZIP.")
    path, unicode = read_name(record)
    place = record.header_offset, record.compress_size, record.compress_type, record.CRC
    return ZipMember(path, record.file_size, problem, archive, *place, unicode)


def read_name(record: zipfile.ZipInfo) -> tuple[str, bool]:
    if record.flag_bits & UTF8_FLAG:
        return record.orig_filename, True
    stored = record.orig_filename.encode("cp437")
    extra = record.extra
    while len(extra) >= 4:
        field, length = struct.unpack_from("<HH", extra)
        if field == UNICODE_PATH_FIELD and length > 5 and extra[5:9] == struct.pack("<I", zlib.crc32(stored)):
            return extra[9 : 4 + length].decode("utf-8", "replace"), True
        extra = extra[4 + length :]
    return stored.decode("utf-8", "surrogateescape"), False
