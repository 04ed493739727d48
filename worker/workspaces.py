"""The folder in which a run keeps its checkpoints, so that it can resume after a crash."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from webapp.jobs.kinds import JobKind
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
    """Those of runs that are over. A folder that no record names may be of a database that was set aside."""
    folders = {folder.name: folder for folder in root.glob("*")}
    ended = Job.objects.filter(kind=JobKind.TRAIN).exclude(state__in=[State.QUEUED, State.RUNNING])
    of_runs = Run.objects.filter(job__in=ended).values_list("workspace", flat=True)
    # A job outlasts its run, which goes with its subject or study.
    of_jobs = ended.values_list("payload__workspace", flat=True)
    for name in folders.keys() & map(str, [*of_runs, *of_jobs]):
        shutil.rmtree(folders[name], ignore_errors=True)
