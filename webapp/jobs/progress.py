"""A running job's progress, written to its row."""

import time

from django.utils import timezone

from mlcore.progress import Progress
from webapp.jobs.models import Interrupted, Job

WRITE_EVERY = 0.5
MAX_POINTS = 2000


class JobProgress(Progress):
    """Raises Interrupted once the job is cancelled or no longer this worker's."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.written_at = 0.0

    def stage(self, name: str, total: int) -> None:
        self.job.done = 0
        self.write(stage=name[:200], total=total, stage_started_at=timezone.now())

    def advance(self, steps: int = 1) -> None:
        self.job.done += steps
        if time.monotonic() - self.written_at > WRITE_EVERY:
            self.write()

    def notice(self, text: str) -> None:
        if text not in self.job.notices:
            self.job.notices.append(text)
            self.write(notices=self.job.notices)

    def record(self, step: int, **values: float) -> None:
        # A resumed run repeats the steps since its checkpoint.
        points = [p for p in self.job.curves if p["step"] < step or values.keys().isdisjoint(p)]
        if len(points) >= MAX_POINTS:
            points = [p for index, p in enumerate(points) if index % 2 or "validation_loss" in p]
        self.job.curves = [*points, {"step": step, **values}]
        self.write(curves=self.job.curves)

    def write(self, **fields: object) -> None:
        self.written_at = time.monotonic()
        if not self.job.held().filter(cancel_requested=False).update(done=self.job.done, **fields):
            raise Interrupted
