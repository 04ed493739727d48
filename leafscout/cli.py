"""The `leafscout` command. Each subcommand imports what it needs when it runs, so help is instant."""

import sys

import click

from leafscout.commands import datasets, demo, importing, models, server, upkeep
from leafscout.printing import printable
from mlcore.errors import Refusal
from webapp.logs import without_secrets


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="leafscout")
def cli() -> None:
    """Identify plants and their diseases from photos."""


for module in (server, demo, upkeep, datasets, importing, models):
    for command in module.COMMANDS:
        cli.add_command(command)


def main() -> None:
    try:
        sys.exit(cli(prog_name="leafscout", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        refuse(error.format_message(), error.exit_code)
    except (Refusal, OSError) as error:
        refuse(str(error), 1)
    except click.Abort:
        sys.exit(130)
    except Exception as error:
        from django.db import DatabaseError

        from webapp.outages import StorageDown

        if not isinstance(error, DatabaseError | StorageDown):
            raise
        part = "database" if isinstance(error, DatabaseError) else "file storage"
        refuse(f"The {part} cannot be used: {error}", 1)


def refuse(cause: str, status: int) -> None:
    click.echo(f"leafscout: {without_secrets(printable(cause))}", err=True)
    sys.exit(status)
