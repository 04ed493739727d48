"""ZIP files that are sent as they are made."""

import io
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from mlcore.limits import MB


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


def copy(file: IO[bytes], archive: zipfile.ZipFile, path: str, outbox: Outbox) -> Iterator[bytes]:
    with archive.open(path, "w") as member:
        while chunk := file.read(MB):
            member.write(chunk)
            yield outbox.take()


def zip_response(chunks: Iterator[bytes], name: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return StreamingHttpResponse(filter(None, chunks), content_type="application/zip", headers=headers)
