"""ZIP files that are sent as they are made."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from django.core.files import File
from django.core.files.storage import default_storage
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from zipstream import ZipStream

from mlcore.limits import MB

ZipEntry = tuple[str, File | Iterable[bytes]]
"""A path in the archive, and an open file, which is closed once sent, or the pieces of one."""


def zip_response(members: Iterable[ZipEntry], name: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return StreamingHttpResponse(filter(None, _zipped(members)), "application/zip", headers=headers)


def stored_entry(path: str, name: str) -> Iterator[ZipEntry]:
    """The file of that name in storage, or nothing if it was deleted after the export began."""
    with suppress(FileNotFoundError):
        yield path, default_storage.open(name)


def _zipped(members: Iterable[ZipEntry]) -> Iterator[bytes]:
    """Each member is sent before the next is asked for, so one file is open at a time."""
    archive = ZipStream()
    for path, content in members:
        if isinstance(content, File):
            # Without a size it would get ZIP64 headers, which some tools cannot read.
            archive.add(_pieces_of(content), path, size=content.size)
        else:
            archive.add(iter(content), path)
        yield from archive.all_files()
    yield from archive.footer()


def _pieces_of(file: File) -> Iterator[bytes]:
    with file:
        yield from file.chunks(MB)
