import pytest
from django.test import Client
from rest_framework.test import APIClient

from tests.fixtures.people import PASSWORD
from webapp.accounts.models import User


@pytest.fixture
def call(api, admin):
    client = api(admin)
    return lambda method, path, **body: getattr(client, method)(f"/api/v1/{path}", body, format="json")


def test_a_script_adds_a_farm_and_invites_an_agronomist_to_it_alone(call, other_farm):
    farm = call("post", "farms/", name="Lakeside", time_zone="Africa/Kampala").json()
    invitation = call("post", "invitations/", name="Amina", role="agronomist", farms=[farm["id"]]).json()
    [listed] = call("get", "invitations/").json()["results"]
    assert listed | {"link": invitation["link"]} == invitation and "link" not in listed
    Client().post(invitation["link"], {"username": "amina", "password1": PASSWORD, "password2": PASSWORD})
    assert [farm.name for farm in User.objects.get(username="amina").visible_farms()] == ["Lakeside"]
    assert [entry["action"] for entry in call("get", "audit/").json()["results"]] == ["role", "invitation"]


def test_naming_an_agronomists_farms_limits_them_to_those(call, agronomist, farm, other_farm):
    assert call("patch", f"people/{agronomist.pk}/", name="Amina").json()["all_farms"]
    call("patch", f"people/{agronomist.pk}/", farms=[farm.pk])
    agronomist.refresh_from_db()
    assert (agronomist.first_name, list(agronomist.visible_farms())) == ("Amina", [farm])


def test_what_the_pages_refuse_the_api_refuses(call, admin, scout):
    assert "farms" in call("post", "invitations/", name="New").json()
    assert "farms" in call("patch", f"people/{scout.pk}/", farms=[]).json()
    assert "last admin" in call("patch", f"people/{admin.pk}/", is_active=False).json()["detail"]
    assert "time_zone" in call("post", "farms/", name="Lakeside", time_zone="Mars").json()
    assert "farm" in call("post", "invitations/", name="New", role="agronomist", farm=[1]).json()
    assert call("get", "me/").json()["is_active"]


def test_a_promoted_scout_keeps_to_their_farms(call, web, admin, scout):
    assert not web(admin).get(f"/people/{scout.pk}/").context["form"]["all_farms"].value()
    assert not call("get", f"people/{scout.pk}/").json()["all_farms"]
    assert not call("patch", f"people/{scout.pk}/", role="agronomist").json()["all_farms"]


def test_deactivating_ends_tokens_and_password_links(call, api, scout):
    script = api(scout)
    assert Client().get(call("post", f"people/{scout.pk}/password-link/").json()["link"]).status_code == 302
    call("patch", f"people/{scout.pk}/", is_active=False)
    assert script.get("/api/v1/me/").status_code == 401
    assert call("post", f"people/{scout.pk}/password-link/").status_code == 400


def test_a_token_is_shown_once_and_works_until_it_is_revoked(call):
    made = call("post", "tokens/", name="Nightly export").json()
    script = APIClient(headers={"Authorization": f"Bearer {made['token']}"})
    assert made["token"] not in script.get("/api/v1/tokens/").text
    assert script.delete(f"/api/v1/tokens/{made['id']}/").status_code == 204
    assert script.get("/api/v1/me/").status_code == 401
