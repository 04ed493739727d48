"""Letting people in, and changing what they may do."""

from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.db.models import F
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from webapp.accounts.models import Farm, Invitation, Role, User, audit


def active_admins() -> list[User]:
    return list(User.objects.filter(role=Role.ADMIN, is_active=True))


@transaction.atomic
def invite(
    *, by: User | None, name: str, role: str, farms: Iterable[Farm] = (), all_farms: bool = True
) -> str:
    """The path of a link that makes one account."""
    secret = Invitation.objects.issue(invited_by=by, name=name, role=role, all_farms=all_farms)
    Invitation.objects.matching(secret).get().farms.set(farms)
    return reverse("accounts:join", args=[secret])


@transaction.atomic
def first_admin_link() -> str | None:
    """A new link while there is no admin. Earlier ones stop working."""
    Invitation.objects.filter(invited_by=None).delete()
    return None if active_admins() else settings.SITE_URL + invite(by=None, name="", role=Role.ADMIN)


@transaction.atomic
def accept(*, invitation: Invitation, user: User) -> None:
    farms = list(invitation.farms.all())
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise Refusal(_("This link has been used."))
    user.role, user.all_farms = invitation.role, invitation.all_farms
    user.save()
    user.farms.set(farms)
    audit(invitation.invited_by, "role", describe_access(user))


@transaction.atomic
def change_access(*, by: User, person: User, farms: Iterable[Farm]) -> None:
    """Save a person as an admin edited them."""
    person.save()
    person.farms.set(farms)
    if not active_admins():
        raise Refusal(_("This is the last admin. Make someone else an admin first."))
    if not (person.is_active and person.is_admin):
        Invitation.objects.filter(invited_by=person).delete()
    if not person.is_active:
        person.tokens.all().delete()
        User.objects.filter(pk=person.pk).update(sign_outs=F("sign_outs") + 1)
    audit(by, "role", describe_access(person))


def describe_access(person: User) -> str:
    farms = "every farm" if person.sees_every_farm else ", ".join(farm.name for farm in person.farms.all())
    return f"{person.username}: {f'{person.role} of {farms}' if person.is_active else 'deactivated'}"


def reset_path(person: User) -> str:
    """A link that sets a new password once."""
    identity = urlsafe_base64_encode(str(person.pk).encode())
    return reverse("accounts:reset", args=[identity, default_token_generator.make_token(person)])
