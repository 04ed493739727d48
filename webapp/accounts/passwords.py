"""Links that set a new password."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from webapp.accounts.models import PasswordLink, User, audit

PAUSE_BETWEEN_MAILS = timedelta(minutes=5)


class StoredLinks:
    """Takes the place of Django's token generator, whose links cannot be ended."""

    def check_token(self, user: User, token: str | None) -> bool:
        return PasswordLink.objects.open().matching(token or "").filter(user=user).exists()


@transaction.atomic
def issue_link(person: User, *, by: User | None = None, secret: str | None = None) -> str:
    """The path of a link that works once. The person's earlier link stops working."""
    if not User.objects.select_for_update(no_key=True).filter(pk=person.pk, is_active=True).first():
        raise Refusal(_("This person is deactivated."))
    end_link(person)
    if by:
        audit(by, "password link", person.username)
    return link_path(person, PasswordLink.objects.issue(secret, user=person, made_by=by))


def link_path(person: User, secret: str) -> str:
    return reverse("accounts:reset", args=[urlsafe_base64_encode(str(person.pk).encode()), secret])


def link_to_mail(person: User) -> str | None:
    """None soon after the last one, which must have time to arrive before another ends it."""
    if PasswordLink.objects.made_within(PAUSE_BETWEEN_MAILS).filter(user=person, made_by=None).exists():
        return None
    return settings.SITE_URL + issue_link(person)


def end_link(user: User, **signal: Any) -> None:
    """Also on signing in, which shows that the link is not needed."""
    PasswordLink.objects.filter(user=user).delete()
