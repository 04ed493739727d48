import io
import json
import zipfile
from datetime import date
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.urls import reverse

from tests.fixtures.work import jpeg, upload
from webapp.accounts.models import AuditEntry, Farm, Invitation
from webapp.accounts.people import invite
from webapp.alerts.scan import raise_alerts
from webapp.datasets.models import Item, Member
from webapp.datasets.versions import freeze
from webapp.fields.visits import record_visit
from webapp.jobs.claims import claim_next, recover_abandoned
from webapp.jobs.models import Interrupted, Job
from webapp.notices.models import Notice
from webapp.operations.farm_deletion import begin_deletion, request_deletion
from webapp.photos.models import Photo, file_name
from webapp.reviewing.decisions import review
from webapp.scouting.models import DeletedObservation, Observation
from webapp.storage.local import walk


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


def logged():
    entries = AuditEntry.objects.filter(action__contains="farm", actor="admin").order_by("pk")
    return list(entries.values_list("action", flat=True))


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
    run_jobs("general")
    assert api(scout).get(f"/api/v1/observations/{own.pk}/").status_code == 404
    assert logged() == ["begin farm deletion", "delete farm"]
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


def test_invitations_to_a_deleted_farm_alone_are_withdrawn(admin, farm, other_farm, run_jobs):
    invite(by=admin, name="here", role="scout", farms=[farm])
    invite(by=admin, name="both", role="scout", farms=[farm, other_farm])
    invite(by=admin, name="everywhere", role="agronomist", farms=[farm])
    request_deletion(farm=farm, user=admin, name=farm.name)
    run_jobs("general")
    assert set(Invitation.objects.values_list("name", flat=True)) == {"both", "everywhere"}


def test_a_deletion_cancelled_while_it_waits_changes_nothing(records, farm, admin, scout, web, run_jobs):
    invite(by=admin, name="here", role="scout", farms=[farm])
    job = request_deletion(farm=farm, user=admin, name=farm.name)
    web(admin).post(f"/jobs/{job.pk}/cancel/")
    run_jobs("general")
    assert (list(farm.members.all()), farm.observations.count()) == ([scout], 1)
    assert (Invitation.objects.count(), logged()) == (1, [])


def test_a_deletion_cancelled_as_a_worker_takes_it_changes_nothing(farm, admin, scout):
    request_deletion(farm=farm, user=admin, name=farm.name)
    [job] = claim_next("general", "worker", {})
    job.cancel()
    with pytest.raises(Interrupted):
        begin_deletion(farm, job)
    assert (list(farm.members.all()), logged()) == ([scout], [])


def test_trying_a_deletion_again_asks_for_the_name_again(farm, admin, web, api, run_jobs):
    job = request_deletion(farm=farm, user=admin, name=farm.name)
    job.cancel()
    web(admin).post(f"/jobs/{job.pk}/retry/")
    assert "confirmed again" in api(admin).post(f"/api/v1/jobs/{job.pk}/retry/").json()["detail"]
    run_jobs("general")
    assert Farm.objects.exists()
    page = f"/farms/{farm.pk}/delete/"
    assert f'href="{page}">Try again' in web(admin).get("/jobs/").text
    web(admin).post(page, {"name": farm.name})
    run_jobs("general")
    assert not Farm.objects.exists()
    assert "Try again" not in web(admin).get("/jobs/").text


def test_a_deletion_that_has_begun_is_finished_even_after_a_crash(records, farm, admin, web, api, run_jobs):
    Job.objects.filter(queue="general").delete()
    request_deletion(farm=farm, user=admin, name=farm.name)
    [job] = claim_next("general", "worker", {})
    begin_deletion(farm, job)
    assert (farm.members.count(), logged()) == (0, ["begin farm deletion"])
    recover_abandoned(restarted_worker="worker")
    assert "no longer be cancelled" in api(admin).post(f"/api/v1/jobs/{job.pk}/cancel/").json()["detail"]
    assert f"/jobs/{job.pk}/cancel/" not in web(admin).get("/jobs/").text
    run_jobs("general")
    assert logged() == ["begin farm deletion", "delete farm"]


def test_a_deletion_from_before_the_upgrade_is_confirmed_again_too(farm):
    job = Job.objects.create(kind="delete_farm", payload={"farm": farm.pk}, state="cancelled")
    migration = import_module("webapp.jobs.migrations.0002_confirming_and_cancelling")
    migration.ask_again_before_deleting_farms(apps, None)
    job.refresh_from_db()
    assert job.confirm_url == reverse("operations:delete_farm", args=[farm.pk])


def test_the_export_lists_the_photos_that_it_lacks(records, farm, admin, api):
    digest = records[0].photos.first().photo_id
    default_storage.delete(file_name(digest, "original"))
    response = api(admin).get(f"/api/v1/farms/{farm.pk}/export/")
    archive = zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))
    assert archive.read("missing-files.txt").decode() == f"photos/{digest}.jpg\n"
