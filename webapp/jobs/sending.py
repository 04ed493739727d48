"""Putting work in a queue."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from django.db import transaction
from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from webapp.accounts.models import User
from webapp.jobs.celery_app import DRAIN, app
from webapp.jobs.models import Job, JobQuerySet, Queue, State
from webapp.jobs.payloads import Payload

log = logging.getLogger(__name__)

# Messages go out on a thread of their own, so a broker that is down cannot stall a request.
sender = ThreadPoolExecutor(1, "broker")
unsent = {queue: threading.Lock() for queue in Queue.values}


def enqueue(
    payload: Payload,
    *,
    queue: Queue = Queue.GENERAL,
    priority: int = 0,
    title: str = "",
    url: str = "",
    confirm_url: str = "",
    cancellable: bool = True,
    user: User | None = None,
) -> Job:
    """Create a job. Call it in the transaction that creates the work: workers hear of it on commit."""
    job = Job.objects.create(
        kind=payload.kind,
        payload=payload.model_dump(mode="json"),
        queue=queue,
        priority=priority,
        title=title[:300],
        url=url,
        confirm_url=confirm_url,
        cancellable=cancellable,
        created_by=user,
    )
    transaction.on_commit(lambda: wake(queue))
    return job


def cancel(job: Job) -> None:
    """At a person's request, who must hear if it is too late."""
    job.cancel()
    if Job.objects.active().filter(pk=job.pk, cancellable=False).exists():
        raise Refusal(_("This job has begun, and can no longer be cancelled."))


def retry(job: Job) -> None:
    if job.confirm_url:
        raise Refusal(_("This job must be confirmed again. Ask for it as you did the first time."))
    requeue(Job.objects.filter(pk=job.pk, state__in=[State.FAILED, State.CANCELLED]), job.queue)


def requeue(stopped: JobQuerySet, queue: str) -> None:
    if stopped.update(
        state=State.QUEUED, attempts=0, cancel_requested=False, error="", result={}, finished_at=None
    ):
        transaction.on_commit(lambda: wake(queue))


def wait_for(job: Job, seconds: float) -> bool:
    """Whether the job ended in time; `job` then holds its final state."""
    deadline = time.monotonic() + seconds
    while Job.objects.active().filter(pk=job.pk).exists():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    job.refresh_from_db()
    return True


def wake(queue: str) -> None:
    """Tell a worker to look at the queue. One unsent message is enough, however many jobs wait."""
    if unsent[queue].acquire(blocking=False):
        sender.submit(_publish, queue)


def _publish(queue: str) -> None:
    unsent[queue].release()
    try:
        with app.producer_or_acquire() as producer:
            producer.connection.ensure_connection(max_retries=0)
            app.send_task(DRAIN, args=[str(queue)], queue=str(queue), producer=producer)
    except Exception as error:
        log.warning("The broker is not answering, so workers find their jobs a second late: %s", error)
