"""Opening the home's settings and database from a command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from filelock import FileLock, Timeout

from mlcore.errors import Refusal
from webapp.storage.home import make_home

EXTRAS = [("DATABASE_URL", "psycopg", "postgres"), ("LEAFSCOUT_S3_BUCKET", "storages", "s3")]


def start_django() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    for variable, module, extra in EXTRAS:
        if os.environ.get(variable, "").partition(":")[0] not in ("", "sqlite") and not find_spec(module):
            raise Refusal(f"{variable} needs Leafscout's `{extra}` extra: pip install '.[{extra}]'")
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    try:
        django.setup()
    except (ImproperlyConfigured, ValueError) as error:
        raise Refusal(f"A setting is wrong: {error}") from None


def open_installation() -> None:
    """For commands that work on what `serve` has set up."""
    start_django()
    from leafscout.schema import pending_migrations
    from webapp.operations.storage_pairing import claim_storage

    if pending_migrations():
        raise Refusal("The database is not set up for this version. Run `leafscout serve` first.")
    claim_storage()


def migrate_database(*, save_first: bool = True) -> None:
    start_django()
    from leafscout.schema import migrate

    migrate(save_first=save_first)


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


def is_serving() -> bool:
    try:
        with exclusive_home():
            return False
    except Refusal:
        return True
