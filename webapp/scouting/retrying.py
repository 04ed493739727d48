"""Diagnoses that failed for a fault of the machine, such as missing weights, and go on once it ends."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Case, Count, Min, Q, QuerySet, When

from webapp.jobs.claims import MAX_ATTEMPTS
from webapp.jobs.clock_skew import recent
from webapp.jobs.models import Job, Queue, State
from webapp.jobs.sending import requeue, wake
from webapp.photos.models import stored_sample
from webapp.scouting.models import Observation
from webapp.training.models import LiveModel

PHOTO_AT_FAULT = "photo_at_fault"
MOST_PROBES = 5
AFTER_DEATHS = timedelta(hours=6)
"""A job that killed its worker may do so again, so it rests for long."""


def _held_up() -> QuerySet[Observation]:
    """Those whose latest try failed for any cause but the photo itself, also while they are tried again."""
    jobs = Job.objects.filter(state__in=[State.FAILED, State.QUEUED, State.RUNNING], queue=Queue.DIAGNOSE)
    failed = jobs.exclude(error="").exclude(result__has_key=PHOTO_AT_FAULT)
    return Observation.objects.filter(job__in=failed, subject__in=LiveModel.objects.values("subject"))


def causes() -> list[tuple[str, int]]:
    """Each cause, with the number of unreviewed observations that wait because of it, the largest first."""
    counts = _held_up().filter(outcome="").values_list("job__error").annotate(count=Count("pk"))
    return list(counts.order_by("-count", "job__error"))


def fail_on_photo(job: Job, digests: Sequence[str], cause: str) -> None:
    """A file that is missing, unreadable or changed is the storage's fault, and may come back."""
    if all(map(_is_intact, digests)):
        job.held().update(result={PHOTO_AT_FAULT: True})
    job.fail(cause)


def _is_intact(digest: str) -> bool:
    try:
        with stored_sample(digest).open() as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == digest  # type: ignore[call-overload]
    except OSError:
        return False


def probe_failures() -> None:
    """Try one observation again for each subject and cause. Trying thousands would hold up the queue."""
    if _held_up().exclude(job__state=State.FAILED).exists():
        return  # The last probes have not ended.
    rested = Q(job__attempts__lt=MAX_ATTEMPTS) | ~recent("job__finished_at", AFTER_DEATHS)
    due = _held_up().filter(rested, job__state=State.FAILED)
    groups = due.values("subject", "job__error").annotate(tried_at=Min("job__finished_at"))
    for group in groups.order_by("tried_at")[:MOST_PROBES]:
        alike = due.filter(subject=group["subject"], job__error=group["job__error"])
        _probe(Job.objects.filter(pk=alike.order_by("job__finished_at").values("job")[:1]))


def _probe(job: QuerySet[Job]) -> None:
    """The error stays, which marks the job as a probe. One that killed its worker gets a single try."""
    attempts = Case(When(attempts__gte=MAX_ATTEMPTS, then=MAX_ATTEMPTS - 1), default=0)
    if job.filter(state=State.FAILED).update(state=State.QUEUED, attempts=attempts, finished_at=None):
        transaction.on_commit(lambda: wake(Queue.DIAGNOSE))


def release_alike(probe: Job, subject_id: int) -> None:
    """After a probe has succeeded, queue the others that failed as it had."""
    alike = _held_up().filter(subject=subject_id, job__error=probe.error)
    requeue(Job.objects.filter(pk__in=alike.values("job"), state=State.FAILED), Queue.DIAGNOSE)
    Job.objects.filter(pk=probe.pk).update(error="")
