"""The folder in which a run keeps its checkpoints, so that it can resume after a crash."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from webapp.jobs.models import Job, State
from webapp.training.models import Run


def workspace_of(run: Run) -> Path:
    return settings.SCRATCH / "runs" / str(run.workspace)


@contextmanager
def working(run: Run, job: Job) -> Iterator[Path]:
    """The folder outlives the block only where the run will go on: after a shutdown, or in another worker."""
    folder = workspace_of(run)
    folder.mkdir(parents=True, exist_ok=True)
    remove_abandoned(folder.parent)
    try:
        yield folder
    except Exception:
        if job.held().exists():
            shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned(root: Path) -> None:
    # Listed before the query, so that the folder of a run that starts in between is not among them.
    folders = list(root.glob("*"))
    going_on = Run.objects.filter(job__state__in=[State.QUEUED, State.RUNNING])
    needed = {workspace_of(run) for run in going_on.only("workspace")}
    for folder in set(folders) - needed:
        shutil.rmtree(folder, ignore_errors=True)
