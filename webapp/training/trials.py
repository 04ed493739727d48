"""What follows from comparing a candidate with the live model."""

from django.db import transaction
from django.utils.translation import gettext as _

from mlcore.comparison import Comparison
from webapp.accounts.models import Role, User
from webapp.jobs.models import Job, Queue
from webapp.jobs.sending import enqueue
from webapp.notices.sending import notify
from webapp.training.models import Promotion, TrainedModel, Trial, live_model
from webapp.training.promotions import lock, promote


def tell_admins(text: str, url: str) -> None:
    notify(User.objects.filter(role=Role.ADMIN, is_active=True), text, url)


@transaction.atomic
def record_trial(*, candidate: TrainedModel, live: TrainedModel, comparison: Comparison) -> None:
    still_there = TrainedModel.objects.filter(pk=live.pk).first()
    fields = {"live": still_there, "live_number": live.number, "outcome": comparison.model_dump(mode="json")}
    Trial.objects.update_or_create(candidate=candidate, defaults=fields)


@transaction.atomic
def decide(*, candidate: TrainedModel, rival: TrainedModel | None, comparison: Comparison | None) -> None:
    """Apply the promotion rule, given the candidate's comparison with the model that was live."""
    subject = candidate.subject
    lock(subject)
    live = live_model(subject)
    names = {"model": candidate, "subject": subject}
    if live is None:
        promote(model=candidate, user=None, cause=Promotion.Cause.FIRST)
    elif live == candidate:
        return
    elif live != rival or comparison is None:
        request_trial(model=candidate, user=None, promote=True)
        return
    elif comparison.reasons:
        subject.models.filter(waiting=True, card__method=candidate.card["method"]).update(waiting=False)
        subject.models.filter(pk=candidate.pk).update(waiting=True)
        text = _("Model %(model)s of %(subject)s is waiting for your decision.") % names
        tell_admins(f"{text} {comparison.reasons[0]}", candidate.get_absolute_url())
        return
    else:
        promote(model=candidate, user=None, cause=Promotion.Cause.PASSED)
    tell_admins(_("Model %(model)s of %(subject)s is live.") % names, candidate.get_absolute_url())


@transaction.atomic
def request_trial(*, model: TrainedModel, user: User | None, promote: bool = False) -> Job:
    """Compare a model with whichever is live when the job runs."""
    return model.jobs("compare").active().filter(payload__promote=promote).first() or enqueue(
        "compare",
        {"model": model.pk, "promote": promote},
        queue=Queue.GENERAL,
        title=_("Comparing model %(model)s of %(subject)s") % {"model": model, "subject": model.subject},
        url=model.get_absolute_url(),
        user=user,
    )
