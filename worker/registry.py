"""What to run for each kind of job, and what to run on a timer. Modules in `worker.tasks` register here."""

import importlib
import pkgutil
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from mlcore.progress import Progress
from webapp.jobs.kinds import JobKind
from webapp.jobs.models import Job
from webapp.jobs.payloads import Payload
from webapp.jobs.progress import JobProgress

P = TypeVar("P", bound=Payload)
Handler = Callable[[Job, P, Progress], None]
BatchHandler = Callable[[list[Job]], None]
Chore = Callable[[], None]

HANDLERS: dict[str, BatchHandler] = {}
BATCH_SIZES: dict[str, int] = {}
CHORES: dict[Chore, timedelta] = {}
WARM_UPS: list[tuple[str, Chore]] = []


def handles(payload: type[P]) -> Callable[[Handler[P]], Handler[P]]:
    """The handler does the work, then stores its results inside `with job.finishing()`.

    It may run again after a crash. A Refusal fails the job with that message.
    """

    def register(handler: Handler[P]) -> Handler[P]:
        HANDLERS[payload.kind] = lambda jobs: handler(
            jobs[0], payload(**jobs[0].payload), JobProgress(jobs[0])
        )
        return handler

    return register


def handles_batch(kind: JobKind, size: int) -> Callable[[BatchHandler], BatchHandler]:
    """The handler gets up to `size` jobs and finishes or fails each. If it raises, the rest run singly."""

    def register(handler: BatchHandler) -> BatchHandler:
        HANDLERS[kind], BATCH_SIZES[kind] = handler, size
        return handler

    return register


def every(**period: float) -> Callable[[Chore], Chore]:
    """The scheduler calls the chore on start and then at this period.

    A chore is quick, leaves slow work to a job, and is safe to repeat or to run on two hosts at once.
    """

    def register(chore: Chore) -> Chore:
        CHORES[chore] = timedelta(**period)
        return chore

    return register


def warms(queue: str) -> Callable[[Chore], Chore]:
    """A worker of the queue calls it once before its first job."""

    def register(chore: Chore) -> Chore:
        WARM_UPS.append((queue, chore))
        return chore

    return register


def load_tasks() -> None:
    """Task modules import torch inside their functions, so the scheduler and idle workers stay small."""
    package = importlib.import_module("worker.tasks")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"worker.tasks.{module.name}")
