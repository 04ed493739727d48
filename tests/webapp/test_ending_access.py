"""Links, tokens and invitations end when they should, and a reload makes no second one."""

import re
from datetime import timedelta

import pytest
from django.contrib.auth.hashers import make_password
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from tests.fixtures.doors import NEW, join, reset_password, secret_on, signs_in
from tests.fixtures.forms import OpenForm
from tests.fixtures.people import PASSWORD, make_user
from webapp.accounts.forms import ChangePasswordForm
from webapp.accounts.models import ApiToken, AuditEntry, Invitation, PasswordLink, Role, User
from webapp.accounts.passwords import issue_link, link_to_mail
from webapp.accounts.people import first_admin_link, invite, sign_out_everywhere

pytestmark = pytest.mark.django_db
NEW_TWICE = {"new_password1": NEW, "new_password2": NEW}


def edit(client, person, *changes):
    for change in changes:
        assert client.patch(f"/api/v1/people/{person.pk}/", change, format="json").status_code == 200


def withdrawals():
    return list(AuditEntry.objects.filter(action="withdraw invitation").values_list("actor", "detail"))


ENDINGS = {
    "a newer link": lambda admin, person: admin.post(f"/api/v1/people/{person.pk}/password-link/"),
    "a mailed link": lambda admin, person: link_to_mail(person),
    "signing out": lambda admin, person: admin.post(f"/api/v1/people/{person.pk}/sign-out/"),
    "deactivation": lambda admin, person: edit(admin, person, {"is_active": False}),
    "reactivation": lambda admin, person: edit(admin, person, {"is_active": False}, {"is_active": True}),
    "another address": lambda admin, person: edit(admin, person, {"email": ""}, {"email": person.email}),
    "signing in": lambda admin, person: signs_in(person.username, PASSWORD),
    "three days": lambda admin, person: PasswordLink.objects.update(created_at=timezone.now() - timedelta(3)),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_password_link_ends_even_where_its_page_is_open(api, admin, scout, ending):
    browser, link = Client(), issue_link(scout, by=admin)
    page = browser.get(link).url
    ENDINGS[ending](api(admin), scout)
    assert not browser.post(page, NEW_TWICE).context["validlink"]
    assert not reset_password(link)
    assert User.objects.get(pk=scout.pk).check_password(PASSWORD)


def test_a_password_link_outlasts_other_edits_and_serves_its_person_alone(api, admin, scout, neighbour):
    link, other = issue_link(scout, by=admin), issue_link(neighbour)
    edit(api(admin), scout, {"name": "Amina", "role": "agronomist"})
    assert not reset_password(other.replace(other.split("/")[-2], link.split("/")[-2]))
    assert reset_password(link)


@pytest.mark.parametrize("change", [{"role": "agronomist"}, {"is_active": False}])
def test_an_admins_links_and_invitations_end_with_their_role(api, admin, scout, change):
    leaving = make_user("leaving", Role.ADMIN)
    link, (_, invitation) = issue_link(scout, by=leaving), invite(by=leaving, name="Friend", role=Role.ADMIN)
    edit(api(admin), leaving, change)
    assert not reset_password(link)
    assert join(invitation, "friend").status_code == 404
    assert withdrawals() == [("admin", "Friend: Admin")]


def test_a_sign_in_made_while_deactivated_does_not_come_to_life(web, api, admin, scout):
    User.objects.filter(pk=scout.pk).update(is_active=False)
    browser = web(scout)
    edit(api(admin), scout, {"is_active": True})
    assert browser.get("/account/").status_code == 302


def test_a_mail_is_sent_again_at_once_if_its_link_has_ended(admin, scout):
    assert link_to_mail(scout)
    assert not link_to_mail(scout)
    sign_out_everywhere(by=admin, person=scout)
    assert reset_password(link_to_mail(scout))


@pytest.mark.parametrize("way", ["page", "link", "command"])
def test_a_new_password_ends_that_persons_tokens(web, api, scout, neighbour, monkeypatch, way):
    own, other = api(scout), api(neighbour)
    if way == "page":
        browser = web(scout)
        assert "ends all your API tokens" in browser.get("/account/password/").text
        page = browser.post("/account/password/", {"old_password": PASSWORD, **NEW_TWICE}, follow=True)
        assert "tokens have ended" in page.text
    elif way == "link":
        reset_password(issue_link(scout))
    else:
        monkeypatch.setattr("getpass.getpass", lambda prompt: NEW)
        call_command("changepassword", "scout")
    assert [client.get("/api/v1/me/").status_code for client in (own, other)] == [401, 200]


def test_hashing_the_same_password_anew_ends_no_token(api, scout, settings):
    settings.PASSWORD_HASHERS = [
        f"django.contrib.auth.hashers.{name}PasswordHasher" for name in ("Scrypt", "MD5")
    ]
    User.objects.filter(pk=scout.pk).update(password=make_password(PASSWORD, hasher="md5"))
    script = api(scout)
    assert signs_in("scout", PASSWORD)
    assert User.objects.get(pk=scout.pk).password.startswith("scrypt")
    assert script.get("/api/v1/me/").status_code == 200


def test_a_new_password_does_not_undo_a_deactivation(api, admin, scout):
    form = ChangePasswordForm(scout, {"old_password": PASSWORD, **NEW_TWICE})
    assert form.is_valid()
    edit(api(admin), scout, {"is_active": False})
    form.save()
    assert not User.objects.get(pk=scout.pk).is_active


def test_the_first_admins_link_ends_when_a_command_makes_an_admin():
    link = first_admin_link()
    User.objects.create_superuser("root", password=PASSWORD)
    assert join(link, "late").status_code == 404


def test_a_link_made_while_the_clock_was_ahead_does_not_last_until_then(admin, scout):
    link, (_, invitation) = link_to_mail(scout), invite(by=admin, name="Friend", role=Role.ADMIN)
    for model in (PasswordLink, Invitation):
        model.objects.update(created_at=timezone.now() + timedelta(days=365))
    assert not reset_password(link)
    assert join(invitation, "friend").status_code == 404
    assert reset_password(link_to_mail(scout))


def test_withdrawals_are_audited(web, api, admin):
    first, second = (invite(by=admin, name=name, role=Role.ADMIN)[0] for name in ("Amina", "Bo"))
    web(admin).post(f"/people/invitations/{first.pk}/withdraw/")
    api(admin).delete(f"/api/v1/invitations/{second.pk}/")
    assert withdrawals() == [("admin", "Bo: Admin"), ("admin", "Amina: Admin")]


@pytest.mark.parametrize(
    ("model", "page", "action"),
    [
        (Invitation, "/people/invite/", "/people/invite/"),
        (ApiToken, "/account/", "/account/tokens/new/"),
        (PasswordLink, "/people/{}/", "/people/{}/reset-link/"),
    ],
)
def test_a_reload_makes_no_second_secret_and_revives_no_ended_one(web, admin, scout, model, page, action):
    browser, action = web(admin), action.format(scout.pk)

    def opened():
        token = browser.get(page.format(scout.pk)).context["csrf_token"]
        return {"csrfmiddlewaretoken": str(token), "name": "New", "role": "admin"}

    sent = opened()
    first, again = browser.post(action, sent), browser.post(action, sent)
    assert secret_on(first) == secret_on(again)
    assert "no-store" in first["Cache-Control"]
    assert (model.objects.count(), AuditEntry.objects.count()) == (1, 1)
    assert re.search("[0-9a-f]{64}", secret_on(first))[0] not in str(dict(browser.session))

    model.objects.all().delete()
    assert "Nothing new was made" in browser.post(action, sent, follow=True).text
    assert not model.objects.exists()
    assert secret_on(browser.post(action, opened())) != secret_on(first)


def test_a_new_address_on_ones_own_page_ends_the_link_sent_to_the_old_one(web, scout):
    form = OpenForm(web(scout), "/account/")
    link = link_to_mail(scout)
    form.save(email="new@example.org")
    assert not reset_password(link)
