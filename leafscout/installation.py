"""Opening the home's settings and database from a command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from mlcore.errors import Refusal
from webapp.home import make_home


def start_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()


def open_installation() -> None:
    """For commands that work on what `serve` has set up."""
    start_django()
    from leafscout.schema import pending_migrations

    if pending_migrations():
        raise Refusal("The database is not set up for this version. Run `leafscout serve` first.")


@contextmanager
def exclusive_home() -> Iterator[None]:
    home = make_home()
    lock = FileLock(home / "serve.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise Refusal(f"{home} is in use: Leafscout is already running there.") from None
    try:
        yield
    finally:
        lock.release()
