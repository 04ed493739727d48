"""The folder that holds all of an installation's state."""

import os
import secrets
from pathlib import Path

import platformdirs
from filelock import FileLock

BROKER_NOTE = "broker-url"
"""Where `serve` leaves the address of its private Redis, for its children and for other commands."""


def home_folder() -> Path:
    chosen = os.environ.get("LEAFSCOUT_HOME") or platformdirs.user_data_path("leafscout")
    return Path(chosen).expanduser().resolve()


def make_home() -> Path:
    home = home_folder()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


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
