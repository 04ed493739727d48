"""ZIP files that are sent as they are made."""

import io
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from mlcore.limits import MB

Member = tuple[str, File | Iterable[bytes]]
"""A path in the archive, and an open file, which is closed once sent, or the pieces of one."""


def zip_response(members: Iterable[Member], name: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return StreamingHttpResponse(filter(None, zipped(members)), "application/zip", headers=headers)


def stored_member(path: str, name: str) -> Iterator[Member]:
    """The file of that name in storage, or nothing if it was deleted after the export began."""
    with suppress(FileNotFoundError):
        yield path, default_storage.open(name)


class Outbox(io.RawIOBase):
    """Holds what `zipfile` writes until it is sent."""

    def __init__(self) -> None:
        self.written = bytearray()

    def write(self, content: Any) -> int:
        self.written += content
        return len(content)

    def take(self) -> bytes:
        content, self.written = bytes(self.written), bytearray()
        return content


def zipped(members: Iterable[Member]) -> Iterator[bytes]:
    outbox, now = Outbox(), time.localtime()[:6]
    with zipfile.ZipFile(outbox, "w") as archive:
        for path, content in members:
            # Only what is made piece by piece may pass 2 GB, and a member's header is written first.
            pieces, unbounded = (pieces_of(content), False) if isinstance(content, File) else (content, True)
            with archive.open(zipfile.ZipInfo(path, now), "w", force_zip64=unbounded) as member:
                for piece in pieces:
                    member.write(piece)
                    yield outbox.take()
    yield outbox.take()


def pieces_of(file: File) -> Iterator[bytes]:
    with file:
        yield from file.chunks(MB)
