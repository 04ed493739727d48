"""Keeping reviews true when two labels turn out to be one."""

from django.db.models import Q

from webapp.reviewing.decisions import apply, lock
from webapp.reviewing.models import Review, standing_review
from webapp.reviewing.outcomes import verdict
from webapp.scouting.models import Outcome
from webapp.subjects.models import Label


def settle_reviews(label: Label) -> None:
    """Call it once another label has been merged into this one.

    Several diseases may have become one, which trains, a correction may now agree with the model, and a
    rated disease may have become healthy.
    """
    doubtful = Q(outcome=Outcome.SEVERAL) | Q(outcome=Outcome.CORRECTED, diagnosis__label=label)
    if label.healthy:
        doubtful |= Q(observation__severity__gt=0)
    reviews = label.reviews.filter(doubtful)
    for review in reviews.order_by("observation").prefetch_related("labels"):
        _settle(review)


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
    if standing_review(case) == review:
        apply(case, review)
