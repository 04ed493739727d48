"""How long a run would take. Only a worker knows its hardware, so the answer is a short job."""

from dataclasses import asdict, replace
from datetime import timedelta

from django.db import transaction

from mlcore.catalogue import find_method
from mlcore.training.recipe import Recipe
from webapp.accounts.models import User
from webapp.datasets.versions import label_counts
from webapp.jobs import payloads
from webapp.jobs.clock_skew import recent
from webapp.jobs.kinds import JobKind
from webapp.jobs.models import Job, Queue, State
from webapp.jobs.sending import enqueue
from webapp.subjects.models import Subject
from webapp.training.recipes import complete

FRESH = timedelta(hours=12)


@transaction.atomic
def request_estimate(*, subject: Subject, recipe: Recipe, user: User) -> Job:
    """A job whose result holds `seconds` and `device`; a recent one where it asked the same."""
    counts = label_counts(subject)
    payload = payloads.Estimate(
        recipe=asdict(replace(complete(subject, recipe), seed=0, angles={})),
        # To two figures, so that a few new photos do not call for a new measurement.
        photos=int(float(f"{sum(counts.values()):.2g}")),
        labels=len(counts),
    )
    # The training worker may be taken for hours; then the other answers, and the result names its device.
    free = not Job.objects.active().filter(queue=Queue.TRAIN, kind=JobKind.TRAIN).exists()
    queue = Queue.TRAIN if find_method(recipe.method).whole_network and free else Queue.GENERAL
    estimates = Job.objects.filter(kind=JobKind.ESTIMATE)
    estimates.exclude(recent("created_at", FRESH)).exclude(state=State.RUNNING).delete()
    for job in estimates.exclude(state__in=[State.FAILED, State.CANCELLED]).filter(queue=queue):
        if job.payload == payload.model_dump():
            return job
    for outdated in estimates.filter(state=State.QUEUED, created_by=user):
        outdated.cancel()
    return enqueue(payload, queue=queue, priority=1, user=user)
