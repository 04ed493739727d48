"""The folder that holds all of an installation's state."""

import os
import secrets
import socket
import zlib
from pathlib import Path

import platformdirs
from filelock import FileLock

SQLITE_FILE = "leafscout.sqlite3"
BROKER_NOTE = "broker-url"
"""Where `serve` leaves the address of its private Redis, for its children and for other commands."""


def home_folder() -> Path:
    chosen = os.environ.get("LEAFSCOUT_HOME") or platformdirs.user_data_path("leafscout")
    return Path(chosen).expanduser().resolve()


def make_home() -> Path:
    home = home_folder()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def place() -> str:
    """Names this home on this machine."""
    return f"{socket.gethostname()}-{zlib.crc32(bytes(home_folder())):x}"


def private_broker(home: Path) -> str:
    note = home / BROKER_NOTE
    return note.read_text() if note.exists() else ""


def secret_key(home: Path) -> str:
    """The installation's key, made on first use."""
    file = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        if not file.exists() or not file.read_text():
            file.touch(mode=0o600)
            file.write_text(secrets.token_urlsafe(50))
        return file.read_text()
