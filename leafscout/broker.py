"""The broker that `serve` uses: the user's Redis, a private one, or files."""

import os
import re
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import click

from leafscout.supervisor import Child
from webapp.storage.home import BROKER_NOTE, home_folder, private_broker

SOCKET = "redis"
TEMPORARY_REDIS = re.compile(rf"redis\+socket://(/tmp/leafscout-\w+)/{SOCKET}")


@contextmanager
def broker() -> Iterator[list[Child]]:
    note = home_folder() / BROKER_NOTE
    if left := TEMPORARY_REDIS.fullmatch(private_broker(home_folder())):  # By a server that was killed.
        shutil.rmtree(left[1], ignore_errors=True)
    note.unlink(missing_ok=True)
    if os.environ.get("REDIS_URL"):
        click.echo("Broker: Redis at REDIS_URL")
        yield []
    elif redis := shutil.which("redis-server"):
        click.echo("Broker: a private Redis")
        with _socket_folder() as folder:
            note.write_text(f"redis+socket://{quote(bytes(folder / SOCKET))}")
            try:
                yield [_private_redis(redis, folder)]
            finally:
                note.unlink(missing_ok=True)
    else:
        click.echo("Broker: files, as there is no redis-server on PATH and no REDIS_URL")
        yield []


def _private_redis(program: str, folder: Path) -> Child:
    options = {
        "port": "0",
        "unixsocket": str(folder / SOCKET),
        "dir": str(folder),
        "save": "",
        "logfile": "log",
    }
    return Child(
        "broker", [program, *(part for key, value in options.items() for part in (f"--{key}", value))]
    )


@contextmanager
def _socket_folder() -> Iterator[Path]:
    """In the home where possible: a service has a /tmp of its own, which other commands cannot see."""
    folder = home_folder() / "private-redis"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    if not _can_hold_socket(folder):
        shutil.rmtree(folder)
        folder = Path(tempfile.mkdtemp(prefix="leafscout-", dir="/tmp"))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _can_hold_socket(folder: Path) -> bool:
    """A socket's path is limited to 107 bytes, and some shared file systems hold no sockets at all."""
    try:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.bind(str(folder / SOCKET))
    except OSError:
        return False
    (folder / SOCKET).unlink()
    return True
