import io
import json
import zipfile
from datetime import date

import pytest
from django.core.files.storage import default_storage

from tests.fixtures.work import jpeg, upload
from webapp.accounts.models import AuditEntry, Farm, Invitation
from webapp.accounts.people import invite
from webapp.alerts.raising import raise_alerts
from webapp.datasets.models import Item, Member
from webapp.datasets.versions import freeze
from webapp.fields.visits import record_visit
from webapp.notices.models import Notice
from webapp.operations.farm_deletion import request_deletion
from webapp.photos.models import Photo
from webapp.reviewing.decisions import review
from webapp.scouting.models import DeletedObservation, Observation
from webapp.storage import walk


@pytest.fixture
def records(subject, observe, farm, scout, neighbour, agronomist):
    """The scout's observation and the neighbour's, which share photo 2."""
    rust, field = subject.label_named("rust"), farm.fields.create(name="North")
    own, other = observe(scout, 1, 2, note="Ржавчина", field=field), observe(neighbour, 2, 3, note="private")
    review(observation=own, reviewer=agronomist, labels=[rust], comment="Spray by the barn")
    record_visit(
        scout=scout, field=field, subject=subject, day=date(2026, 5, 1), inspected=9, affected={rust: 2}
    )
    raise_alerts()
    freeze(subject)
    return own, other


def test_the_export_holds_the_farm_and_no_other(records, farm, admin, api):
    response = api(admin).get(f"/api/v1/farms/{farm.pk}/export/")
    archive = zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))
    [observation] = map(json.loads, archive.open("observations.jsonl"))
    assert observation.items() >= {"note": "Ржавчина", "field": "North", "labels": ["rust"]}.items()
    assert "Spray by the barn" in json.dumps(observation["history"])
    assert [archive.read(name) for name in observation["photos"]] == [jpeg(1), jpeg(2)]
    assert sum(name.startswith("photos/") for name in archive.namelist()) == 2
    assert json.load(archive.open("visits.jsonl"))["affected"] == {"rust": 2}
    assert json.loads(archive.open("alerts.jsonl").readline())["label"] == "rust"
    assert [person["username"] for person in json.load(archive.open("farm.json"))["people"]] == ["scout"]
    assert AuditEntry.objects.filter(action="export farm", actor="admin").exists()


@pytest.mark.django_db(transaction=True)
def test_deleting_a_farm_leaves_nothing_of_it(records, farm, admin, scout, web, api, run_jobs):
    own, other = records
    assert Notice.objects.exists()
    page = f"/farms/{farm.pk}/delete/"
    assert page in web(admin).get(f"/farms/{farm.pk}/").text
    assert "Nothing was deleted" in web(admin).post(page, {"name": "Riverside"}).text
    assert web(admin).post(page, {"name": farm.name}).status_code == 302
    assert api(scout).get(f"/api/v1/observations/{own.pk}/").status_code == 404
    run_jobs("general")
    assert [each.name for each in Farm.objects.all()] == ["Riverside"]
    assert list(Observation.objects.all()) == [other]
    assert (Photo.objects.count(), sum("s/" in name for name in walk(default_storage))) == (2, 6)
    assert not Item.objects.exists()
    assert list(Member.objects.values_list("photo", flat=True)) == [None, None]
    assert not Notice.objects.exists()
    assert DeletedObservation.objects.get().pk == own.pk
    resent = {"id": own.pk, "subject": "beans", "photos": [upload(1)]}
    assert api(scout).post("/api/v1/observations/", resent).status_code == 410


def test_a_farms_notices_go_with_access_to_it(records, farm, other_farm, scout, agronomist, web, api):
    def shown(person):
        notices = api(person).get("/api/v1/notices/").json()["count"]
        page = web(person).get("/notices/").text
        assert f"Notices: {notices} unread" in page
        return notices, "Spray by the barn" in page, farm.name in page

    assert shown(scout) == (3, True, True)
    scout.farms.set([other_farm])
    assert shown(scout) == (0, False, False)
    assert shown(agronomist) == (2, False, True)


def test_the_api_asks_for_the_farms_name_too(farm, admin, api):
    assert api(admin).post(f"/api/v1/farms/{farm.pk}/deletion/", {"name": "no"}).status_code == 400
    assert api(admin).post(f"/api/v1/farms/{farm.pk}/deletion/", {"name": farm.name}).status_code == 202


def test_invitations_to_a_deleted_farm_alone_are_withdrawn(admin, farm, other_farm):
    invite(by=admin, name="here", role="scout", farms=[farm])
    invite(by=admin, name="both", role="scout", farms=[farm, other_farm])
    invite(by=admin, name="everywhere", role="agronomist", farms=[farm])
    request_deletion(farm=farm, user=admin, name=farm.name)
    assert set(Invitation.objects.values_list("name", flat=True)) == {"both", "everywhere"}
