"""Receiving photos over connections that break."""

from typing import IO, Any

from rest_framework import serializers
from rest_framework.exceptions import APIException
from rest_framework.parsers import MultiPartParser


class CutShort(APIException):
    status_code = 408
    default_detail = "The upload was cut short, and nothing was stored. Send it again."


class CountedStream:
    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.count = stream, 0

    def read(self, size: int = -1) -> bytes:
        try:
            chunk = self.stream.read(size)
        except OSError:
            raise CutShort from None
        self.count += len(chunk)
        return chunk


class WholeMultipartParser(MultiPartParser):
    """Django takes the parts that arrived for the whole form, which would lose the last photos."""

    def parse(self, stream: Any, media_type: str | None = None, parser_context: Any = None) -> Any:
        counted: Any = CountedStream(stream)
        form = super().parse(counted, media_type, parser_context)
        if counted.count < int(parser_context["request"].META["CONTENT_LENGTH"]):
            raise CutShort
        return form


def photo_field() -> serializers.FileField:
    """Any file at all: `read_photo` judges it by its content, and names the cause."""
    return serializers.FileField(allow_empty_file=True)
