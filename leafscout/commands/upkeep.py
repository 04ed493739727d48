"""Commands that look after an installation."""

from pathlib import Path

import click

from leafscout.commands.options import FILE, json_option
from leafscout.installation import exclusive_home, migrate_database, open_installation, start_django
from leafscout.terminal import progress_bars
from mlcore.errors import Refusal


@click.command()
@click.argument("file", type=FILE)
def backup(file: Path) -> None:
    """Write all records, photos and models to FILE. The server may be running."""
    start_django()
    from django.conf import settings
    from django.db import Error
    from django.template.defaultfilters import filesizeformat

    from leafscout.schema import has_records, pending_migrations
    from webapp.accounts.models import audit
    from webapp.operations.backups.saving import save_backup

    if not has_records():
        raise Refusal(f"There is nothing to back up: {settings.HOME} has no database. Check LEAFSCOUT_HOME.")
    is_current = not pending_migrations()
    with progress_bars() as progress:
        written = save_backup(file, progress)
    click.echo(f"Wrote {file} ({filesizeformat(written.byte_count)}).")
    try:
        if is_current:
            written.save()
            audit(None, "backup", written)
    except Error as error:  # A full disk is a good reason to take a backup.
        click.echo(f"The backup is whole, but the status page will not list it: {error}", err=True)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Fill an empty home from the backup FILE."""
    with exclusive_home():
        start_django()
        from webapp.operations.backups import restoring

        with progress_bars() as progress:
            restoring.restore(file, progress)
        migrate_database(save_first=False)
    click.echo("Restored. Start it with `leafscout serve`.")


@click.command()
def move() -> None:
    """Move this home's data to PostgreSQL and S3.

    Stop the server, set DATABASE_URL and, for the files to move too, LEAFSCOUT_S3_BUCKET.
    """
    with exclusive_home():
        start_django()
        from django.conf import settings

        from webapp.operations.backups import restoring

        with progress_bars() as progress:
            retired = restoring.move(progress)
        migrate_database(save_first=False)
    spare = f"{retired} and {settings.MEDIA_ROOT}" if settings.S3_BUCKET else retired
    click.echo(f"Moved. Keep these settings from now on. Once all is well you can remove {spare}.")


@click.command()
def migrate() -> None:
    """Set up or upgrade the database.

    It is saved first. `serve` and `web` do this too.
    """
    migrate_database()
    click.echo("The database is up to date.")


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check this machine and the installation. Exits with 1 if something stops it from working."""
    start_django()
    from leafscout.doctor import examine, show

    report = examine()
    show(report, as_json)
    if report["problems"]:
        raise Refusal(report["problems"][0])


@click.command()
@click.argument("user")
def token(user: str) -> None:
    """Print a new API token for USER."""
    open_installation()
    from webapp.accounts.people import find_user, issue_token

    owner = find_user(user)
    if owner is None or not owner.is_active:
        raise Refusal(f"There is no active user named {user!r}.")
    click.echo(issue_token(user=owner, name="Command line"))


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": []})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run a Django management command."""
    start_django()
    from django.core.management import execute_from_command_line

    execute_from_command_line(["leafscout manage", *arguments])


COMMANDS = [token, doctor, backup, restore, migrate, move, manage]
