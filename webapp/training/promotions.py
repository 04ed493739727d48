"""Adding a model to a subject, and changing which model is live."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Max, ProtectedError, RestrictedError
from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from webapp.accounts.models import User, audit
from webapp.subjects.models import Subject
from webapp.training.models import LiveModel, Promotion, TrainedModel, live_model


@transaction.atomic
def add_model(*, subject: Subject, **fields: Any) -> TrainedModel:
    """Its files must be in storage already."""
    subject.lock()
    if not Subject.objects.filter(pk=subject.pk).exists():
        raise Refusal(_("The subject has been deleted."))
    numbers: Iterable[int | None] = (
        rows.aggregate(last=Max("number"))["last"] for rows in (subject.trained_models, subject.promotions)
    )
    return subject.trained_models.create(number=max(number or 0 for number in numbers) + 1, **fields)


@transaction.atomic
def promote(
    *, model: TrainedModel, user: User | None, cause: Promotion.Cause = Promotion.Cause.CHOSEN
) -> None:
    """Only a pointer changes, so a diagnosis under way ends with the model that it began with."""
    subject = model.subject
    subject.lock()
    if (replaced := live_model(subject)) == model:
        return
    LiveModel.objects.update_or_create(subject=subject, defaults={"model": model})
    subject.trained_models.filter(waiting=True).update(waiting=False)
    subject.promotions.create(model=model, number=model.number, replaced=replaced, cause=cause, user=user)
    action = "rolled back model" if cause == Promotion.Cause.ROLLBACK else "promoted model"
    audit(user, action, f"{subject}: {model} ({cause})")


@transaction.atomic
def decline(*, model: TrainedModel, user: User) -> None:
    """Decide against a model that waits. It stays, and can still be promoted."""
    if TrainedModel.objects.filter(pk=model.pk, waiting=True).update(waiting=False):
        audit(user, "declined model", f"{model.subject}: {model}")


def predecessor(model: TrainedModel) -> TrainedModel | None:
    """The model that this one replaced. Rollbacks do not count, so a second one goes further back."""
    promotion = model.promotions.exclude(cause=Promotion.Cause.ROLLBACK).first()
    return promotion.replaced if promotion else None


@transaction.atomic
def roll_back(*, model: TrainedModel, user: User) -> TrainedModel:
    """Withdraw the live model. Naming it keeps a repeated request from going back two steps."""
    model.subject.lock()
    if not model.is_live:
        raise Refusal(_("Model %s is not live, so there is nothing to roll back.") % model)
    if (earlier := predecessor(model)) is None:
        raise Refusal(_("There is no earlier model to go back to."))
    promote(model=earlier, user=user, cause=Promotion.Cause.ROLLBACK)
    return earlier


@transaction.atomic
def delete_model(*, model: TrainedModel, user: User) -> None:
    model.subject.lock()
    if model.is_live:
        raise Refusal(_("Model %s is live. Make another model live first.") % model)
    audit(user, "deleted model", f"{model.subject}: {model}")
    try:
        model.delete()
    except (ProtectedError, RestrictedError):
        raise Refusal(_("Model %s is kept, because diagnoses name it.") % model) from None
