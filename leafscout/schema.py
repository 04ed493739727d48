"""Bringing the database up to this version."""

from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from mlcore.errors import Refusal


def pending_migrations() -> bool:
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise Refusal(f"The database cannot be opened: {error}") from None
    loader = executor.loader
    unknown = [key for key in loader.applied_migrations if key not in loader.disk_migrations]
    if unknown:
        raise Refusal(
            f"The database comes from a newer Leafscout (it has {'.'.join(unknown[0])}). Upgrade first."
        )
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


def migrate() -> None:
    if pending_migrations():
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
