"""Letting people in, and changing what they may do."""

from collections.abc import Collection, Iterable

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.urls import reverse
from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from webapp.accounts.models import ApiToken, Farm, Invitation, PasswordLink, Role, User, audit


def active_admins() -> list[User]:
    return list(User.objects.filter(role=Role.ADMIN, is_active=True))


def find_user(name: str) -> User | None:
    """In any letter case, since phones capitalise and no two names differ by case alone."""
    return User.objects.filter(username=name).first() or User.objects.filter(username__iexact=name).first()


def require_farm(*, role: str, all_farms: bool, farms: Collection[Farm]) -> None:
    """Without a farm, a scout or a limited agronomist could do nothing."""
    if not farms and not User(role=role, all_farms=all_farms).sees_every_farm:
        raise ValidationError({"farms": _("Choose at least one farm. If there is none yet, add one first.")})


@transaction.atomic
def invite(
    *,
    by: User | None,
    name: str,
    role: str,
    farms: Collection[Farm] = (),
    all_farms: bool = True,
    secret: str | None = None,
) -> tuple[Invitation, str]:
    """The invitation, and the path of its link, which makes one account."""
    secret = Invitation.objects.issue(secret, invited_by=by, name=name, role=role, all_farms=all_farms)
    invitation = Invitation.objects.matching(secret).get()
    invitation.farms.set(farms)
    if by:
        audit(by, "invitation", _describe_invitation(invitation))
    return invitation, reverse("accounts:join", args=[secret])


@transaction.atomic
def withdraw(*, by: User | None, invitations: Iterable[Invitation]) -> None:
    for invitation in invitations:
        if Invitation.objects.filter(pk=invitation.pk).delete()[0]:
            audit(by, "withdraw invitation", _describe_invitation(invitation))


def _describe_invitation(invitation: Invitation) -> str:
    return f"{invitation.name}: {invitation.get_role_display()}"


@transaction.atomic
def first_admin_link() -> str | None:
    """A new link while there is no admin. Earlier ones stop working."""
    Invitation.objects.filter(invited_by=None).delete()
    return None if active_admins() else settings.SITE_URL + invite(by=None, name="", role=Role.ADMIN)[1]


@transaction.atomic
def accept(*, invitation: Invitation, user: User) -> None:
    farms = list(invitation.farms.all())
    if not Invitation.objects.open().filter(pk=invitation.pk).delete()[0]:
        raise Refusal(_("This link has been used."))
    user.role, user.all_farms = invitation.role, invitation.all_farms
    user.save()
    user.farms.set(farms)
    audit(invitation.invited_by, "role", _describe_access(user))


@transaction.atomic
def change_access(*, by: User, person: User, farms: Collection[Farm]) -> None:
    """Save a person as an admin edited them."""
    # Two admins who demote each other must take turns.
    list(User.objects.filter(role=Role.ADMIN).order_by("pk").select_for_update(no_key=True))
    stored = User.objects.get(pk=person.pk)
    before = _describe_access(stored)
    person.save(update_fields=["first_name", "email", "role", "all_farms", "is_active"])
    person.farms.set(farms)
    if not active_admins():
        raise Refusal(_("This is the last admin. Make someone else an admin first."))
    if not (person.is_active and person.is_admin):
        withdraw(by=by, invitations=Invitation.objects.open().filter(invited_by=person))
        PasswordLink.objects.filter(made_by=person).delete()
    if not (person.is_active and stored.is_active):  # Whoever comes back starts with no sign-in.
        _end_sign_ins(person)
    if (after := _describe_access(person)) != before:
        audit(by, "role", after)


def _describe_access(person: User) -> str:
    if not person.is_active:
        return f"{person.username}: {_('Deactivated')}"
    farms = _("Every farm") if person.sees_every_farm else ", ".join(map(str, person.farms.all()))
    return f"{person.username}: {person.get_role_display()} ({farms})"


def _end_sign_ins(person: User) -> None:
    person.end_secrets()
    User.objects.filter(pk=person.pk).update(sign_outs=F("sign_outs") + 1)


@transaction.atomic
def sign_out_everywhere(*, by: User, person: User) -> None:
    """For a lost phone or a leaked token. The password still works."""
    _end_sign_ins(person)
    audit(by, "sign out", person.username)


@transaction.atomic
def issue_token(*, user: User, name: str, secret: str | None = None) -> str:
    audit(user, "token", name)
    return ApiToken.objects.issue(secret, user=user, name=name)


@transaction.atomic
def revoke_token(token: ApiToken) -> None:
    audit(token.user, "revoke token", token.name)
    token.delete()
