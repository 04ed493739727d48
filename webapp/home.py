"""The folder that holds all of an installation's state."""

import os
import secrets
from pathlib import Path

import platformdirs
from filelock import FileLock


def home_folder() -> Path:
    chosen = os.environ.get("LEAFSCOUT_HOME") or platformdirs.user_data_path("leafscout")
    return Path(chosen).expanduser().resolve()


def secret_key(home: Path) -> str:
    """The installation's key, made on first use."""
    file = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        if not file.exists() or not file.read_text():
            file.touch(mode=0o600)
            file.write_text(secrets.token_urlsafe(50))
        return file.read_text()
