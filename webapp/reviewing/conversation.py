"""Comments on a case, and the notices that they and decisions send."""

from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from mlcore.errors import Refusal
from webapp.accounts.models import Role, User
from webapp.notices.audience import people_with_access
from webapp.notices.sending import Wording, notify
from webapp.reviewing.models import Review
from webapp.scouting.models import Event, Observation, Outcome

MAX_COMMENT_LENGTH = 4000
MAX_COMMENTS = 500


@transaction.atomic
def comment(*, observation: Observation, author: User, text: str) -> Event:
    """Tell everyone in the conversation; until a reviewer has joined it, the farm's reviewers."""
    event = add_comment(observation, author, text)
    others = people_with_access(observation.farm).exclude(pk=author.pk)
    spoken = observation.events.exclude(actor=None).values("actor")
    readers = list(others.filter(Q(pk=observation.scout_id) | Q(pk__in=spoken)))
    if not any(person.can_review for person in (author, *readers)):
        readers += others.filter(role=Role.AGRONOMIST) or others.filter(role=Role.ADMIN)
    names = {"author": author, "case": describe(observation), "text": event.text}
    tell(readers, observation, lambda: _("%(author)s commented on %(case)s: %(text)s") % names)
    return event


def add_comment(observation: Observation, author: User, text: str) -> Event:
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    if not text:
        raise Refusal(_("Write a comment first."))
    if len(text) > MAX_COMMENT_LENGTH:
        raise Refusal(_("A comment may have up to %d characters.") % MAX_COMMENT_LENGTH)
    if observation.events.filter(action="comment").count() >= MAX_COMMENTS:
        raise Refusal(_("An observation may have up to %d comments.") % MAX_COMMENTS)
    return Event.objects.create(observation=observation, actor=author, action="comment", text=text)


def announce(decision: Review, actor: User, remark: str = "") -> None:
    """Tell the scout of a decision or its undoing, and any reviewer whose own decision it set aside."""
    case = decision.observation
    names = {"actor": actor, "case": describe(case), "decision": decision}
    if decision.undone_at:
        text, overruled = (
            gettext_lazy("%(actor)s took back the decision on %(case)s (%(decision)s)."),
            decision,
        )
    else:
        text = gettext_lazy("%(actor)s reviewed %(case)s. %(decision)s.")
        overruled = decision.replaces or decision
    readers = people_with_access(case.farm).filter(pk__in=[case.scout_id, overruled.reviewer_id])
    # A morning's plain confirmations would be hundreds of mails that ask nothing of the scout.
    routine = decision.outcome == Outcome.CONFIRMED and not remark and not decision.replaces
    tell(
        list(readers.exclude(pk=actor.pk)),
        case,
        lambda: f"{text % names}\n{remark}".strip(),
        mail=not routine,
    )


def tell(readers: list[User], case: Observation, text: Wording, *, mail: bool = True) -> None:
    if scouts := [reader for reader in readers if not reader.can_review]:
        notify(scouts, text, case.get_absolute_url(), mail=mail)
    if reviewers := [reader for reader in readers if reader.can_review]:
        notify(reviewers, text, reverse("reviewing:case", args=[case.pk]), mail=mail)


def describe(case: Observation) -> str:
    return f"{case.subject} ({case.field or case.farm}, {case.day})"
