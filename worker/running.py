"""Running a queue's jobs until none is left."""

import logging

from django.utils import timezone

from mlcore.errors import Refusal
from webapp.jobs.claims import claim_next
from webapp.jobs.models import Interrupted, Job, State
from worker.registry import BATCH_SIZES, HANDLERS

log = logging.getLogger(__name__)


def drain(queue: str, worker: str) -> int:
    """Returns how many jobs it took."""
    taken = 0
    while jobs := claim_next(queue, worker, BATCH_SIZES):
        run(jobs)
        taken += len(jobs)
    return taken


def run(jobs: list[Job]) -> None:
    try:
        HANDLERS[jobs[0].kind](jobs)
        for job in jobs:
            if job.state == State.RUNNING and job.held().exists():
                with job.finishing():
                    pass
    except Exception as error:
        if not isinstance(error, Refusal | Interrupted):
            log.exception("Job %s (%s) failed", jobs[0].pk, jobs[0].kind)
        for job in jobs:
            settle(job, error, alone=len(jobs) == 1)


def settle(job: Job, error: Exception, *, alone: bool) -> None:
    job.held().filter(cancel_requested=True).update(state=State.CANCELLED, finished_at=timezone.now())
    if not alone:
        job.held().update(state=State.QUEUED, claim=None)
    elif isinstance(error, Refusal | OSError):
        job.fail(str(error))
    else:
        job.fail(f"An unexpected fault stopped the job ({type(error).__name__}). The server's log has more.")
