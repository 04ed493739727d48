"""Keeping reviews true when two labels turn out to be one."""

from django.db.models import F, Q

from webapp.reviewing.decisions import apply, lock
from webapp.reviewing.models import Review
from webapp.reviewing.outcomes import verdict
from webapp.scouting.models import Observation, Outcome, Urgency
from webapp.subjects.models import Label


def settle_reviews(instance: Label, **signal: object) -> None:
    """After a label is deleted, which is how a merge ends.

    Several diseases may have become one, which trains, a correction may now agree with the model, and a
    rated disease may have become healthy.
    """
    doubtful = Q(outcome=Outcome.SEVERAL) | Q(outcome=Outcome.CORRECTED, labels=F("diagnosis__label"))
    doubtful |= Q(labels__healthy=True, observation__severity__gt=0)
    reviews = Review.objects.filter(doubtful, observation__subject=instance.subject_id).distinct()
    for review in reviews.order_by("observation").prefetch_related("labels"):
        _settle(review)


def raise_notifiable(instance: Label, **signal: object) -> None:
    """After a label is deleted: its waiting cases may now have a notifiable one, and so go first."""
    waiting = Observation.objects.filter(subject=instance.subject_id, outcome="")
    waiting.filter(diagnosis__label__notifiable=True).update(urgency=Urgency.NOTIFIABLE)


def _settle(review: Review) -> None:
    labels = list(review.labels.all())
    # Of two diseases, one may have been merged into "healthy".
    labels = [label for label in labels if not label.healthy] or labels[:1]
    if len(labels) == review.labels.count() > 1:
        return
    review.labels.set(labels)
    review.outcome = verdict(labels, review.diagnosis)
    review.save(update_fields=["outcome"])
    case = lock(review.observation_id)
    if case.review == review:
        apply(case, review)
