"""Handing each job to one worker at a time, and taking it back from a dead one."""

import uuid
from collections.abc import Mapping

from django.db.models import F, Q
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from webapp.jobs.clock_skew import recent
from webapp.jobs.models import SILENCE, Job, State

MAX_ATTEMPTS = 3


def claim_next(queue: str, worker: str, batch_sizes: Mapping[str, int]) -> list[Job]:
    """The queue's most urgent job, with others of its kind if that kind runs in batches.

    A job that has been tried before runs alone, so one that kills its worker takes no others with it.
    """
    waiting = Job.objects.filter(queue=queue, state=State.QUEUED).order_by("-priority", "pk")
    while first := waiting.first():
        ids = [first.pk]
        if not first.attempts and (size := batch_sizes.get(first.kind, 1)) > 1:
            alike = waiting.filter(kind=first.kind, priority=first.priority, attempts=0)
            ids = list(alike.values_list("pk", flat=True)[:size])
        claim, now = uuid.uuid4(), timezone.now()
        if Job.objects.filter(pk__in=ids, state=State.QUEUED).update(
            state=State.RUNNING,
            claim=claim,
            worker=worker,
            attempts=F("attempts") + 1,
            started_at=now,
            heartbeat_at=now,
        ):
            return list(Job.objects.filter(pk__in=ids, claim=claim).order_by("pk"))
    return []


def recover_abandoned(restarted_worker: str | None = None) -> None:
    """Requeue jobs whose heartbeat stopped, and those that a worker held before it restarted."""
    now = timezone.now()
    dead = ~recent("heartbeat_at", SILENCE) | Q(worker=restarted_worker)
    abandoned = Job.objects.filter(dead, state=State.RUNNING)
    if not abandoned.exists():
        return
    abandoned.filter(cancel_requested=True).update(state=State.CANCELLED, finished_at=now)
    hopeless = abandoned.filter(attempts__gte=MAX_ATTEMPTS)
    for language in set(hopeless.values_list("language", flat=True)):
        with translation.override(language):
            cause = _("The worker died {limit} times during this job. It may have run out of memory.")
        hopeless.filter(language=language).update(
            state=State.FAILED, finished_at=now, error=cause.format(limit=MAX_ATTEMPTS)
        )
    abandoned.update(state=State.QUEUED, claim=None)


def hand_back(worker: str) -> None:
    """Requeue the jobs of a worker that is told to stop. That does not count as an attempt."""
    held = Job.objects.filter(worker=worker, state=State.RUNNING, cancel_requested=False)
    held.update(state=State.QUEUED, claim=None, attempts=F("attempts") - 1)
