from datetime import timedelta

import pytest
from django.utils import timezone, translation

from mlcore.errors import Refusal
from tests.fixtures.jobs import made_up, payload_type
from webapp.accounts.languages import admins_language
from webapp.accounts.models import Farm
from webapp.jobs.claims import MAX_ATTEMPTS, claim_next, hand_back, recover_abandoned
from webapp.jobs.kinds import JobKind
from webapp.jobs.models import Interrupted, Job
from webapp.jobs.payloads import Payload
from webapp.jobs.progress import JobProgress
from webapp.jobs.sending import enqueue
from worker.registry import HANDLERS, handles, handles_batch, load_tasks

pytestmark = pytest.mark.django_db


@handles(payload_type("test.farm"))
def make_farm(job, payload, progress):
    progress.stage("Making", 1)
    if job.payload.get("cancel"):
        job.cancel()
    with job.finishing() as result:
        result["farm"] = Farm.objects.create(name="Made").pk
        if fault := job.payload.get("fault"):
            raise {"refusal": Refusal("Add more photos."), "bug": KeyError("secret")}[fault]


@handles_batch("test.batch", 8)
def choke_on_poison(jobs):
    if any(job.payload["poison"] for job in jobs):
        raise Refusal("Poison.")


def go_silent():
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=5))


def test_a_job_stores_its_result(run_jobs):
    enqueue(made_up("test.farm"))
    run_jobs()
    job = Job.objects.get()
    assert (job.state, job.result) == ("succeeded", {"farm": Farm.objects.get().pk})


@pytest.mark.parametrize(
    ("payload", "state", "error"),
    [
        ({"fault": "refusal"}, "failed", "Add more photos."),
        ({"fault": "bug"}, "failed", "An unexpected fault stopped the job (KeyError)"),
        ({"cancel": True}, "cancelled", ""),
    ],
)
def test_a_job_that_stops_stores_nothing(run_jobs, payload, state, error):
    enqueue(made_up("test.farm", **payload))
    run_jobs()
    job = Job.objects.get()
    assert job.state == state
    assert job.error.startswith(error)
    assert not Farm.objects.exists()


def test_one_bad_job_does_not_sink_its_batch(run_jobs):
    jobs = [enqueue(made_up("test.batch", poison=poison)) for poison in (False, True, False)]
    run_jobs()
    assert [Job.objects.get(pk=job.pk).state for job in jobs] == ["succeeded", "failed", "succeeded"]


def test_urgent_jobs_go_first_and_each_is_claimed_once():
    bulk, urgent = enqueue(made_up("a"), priority=-1), enqueue(made_up("a"))
    assert [claim_next("general", "w", {"a": 8}) for _ in range(3)] == [[urgent], [bulk], []]


def test_a_worker_that_lost_its_claim_can_store_nothing():
    enqueue(made_up("a"))
    [first] = claim_next("general", "slow", {})
    go_silent()
    recover_abandoned()
    [second] = claim_next("general", "quick", {})
    with pytest.raises(Interrupted), first.finishing():
        pass
    with pytest.raises(Interrupted):
        JobProgress(first).stage("Still going", 1)
    assert second.held().exists()


@pytest.mark.parametrize(("language", "reason"), [("en", "worker died 3 times"), ("zh-hans", "内存")])
def test_a_scheduled_job_that_kills_its_workers_tells_the_admin_why(admin, language, reason):
    admin.language = language
    admin.save()
    with translation.override(admins_language()):
        enqueue(made_up("a"))
    for _ in range(MAX_ATTEMPTS):
        assert claim_next("general", "w", {})
        recover_abandoned(restarted_worker="w")
    job = Job.objects.get()
    assert job.state == "failed"
    assert reason in job.error


def test_an_orderly_stop_costs_no_attempt():
    enqueue(made_up("a"))
    claim_next("general", "w", {})
    hand_back("w")
    assert list(Job.objects.values_list("state", "attempts")) == [("queued", 0)]


def test_a_resumed_run_redraws_its_curve_from_the_checkpoint():
    enqueue(made_up("a"))
    progress = JobProgress(*claim_next("general", "w", {}))
    for step, loss in [(1, 0.9), (2, 0.8), (3, 0.7), (2, 0.6)]:
        progress.record(step, loss=loss)
    assert Job.objects.get().curves == [{"step": 1, "loss": 0.9}, {"step": 2, "loss": 0.6}]


def test_jobs_are_followed_and_cancelled_by_their_owner_or_an_admin(api, web, admin, scout, neighbour):
    job = enqueue(made_up("a"), title="Import <b>", user=scout)
    address = f"/api/v1/jobs/{job.pk}/"
    assert api(neighbour).get(address).status_code == 404
    assert api(scout).get(address).json().items() >= {"state": "queued", "model": None}.items()
    assert "Import &lt;b&gt;" in web(admin).get("/jobs/").text
    assert api(admin).post(f"{address}cancel/").json()["state"] == "cancelled"
    assert api(admin).post(f"{address}retry/").json()["state"] == "queued"


def test_each_kind_has_one_payload_and_a_handler():
    load_tasks()
    kinds = [each.kind for each in Payload.__subclasses__() if each.__module__ == Payload.__module__]
    assert sorted(kinds) == sorted(JobKind)
    assert set(JobKind) <= HANDLERS.keys()
