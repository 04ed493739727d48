import ast
import re
from datetime import timedelta

import pytest
from django.core import mail
from django.utils import timezone

from tests.fixtures.doors import NEW, join, reset_password, secret_on, signs_in
from tests.fixtures.people import PASSWORD, make_user
from tests.fixtures.server import ROOT
from webapp.accounts.audit_actions import ACTIONS
from webapp.accounts.models import ApiToken, AuditEntry, Invitation, Role, User
from webapp.accounts.people import first_admin_link

pytestmark = pytest.mark.django_db


def test_only_the_latest_first_admin_link_works_and_only_once():
    stale, link = first_admin_link(), first_admin_link()
    assert join(stale, "early").status_code == 404
    assert join(link, "first").status_code == 302
    assert join(link, "second").status_code == 404
    assert User.objects.get().is_admin
    assert first_admin_link() is None


def test_djangos_superuser_is_an_admin():
    assert User.objects.create_superuser("root", password=PASSWORD).is_admin


def test_an_invitation_gives_its_role_and_farms(web, admin, farm, other_farm):
    page = web(admin).post("/people/invite/", {"name": "New", "role": "agronomist", "farms": [farm.pk]})
    assert join(secret_on(page), "new").status_code == 302
    person = User.objects.get(username="new")
    assert (person.role, list(person.visible_farms())) == (Role.AGRONOMIST, [farm])


@pytest.mark.parametrize(
    ("site", "shown"), [("http://10.0.0.5:8000", "QR code"), ("http://127.0.0.1:8000", "opens only on")]
)
def test_a_link_made_at_localhost_leads_to_the_sites_address_or_says_that_it_cannot(
    web, admin, settings, site, shown
):
    settings.SITE_URL = site
    page = web(admin).post("/people/invite/", {"name": "New", "role": "admin"}, HTTP_HOST="127.0.0.1:8000")
    assert secret_on(page).startswith(f"{site}/join/")
    assert shown in page.text


def test_an_invitation_expires(web, admin):
    link = secret_on(web(admin).post("/people/invite/", {"name": "New", "role": "admin"}))
    Invitation.objects.update(created_at=timezone.now() - timedelta(days=8))
    assert join(link, "late").status_code == 404


def test_a_scout_is_not_invited_without_a_farm(web, admin):
    assert "at least one farm" in web(admin).post("/people/invite/", {"name": "New", "role": "scout"}).text
    assert not Invitation.objects.exists()


def test_the_all_farms_box_gives_a_scout_nothing(scout, farm, other_farm):
    assert scout.all_farms
    assert list(scout.visible_farms()) == [farm]


def test_an_admin_resets_a_password_without_mail(web, admin, scout):
    link = secret_on(web(admin).post(f"/people/{scout.pk}/reset-link/"))
    assert reset_password(link)
    assert signs_in("scout", NEW)
    assert not reset_password(link)


def test_a_reset_mail_links_to_the_site_whatever_host_asked(client, settings, scout, run_jobs):
    settings.MAIL_IS_SET_UP, settings.SITE_URL = True, "https://leaves.example.org"
    for address in (scout.email.upper(), scout.email, "nobody@example.org"):
        assert "on its way" in client.post("/password/forgot/", {"email": address}).text
    run_jobs()
    [message] = mail.outbox
    assert reset_password(re.search(r"https://leaves\.example\.org(/\S+)", message.body)[1])
    assert signs_in("scout", NEW)


def test_deactivating_ends_sign_ins_and_tokens_for_good(web, api, admin, scout, farm):
    browser, script = web(scout), api(scout)
    for active in ({}, {"is_active": "on"}):
        web(admin).post(f"/people/{scout.pk}/", {"role": "scout", "farms": [farm.pk], **active})
    assert browser.get("/account/").status_code == 302
    assert script.get("/api/v1/jobs/").status_code == 401
    assert [entry.detail for entry in AuditEntry.objects.all()] == [
        "scout: Scout (Hillside)",
        "scout: Deactivated",
    ]


def test_signing_someone_out_everywhere_leaves_their_password(web, api, admin, scout):
    browser, script = web(scout), api(scout)
    web(admin).post(f"/people/{scout.pk}/sign-out/")
    assert (browser.get("/account/").status_code, script.get("/api/v1/me/").status_code) == (302, 401)
    assert signs_in("scout", PASSWORD)


def test_changing_a_password_keeps_this_sign_in_alone(web, scout):
    here, elsewhere = web(scout), web(scout)
    change = {"old_password": PASSWORD, "new_password1": NEW, "new_password2": NEW}
    assert "password is changed" in here.post("/account/password/", change, follow=True).text
    assert elsewhere.get("/account/").status_code == 302


def test_people_are_found_by_name_or_farm(web, admin, scout, neighbour):
    for text, found in [("river", [neighbour]), ("SCOUT", [scout]), ("", [admin, neighbour, scout])]:
        assert list(web(admin).get("/people/", {"q": text}).context["page"]) == found


def test_every_audited_action_has_words():
    sources = [
        file for package in ("leafscout", "webapp", "worker") for file in ROOT.glob(f"{package}/**/*.py")
    ]
    texts = [text for file in sources if "audit(" in (text := file.read_text())]
    calls = [node for text in texts for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)]
    actions = [call.args[1] for call in calls if getattr(call.func, "id", "") == "audit"]
    assert {"role"} < {action.value for action in actions if isinstance(action, ast.Constant)} <= set(ACTIONS)


def test_the_last_admin_stays_one(web, admin):
    change = {"role": "agronomist", "all_farms": "on", "is_active": "on"}
    assert "last admin" in web(admin).post(f"/people/{admin.pk}/", change).text
    assert User.objects.get().is_admin
    make_user("second", Role.ADMIN)
    assert web(admin).post(f"/people/{admin.pk}/", change).status_code == 302


def test_a_token_is_stored_hashed_and_revoked_by_its_owner_alone(client, web, scout, neighbour):
    secret = secret_on(web(scout).post("/account/tokens/new/", {"name": "Laptop"}))
    token = ApiToken.objects.get()
    assert secret not in str(vars(token))
    for person, status in [(neighbour, 200), (scout, 401)]:
        web(person).post(f"/account/tokens/{token.pk}/revoke/")
        assert (
            client.get("/api/v1/jobs/", headers={"Authorization": f"Bearer {secret}"}).status_code == status
        )


def test_guessing_a_password_locks_that_name_out(scout, neighbour):
    for name in ["scout", "SCOUT"] * 5:
        assert not signs_in(name, "guess")
    assert not signs_in("scout", PASSWORD)
    assert signs_in("Neighbour", PASSWORD)


def test_an_expired_sign_in_moves_the_page_and_not_a_fragment(client):
    response = client.get(
        "/jobs/1/", headers={"HX-Request": "true", "HX-Current-URL": "http://testserver/jobs/"}
    )
    assert response["HX-Redirect"] == "/sign-in/?next=%2Fjobs%2F"
