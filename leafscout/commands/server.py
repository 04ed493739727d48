"""Commands that run the server or its parts."""

import os
import socket

import click

from leafscout.commands.options import host_option, port_option
from leafscout.installation import migrate_database, open_installation, start_django
from mlcore.errors import Refusal


@click.command()
@host_option
@port_option
def serve(host: str, port: int) -> None:
    """Run the web app with its broker, workers and scheduler."""
    from leafscout import serving

    serving.serve(host, port, migrate_database)


@click.command()
@host_option
@port_option
def web(host: str, port: int) -> None:
    """Run the web server alone, with workers and the scheduler elsewhere."""
    from leafscout import serving

    serving.serve_web(host, port)


@click.command()
@click.option(
    "--queue", type=click.Choice(["diagnose", "general", "train"]), required=True, help="Whose jobs it takes."
)
@click.option("--name", help="Unique among the workers. By default, from the host and process.")
@click.option("--each-gpu", is_flag=True, help="Run one worker on each of this machine's cards.")
def worker(queue: str, name: str | None, each_gpu: bool) -> None:
    """Run one worker, for a server on this or another machine."""
    open_installation()
    from leafscout.serving import card_workers
    from leafscout.supervisor import supervise
    from worker.process import work

    if not each_gpu:
        work(queue, name or f"{queue}@{socket.gethostname()}-{os.getpid()}")
    elif children := card_workers(queue):
        supervise(children)
    else:
        raise Refusal("No GPU was found by nvidia-smi or in CUDA_VISIBLE_DEVICES.")


@click.command()
def scheduler() -> None:
    """Run the scheduler alone."""
    open_installation()
    from worker.scheduler import schedule

    schedule()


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


COMMANDS = [serve, web, worker, scheduler, token, manage]
