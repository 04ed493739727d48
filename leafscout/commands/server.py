"""Commands that run the server or its parts."""

import os
import socket

import click

from leafscout.commands.options import host_option, port_option
from leafscout.installation import migrate_database, open_installation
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
    from leafscout.serving import gpu_workers
    from leafscout.supervisor import supervise
    from worker.process import work

    if not each_gpu:
        work(queue, name or f"{queue}@{socket.gethostname()}-{os.getpid()}")
    elif children := gpu_workers(queue):
        supervise(children)
    else:
        raise Refusal("No GPU was found by nvidia-smi or in CUDA_VISIBLE_DEVICES.")


@click.command()
def scheduler() -> None:
    """Run the scheduler alone."""
    open_installation()
    from worker.scheduler import schedule

    schedule()


COMMANDS = [serve, web, worker, scheduler]
