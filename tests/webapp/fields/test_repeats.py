"""A visit that is sent again because its receipt was lost."""

from uuid import uuid4

import pytest

from tests.fixtures.people import make_user
from webapp.accounts.models import Role
from webapp.fields.models import Visit
from webapp.label_edits.merging import merge_labels

ID = uuid4()
ADDRESS = f"/api/v1/visits/{ID}/"


@pytest.fixture
def send(records, scout, api):
    """The visit has arrived once. send(**changes) sends it again."""
    body = {"id": ID, "field": records.north.pk, "subject": "beans", "day": "2024-06-03", "inspected": 50}
    body["affected"] = {"rust": 4, "leaf_spot": 0}

    def post(by=scout, **changes):
        return api(by).post("/api/v1/visits/", body | changes, format="json")

    assert post().status_code == 201
    return post


@pytest.fixture
def edit(api, agronomist):
    return lambda: api(agronomist).patch(
        ADDRESS, {"affected": {"rust": 14}, "note": "Recounted"}, format="json"
    )


def test_it_stays_deleted(send, records, api, agronomist):
    api(agronomist).delete(ADDRESS)
    assert send().status_code == 410
    records.north.delete()
    assert send(correction=True).status_code == 410
    assert not Visit.objects.exists()


@pytest.mark.parametrize("correction", [False, True])
@pytest.mark.parametrize("stored_by_the_first_release", [False, True])
def test_it_is_acknowledged_after_an_edit(send, edit, correction, stored_by_the_first_release):
    if stored_by_the_first_release:
        Visit.objects.update(sent={})
    edited = edit().json()
    repeat = send(correction=correction)
    assert (repeat.status_code, repeat.json()) == (200, edited)


def test_it_is_acknowledged_after_a_merge_of_labels(send, records, admin):
    merge_labels(label=records.rust, into=records.spot, user=admin)
    assert send().json()["affected"] == {"leaf_spot": 4}


def test_a_correction_changes_only_what_the_scout_changed(send, edit):
    edit()
    changes = {"inspected": 60, "affected": {"rust": 4, "leaf_spot": 2}}
    assert send(**changes).status_code == 400
    visit = send(**changes, correction=True).json()
    assert (visit["inspected"], visit["note"]) == (60, "Recounted")
    assert visit["affected"] == {"rust": 14, "leaf_spot": 2}
    assert send(**changes).json() == visit


def test_nobody_else_corrects_it(send, records):
    teammate = make_user("teammate", Role.SCOUT, records.farm)
    assert send(by=teammate, inspected=9, correction=True).status_code == 400
    assert Visit.objects.get().inspected == 50
