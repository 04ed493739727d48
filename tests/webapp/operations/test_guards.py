"""Full disks, rate limits, and what the log says."""

import errno
import io
import logging
import shutil
import time
import uuid
from urllib.parse import urlencode

import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.fixtures.jobs import made_up, payload_type
from tests.fixtures.work import upload
from webapp.accounts.models import Farm
from webapp.jobs.models import Job
from webapp.jobs.sending import enqueue
from webapp.scouting.models import Observation
from webapp.server import logs
from webapp.server.middleware import client_address
from worker.registry import handles


def send(client):
    return client.post(
        "/api/v1/observations/", {"id": uuid.uuid4(), "subject": "beans", "photos": [upload()]}
    )


def no_space(*_arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("foreseen", [True, False])
def test_a_full_disk_refuses_uploads_until_there_is_room(subject, api, scout, monkeypatch, foreseen):
    with monkeypatch.context() as disk:
        if foreseen:
            full = shutil.disk_usage("/")._replace(free=4096)
            disk.setattr(shutil, "disk_usage", lambda _folder: full)
        else:
            disk.setattr("os.fsync", no_space)
        response = send(api(scout))
        assert (response.status_code, Observation.objects.count()) == (507, 0)
        assert "disk is full" in response.json()["detail"]
        assert api(scout).get("/api/v1/observations/").status_code == 200
    assert send(api(scout)).status_code == 201


@pytest.mark.parametrize("kind", [MULTIPART_CONTENT, "application/x-www-form-urlencoded"])
def test_a_form_that_is_cut_short_stores_nothing(web, admin, kind):
    form = {"time_zone": "UTC", "name": "Hillside and beyond"}
    body = encode_multipart(BOUNDARY, form) if kind == MULTIPART_CONTENT else urlencode(form).encode()
    arrived = {"wsgi.input": io.BytesIO(body[: body.index(b"beyond")])}
    assert web(admin).generic("POST", "/farms/new/", body, kind, **arrived).status_code == 408
    assert not Farm.objects.exists()


def test_a_write_that_would_seem_to_succeed_and_do_nothing_is_refused(api, admin, farm):
    slashless = api(admin).post("/api/v1/farms", {"name": "Lakeside"})
    assert (slashless.status_code, "/api/v1/farms/" in slashless.json()["detail"]) == (404, True)
    assert api(admin).get("/api/v1/farms").status_code == 301
    mislabelled = {"data": '{"name": "x"}', "content_type": "application/x-www-form-urlencoded"}
    assert "looks like JSON" in api(admin).patch(f"/api/v1/farms/{farm.pk}/", **mislabelled).json()["detail"]
    chunked = {"Transfer-Encoding": "chunked"}
    assert api(admin).patch(f"/api/v1/farms/{farm.pk}/", {"name": "x"}, headers=chunked).status_code == 411


def test_an_unknown_host_name_is_told_which_setting_it_needs(client, db):
    assert "LEAFSCOUT_HOSTS" in client.get("/sign-in/", HTTP_HOST="leaves.example.org").text


handles(payload_type("test.full"))(no_space)


def test_on_a_full_disk_a_watched_job_fails_and_any_other_waits(run_jobs, monkeypatch):
    monkeypatch.setattr("worker.job_runner.OUTAGE_PAUSE", 0)
    watched, routine = enqueue(made_up("test.full"), title="Import"), enqueue(made_up("test.full"))
    for _tick in range(5):
        run_jobs()
    assert "disk is full" in Job.objects.get(pk=watched.pk, state="failed").error
    assert Job.objects.get(pk=routine.pk, state="queued").attempts == 0


def test_each_person_has_a_rate_limit_that_lifts_next_minute(api, scout, neighbour, settings, monkeypatch):
    settings.API_RATE, client, now = 2, api(scout), time.time()
    cache.clear()
    monkeypatch.setattr(time, "time", lambda: now)
    answers = [client.get("/api/v1/jobs/") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert 0 < int(answers[-1]["Retry-After"]) <= 60
    assert api(neighbour).get("/api/v1/jobs/").status_code == 200
    now += 60
    assert client.get("/api/v1/jobs/").status_code == 200


@pytest.mark.parametrize(
    ("https", "peer", "expected"),
    [(True, "127.0.0.1", "198.51.100.7"), (False, "127.0.0.1", "127.0.0.1"), (True, "8.8.8.8", "8.8.8.8")],
)
def test_only_the_proxy_is_believed_about_an_address(rf, settings, https, peer, expected):
    settings.HTTPS = https
    assert (
        client_address(rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR="1.1.1.1, 198.51.100.7"))
        == expected
    )


def test_the_log_ties_a_job_to_its_request_and_holds_no_secret(subject, api, scout, client, run_jobs, caplog):
    caplog.handler.setFormatter(logs.Formatter())
    caplog.set_level(logging.INFO, "leafscout")
    request = send(api(scout))["X-Request-ID"]
    run_jobs()
    assert f"request={request}: POST /api/v1/observations/ 201" in caplog.text
    assert f"request={request} job={Job.objects.get().pk}: diagnose" in caplog.text
    for path in ("/join/hunter2/", "/password/reset/MQ/hunter2-1/", "/sign-in/?next=hunter2"):
        client.get(path)
    logging.getLogger("celery").error("Cannot reach redis://:hunter2@broker/0 with Bearer hunter2")
    assert "hunter2" not in caplog.text


def test_too_many_files_in_a_request_are_refused_with_the_limit(subject, admin, api):
    photos = [SimpleUploadedFile(f"{number}.jpg", b"x") for number in range(101)]
    response = api(admin).post("/api/v1/subjects/beans/imports/", {"label": "rust", "photos": photos})
    assert response.status_code == 400
    assert "at most 100 files" in response.json()["detail"]
