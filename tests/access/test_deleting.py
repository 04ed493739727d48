"""Deleting and merging, when every app holds rows that lead to what goes."""

import pytest
from django.apps import apps
from django.core.files.storage import default_storage

from tests.access.table import CALLS
from tests.access.visitor import Visitor
from tests.fixtures.cases import fresh
from webapp.alerts.scan import raise_alerts
from webapp.datasets.versions import freeze
from webapp.photos.models import CachedResult, Photo, file_name
from webapp.reviewing.models import standing_review


@pytest.fixture
def do(world, api, django_capture_on_commit_callbacks):
    """do(method, path, **body) is an admin's call that lasts, and gives its status."""
    client = api(world.people["admin"])

    def call(method, path, **body):
        with django_capture_on_commit_callbacks(execute=True):
            return getattr(client, method)("/api/v1/" + path.format_map(world.ids), body, "json").status_code

    return call


def broken_pages(world):
    raise_alerts()
    admin = Visitor(world, "admin")
    pages = [call for call in CALLS if call.method == "GET" and not call.is_api and call.rule != "anyone"]
    return [str(call) for call in pages if admin.make(call).status >= 500]


def tables_that_hold(*words):
    rows = {model._meta.db_table: str(list(model._base_manager.values())) for model in apps.get_models()}
    return {table for table, text in rows.items() if any(word in text for word in words)}


def is_stored(digest):
    files = [file_name(digest, size) for size in ("original", "preview", "thumbnail")]
    return any(map(default_storage.exists, files)) or Photo.objects.filter(pk=digest).exists()


def test_a_deleted_observation_leaves_only_tombstones(world, do):
    shared, own = world.digests
    CachedResult.objects.create(photo_id=own, key="key", content=b"00")
    other_case = world.subject.observations.get(pk=world.ids["other_case"])
    link = other_case.photos.create(photo_id=shared)
    assert do("delete", "observations/{case}/") == 204
    assert not is_stored(own)
    assert not CachedResult.objects.exists()
    assert world.version.members().filter(photo=None).count() == 2
    assert tables_that_hold("Spray") == set()
    # The same bytes, sent from another farm, stay with that farm alone.
    address = f"/api/v1/observation-photos/{link.pk}/original/"
    assert Visitor(world, "neighbour").send("GET", address).status == 200
    assert Visitor(world, "scout").send("GET", address).status == 404


def test_what_records_rest_on_is_kept(world, do):
    for path in ("subjects/beans/", "subjects/beans/labels/{label}/", "models/{live}/", "fields/{field}/"):
        assert do("delete", path) == 400, path


def test_pages_outlive_a_merged_label_and_deleted_models_and_fields(world, do):
    spot = world.subject.label_named("leaf_spot")
    assert do("post", "subjects/beans/labels/{label}/merge/", into=spot.pk) == 200
    case = fresh(world.case)
    assert standing_review(case).label == case.diagnosis.label == case.labels.get() == spot
    assert {sample.label for sample in freeze(world.subject).samples()} == {"healthy", "leaf_spot"}
    for path in ("models/{model}/", "studies/{study}/", "visits/{visit}/", "fields/{field}/"):
        assert do("delete", path) == 204, path
    assert broken_pages(world) == []


def test_a_deleted_farm_is_named_only_in_the_logs_and_frees_its_subject(world, do, run_jobs):
    for run in world.subject.runs.all():
        run.job.cancel()
    assert do("post", "jobs/{job}/cancel/") == 200
    assert do("post", "farms/{farm}/deletion/", name=world.farm.name) == 202
    run_jobs("general")
    assert tables_that_hold("Meadow", "Wilting", "Spray", "Muddy", "32.1234") == set()
    assert tables_that_hold("Hillside") == {"accounts_auditentry", "jobs_job"}
    assert broken_pages(world) == []
    assert do("delete", "observations/{other_case}/") == 204
    digests = list(world.subject.items.values_list("photo", flat=True))
    assert do("delete", "subjects/beans/") == 204
    assert not any(map(is_stored, digests))
