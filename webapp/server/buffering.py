"""Keeps slow connections away from the few threads that run Django and hold its database connections.

The connection's own thread receives the whole body first, and sends the answer afterwards.
"""

import io
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from threading import Semaphore
from typing import IO, Any, cast
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.db import connections
from django.http import FileResponse, HttpResponseBase, StreamingHttpResponse
from django.utils import translation

from webapp.server.outages import spare_bytes
from webapp.server.request_bodies import SMALL_BYTES, UNREAD, declared_length

THREADS = 8
EXPORTS = 8
"""Exports that are made while they are sent, each with a database connection. Further ones wait."""


class Buffering:
    def __init__(self, application: WSGIApplication) -> None:
        self.application = application
        self.threads = ThreadPoolExecutor(THREADS, "django")
        self.exports = Semaphore(EXPORTS)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        status, headers, content = self.answer(environ)
        start_response(status, headers)
        is_export = isinstance(content, StreamingHttpResponse) and not isinstance(content, FileResponse)
        return Export(content, self.exports) if is_export else content

    def answer(self, environ: WSGIEnvironment) -> tuple[str, list[tuple[str, str]], Any]:
        """Django sees a large request twice: its headers alone, which it may refuse, and then all of it."""
        length = declared_length(environ)
        if length > SMALL_BYTES:
            status, headers, content = self.run(environ | {UNREAD: True, "wsgi.input": io.BytesIO()})
            if not (isinstance(content, HttpResponseBase) and content.status_code == HTTPStatus.CONTINUE):
                return status, headers, content
            content.close()
        with _received(environ["wsgi.input"], length) as body:
            return self.run(environ | {"wsgi.input": body})

    def run(self, environ: WSGIEnvironment) -> tuple[str, list[tuple[str, str]], Any]:
        head: list[Any] = []

        def start_response(*parts: Any) -> Any:
            head.extend(parts)

        content = self.threads.submit(self.application, environ, cast(StartResponse, start_response)).result()
        return head[0], head[1], content


@contextmanager
def _received(source: IO[bytes], length: int) -> Iterator[IO[bytes]]:
    """Reads as empty if the connection broke or the disk filled up. Django's middleware then says which."""
    body = SpooledTemporaryFile(SMALL_BYTES, dir=str(settings.SCRATCH))  # noqa: SIM115
    try:
        yield body if _copy(source, body, length) else io.BytesIO()
    finally:
        with suppress(OSError):  # On a full disk, closing tries the failed write again.
            body.close()


def _copy(source: IO[bytes], body: IO[bytes], length: int) -> bool:
    try:
        while (left := length - body.tell()) and (piece := source.read(min(left, SMALL_BYTES))):
            # Uploads that each had room when they began may not have it together.
            if length > SMALL_BYTES and spare_bytes(settings.SCRATCH) < len(piece):
                return False
            body.write(piece)
        body.seek(0)
    except OSError:
        return False
    return not left


class Export:
    """Makes a streamed answer on its own thread, whose connections to database and storage end with it."""

    def __init__(self, response: StreamingHttpResponse, places: Semaphore) -> None:
        places.acquire()
        self.response, self.places = response, places
        language = response.get("Content-Language", settings.LANGUAGE_CODE)
        self.thread = ThreadPoolExecutor(1, "export", translation.activate, (language,))

    def __iter__(self) -> Iterator[bytes]:
        while (piece := self.thread.submit(self._next_piece).result()) is not None:
            yield piece

    def _next_piece(self) -> bytes | None:
        return next(iter(self.response), None)

    def close(self) -> None:
        try:
            with self.thread:
                self.thread.submit(self._end).result()
        finally:
            self.places.release()

    def _end(self) -> None:
        self.response.streaming_content = ()  # An abandoned export closes its cursors here.
        try:
            self.response.close()
        finally:
            connections.close_all()
