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
    """Write all records, photos and models to FILE. The server may be running.

    If stored files are missing or damaged, it saves the rest and exits with 1.
    """
    start_django()
    from django.conf import settings
    from django.db import Error
    from django.template.defaultfilters import filesizeformat

    from leafscout.schema import has_records, pending_migrations
    from webapp.operations.backups.saving import record_backup, save_backup

    if not has_records():
        raise Refusal(f"There is nothing to back up: {settings.HOME} has no database. Check LEAFSCOUT_HOME.")
    is_current = not pending_migrations()
    with progress_bars() as progress:
        written = save_backup(file, progress)
    click.echo(f"Wrote {written.path} ({filesizeformat(written.byte_count)}).")
    try:
        if is_current:
            record_backup(written, None)
    except Error as error:  # A full disk is a good reason to take a backup.
        click.echo(f"The backup is written, but the status page will not list it: {error}", err=True)
    if not written.is_complete:
        raise Refusal(written.shortfall)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Fill an empty home from the backup FILE."""
    with exclusive_home():
        start_django()
        from webapp.operations.backups import restoring

        with progress_bars() as progress:
            missing = restoring.restore(file, progress)
        migrate_database(save_first=False)
    if missing:
        lost = f"Files that were missing or damaged when it was made: {len(missing)}, such as {missing[0]}"
        click.echo(f"The backup is incomplete. {lost}", err=True)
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
@click.option("--delete", is_flag=True, help="Delete them for good, after asking.")
def strays(delete: bool) -> None:
    """List the stored files that no record names.

    A crash may have left them, or they may belong to a database that was set aside.
    """
    open_installation()
    from webapp.accounts.models import audit
    from webapp.operations.strays import delete_strays, find_strays

    names = find_strays()
    for name in names:
        click.echo(name)
    click.echo(f"Files over a day old that no record names: {len(names)}.", err=True)
    if delete and names:
        if not click.confirm("A database that you set aside may need them. Delete them for good?", err=True):
            raise Refusal("Nothing was deleted.")
        delete_strays(names)
        audit(None, "delete strays", f"{len(names)} files")
        click.echo("Deleted.", err=True)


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


COMMANDS = [token, doctor, backup, restore, migrate, move, strays, manage]
