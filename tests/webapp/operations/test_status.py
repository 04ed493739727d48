from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from tests.fixtures.jobs import made_up
from webapp.jobs.models import Job, Worker
from webapp.jobs.sending import enqueue


@pytest.fixture(autouse=True)
def busy(db):
    Worker.objects.create(name="w@host", queue="train", device="H100, bfloat16", seen_at=timezone.now())
    enqueue(made_up("a"))
    for _ in range(2):
        Job.objects.create(kind="diagnose", queue="diagnose", state="failed", error="No <weights>.")


def test_the_page_shows_workers_problems_and_failures(web, admin):
    page = web(admin).get("/status/").text
    for text in ("H100, bfloat16", "The general queue has no worker.", "No &lt;weights&gt;.", "no backup"):
        assert text in page
    assert "The train queue has no worker." not in page
    web(admin).post("/status/retry/")
    assert Job.objects.filter(state="queued").count() == 3


def test_an_old_failure_stops_counting_unless_it_is_a_diagnosis(api, admin):
    Job.objects.create(kind="import", state="failed")
    for days, failures in [(6, 3), (8, 2)]:
        Job.objects.filter(state="failed").update(finished_at=timezone.now() - timedelta(days=days))
        assert api(admin).get("/api/v1/status/").json()["failed_jobs"] == failures


def test_the_plan_is_set_through_the_api(api, admin):
    plan = "/api/v1/backups/plan/"
    assert api(admin).patch(plan, {"backups_kept": 0}).status_code == 400
    assert api(admin).patch(plan, {"backups": "weekly"}).json()["backup_due_at"].endswith("T02:00:00Z")


def test_metrics_need_their_token_or_an_admin(client, api, web, admin, scout, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    assert api(scout).get("/metrics").status_code == 401
    assert web(scout).get("/metrics").status_code == 403
    assert api(admin).get("/metrics").status_code == 200
    settings.METRICS_TOKEN = "scrape"
    families = text_string_to_metric_families(
        client.get("/metrics", headers={"Authorization": "Bearer scrape"}).text
    )
    values = {
        (each.name, *each.labels.values()): each.value for family in families for each in family.samples
    }
    assert values["leafscout_jobs_waiting", "general"] == values["leafscout_workers", "train"] == 1
    assert values["leafscout_jobs_failed",] == 2
