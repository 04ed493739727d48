"""gunicorn's settings: `gunicorn --config python:webapp.server.gunicorn_config`.

Each connection has a thread that only waits for the network. `buffering` runs Django on a few others.
"""

import logging
import resource
import socket
from contextlib import suppress
from typing import Any

from gunicorn.util import close_graceful
from gunicorn.workers.gthread import TConn, ThreadWorker

from mlcore.limits import GB, whole_number

MOST_CONNECTIONS = 1200
FILES_PER_CONNECTION = 3
LINGER_SECONDS = 30


class LingeringWorker(ThreadWorker):
    """gunicorn waits for each client to hang up in the loop that accepts all others. Here a thread waits."""

    def handle(self, conn: TConn) -> Any:
        if not (stays_open := super().handle(conn)):
            with suppress(OSError):
                # A client that was refused may read the answer only once it has sent its whole body.
                close_graceful(conn.sock.dup(), timeout=LINGER_SECONDS, max_drain=GB)
                conn.sock.shutdown(socket.SHUT_RD)
        return stays_open


def _allow_open_files(wanted: int) -> int:
    """Returns how many of them the system allows. Its usual limit of 1,024 may be raised by any process."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed


def _is_no_stall(record: logging.LogRecord) -> bool:
    """A connection that `leafscout.network` times out is no fault of the server's."""
    return not (record.exc_info and isinstance(record.exc_info[1], BlockingIOError | TimeoutError))


logging.getLogger("gunicorn.error").addFilter(_is_no_stall)

wsgi_app = "webapp.wsgi"
preload_app = True
worker_class = "webapp.server.gunicorn_config.LingeringWorker"
workers = whole_number("LEAFSCOUT_WEB_PROCESSES", 2)
worker_connections = _allow_open_files(MOST_CONNECTIONS * FILES_PER_CONNECTION) // FILES_PER_CONNECTION
threads = worker_connections * 5 // 6  # The rest are idle connections that are kept alive.
timeout = 120
graceful_timeout = 3
loglevel = "warning"
control_socket_disable = True
