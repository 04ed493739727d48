"""A database that another connection has locked."""

from contextlib import contextmanager

import pytest
from django.conf import settings
from django.contrib.sessions.middleware import SessionMiddleware
from django.db import connection, connections

from tests.fixtures.jobs import made_up, payload_type
from tests.fixtures.people import PASSWORD
from webapp.accounts.models import Farm
from webapp.jobs.claims import claim_next
from webapp.jobs.models import Job
from webapp.jobs.sending import enqueue
from webapp.server import outages
from worker.job_runner import run
from worker.registry import handles

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def short_waits(transactional_db, monkeypatch):
    monkeypatch.setattr(outages, "LOCK_WAIT_SECONDS", 0.05)
    outages.limit_lock_waits(connection)
    yield
    connection.close()


@contextmanager
def locked(table):
    """Others may read the table, and not write to it."""
    other = connections.create_connection("default")
    try:
        with other.cursor() as cursor:
            sqlite = other.vendor == "sqlite"
            cursor.execute("BEGIN IMMEDIATE" if sqlite else f"BEGIN; LOCK {table} IN EXCLUSIVE MODE")
        yield
    finally:
        other.close()


def assert_busy(response):
    assert (response.status_code, response["Retry-After"]) == (503, "10")
    assert "database is busy" in response.text


def test_pages_and_the_api_answer_503_until_the_lock_ends(web, api, admin):
    browser, program, form = web(admin), api(admin), {"name": "Lakeside", "time_zone": "UTC"}
    with locked("accounts_farm"):
        assert_busy(browser.post("/farms/new/", form))
        assert_busy(refused := program.post("/api/v1/farms/", form))
        assert refused.json().keys() == {"detail"}
        assert program.get("/api/v1/farms/").json()["count"] == 0
    assert program.post("/api/v1/farms/", form).status_code == 201


def test_signing_in_answers_503(client, scout):
    with locked("django_session"):
        assert_busy(client.post("/sign-in/", {"username": "scout", "password": PASSWORD}))


def test_saving_a_session_answers_503(web, admin, monkeypatch):
    browser = web(admin)
    monkeypatch.setattr(settings, "SESSION_SAVE_EVERY_REQUEST", True)
    with locked("django_session"):
        assert_busy(browser.get("/jobs/"))


def test_a_middleware_that_meets_the_lock_answers_503(client, monkeypatch):
    monkeypatch.setattr(SessionMiddleware, "process_request", lambda *_: Farm.objects.create(name="Lakeside"))
    client.raise_request_exception = False
    with locked("accounts_farm"):
        assert_busy(client.get("/sign-in/"))


@handles(payload_type("test.locked"))
def write_under_lock(job, payload, progress):
    with locked("accounts_farm"):
        Farm.objects.create(name="Lakeside")


def test_a_watched_job_is_tried_again_before_it_fails():
    enqueue(made_up("test.locked"), title="Import")
    states = []
    while jobs := claim_next("general", "tests", {}):
        run(jobs)
        states.append(Job.objects.get().state)
    assert states == ["queued", "queued", "failed"]
    assert "database is busy" in Job.objects.get().error
