"""A worker process: one queue, one job at a time."""

import logging
import os
import signal
import sys
import threading

from django.db import close_old_connections
from django.utils import timezone

from webapp.celery import DRAIN, app
from webapp.jobs.claims import hand_back, recover_abandoned
from webapp.jobs.models import HEARTBEAT, Job, Queue, State, Worker
from worker.registry import WARM_UPS, load_tasks
from worker.running import drain

log = logging.getLogger(__name__)

# On a shared machine a diagnosis takes the processor from everything else.
NICENESS: dict[str, int] = {Queue.DIAGNOSE: 0, Queue.GENERAL: 10, Queue.TRAIN: 19}


def work(queue: str, name: str) -> None:
    """Serve the queue until SIGTERM or SIGINT, which hand the running job back at once."""
    os.nice(NICENESS[queue])
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    load_tasks()
    recover_abandoned(restarted_worker=name)
    warm_up(queue)

    @app.task(name=DRAIN)
    def look_at(queue: str) -> None:
        close_old_connections()
        drain(queue, name)

    stopping = threading.Event()
    heart = threading.Thread(target=beat, args=[queue, name, stopping], daemon=True)
    heart.start()
    try:
        look_at(queue)
        # Celery's own command would trap SIGTERM and wait for the job, which may take hours.
        app.WorkController(
            hostname=name,
            queues=[queue],
            pool_cls="solo",
            concurrency=1,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        ).start()
    finally:
        stopping.set()
        heart.join()
        hand_back(name)
        Worker.objects.filter(name=name).delete()


def stop(number: int, frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)
    sys.exit()


def warm_up(queue: str) -> None:
    for warmed, chore in WARM_UPS:
        if warmed == queue:
            try:
                chore()
            except Exception as error:
                log.warning("The %s worker starts cold: %s", queue, error)


def beat(queue: str, name: str, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            close_old_connections()
            now = timezone.now()
            Worker.objects.update_or_create(name=name, defaults={"queue": queue, "seen_at": now, **device()})
            Job.objects.filter(worker=name, state=State.RUNNING).update(heartbeat_at=now)
        except Exception as error:
            log.warning("A heartbeat did not reach the database: %s", error)
        stopping.wait(HEARTBEAT.total_seconds())


def device() -> dict[str, str]:
    """Known once a job has imported torch; an idle worker does not pay for it."""
    describe = getattr(sys.modules.get("mlcore.devices"), "description", None)
    return {"device": describe()} if describe else {}
