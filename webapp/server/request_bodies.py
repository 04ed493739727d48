"""Request bodies over connections that break."""

from collections.abc import Callable, Mapping
from typing import IO, Any

from django.core.exceptions import BadRequest

SMALL_BYTES = 64 * 1024
"""Forms stay below this size, so anyone may send one, and signing in and deleting work on a full disk."""
UNREAD = "leafscout.unread"
"""Marks the environment of a request whose body has not been received yet."""


def declared_length(environ: Mapping[str, Any]) -> int:
    length = str(environ.get("CONTENT_LENGTH", ""))
    return int(length) if length.isdecimal() else 0


class CutShort(BadRequest):
    pass


class WholeBody:
    """Raises where a body ends early. Django would take the parts that arrived for the whole form."""

    def __init__(self, stream: IO[bytes], length: int) -> None:
        self.stream, self.left = stream, length

    def read(self, size: int = -1) -> bytes:
        due = self.left if size is None or size < 0 else min(size, self.left)
        if len(content := self.take(self.stream.read, size)) < due:
            raise CutShort
        return content

    def readline(self, size: int = -1) -> bytes:
        if not (line := self.take(self.stream.readline, size)) and size and self.left:
            raise CutShort
        return line

    def take(self, read: Callable[[int], bytes], size: int) -> bytes:
        try:
            content = read(size)
        except OSError:
            raise CutShort from None
        self.left -= len(content)
        return content

    def close(self) -> None:
        self.stream.close()
