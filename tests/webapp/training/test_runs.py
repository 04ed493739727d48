from pathlib import Path

import pytest
from django.conf import settings

from mlcore.training.recipe import Recipe
from tests.fixtures.models import LEAF_LABELS, add_leaves, make_model
from webapp.jobs.claims import hand_back
from webapp.jobs.models import Job
from webapp.jobs.progress import JobProgress
from webapp.jobs.sending import retry
from webapp.notices.models import Notice
from webapp.photos.models import CachedResult
from webapp.training.models import Run, TrainedModel, live_model
from webapp.training.runs import after_import, start_run
from worker.model_cache import load_model
from worker.tasks.training import report_failures
from worker.workspaces import workspace_of

RETRAIN = "/api/v1/subjects/leaves/retrain/"
TINY_NETWORK = Recipe("capsnet", settings={"epochs": 2, "capsule_types": 1})


def stored_model_files():
    return [file for file in Path(settings.MEDIA_ROOT, "models").rglob("*") if file.is_file()]


def test_the_first_model_goes_live_and_a_request_always_trains(subject, held_out, retrain, admin):
    first = retrain()
    model = live_model(subject)
    assert (first["state"], first["model"], model.version.number) == ("succeeded", model.pk, 1)
    assert (model.scores["photos"], model.scores["source"]) == (len(held_out), "test")
    assert load_model(model).card.labels == sorted(LEAF_LABELS)
    assert Notice.objects.get(user=admin).text == "Model #1 of Leaves is live."

    embeddings = list(CachedResult.objects.values_list("pk", flat=True))
    second = retrain()
    assert second["model"] == live_model(subject).pk != model.pk
    assert list(CachedResult.objects.values_list("pk", flat=True)) == embeddings


def test_an_import_trains_once_with_the_live_head_or_standard(subject, leaves, admin):
    assert after_import(subject, admin).queue == "general"
    assert after_import(subject, admin) is None
    make_model(subject, method="capsnet")
    assert after_import(subject, admin) is None
    make_model(subject, method="fast", settings={"penalty": 2})
    after_import(subject, admin)
    recipes = [(run.recipe["method"], run.recipe["settings"]["penalty"]) for run in subject.runs.all()]
    assert recipes == [("fast", 2), ("standard", 0)]
    assert list(Job.objects.order_by("-priority").values_list("kind", flat=True)) == [
        "train",
        "train",
        "datasets.check",
    ]


@pytest.mark.parametrize(
    ("labels", "photos", "advice"), [(1, 12, "only one label"), (2, 3, "Too few photos"), (0, 0, "no photos")]
)
def test_too_little_gets_a_message_saying_what_to_add(subject, admin, api, web, labels, photos, advice):
    add_leaves(subject, range(photos), LEAF_LABELS[:labels])
    assert after_import(subject, admin) is None
    assert advice in Notice.objects.get(user=admin).text
    answer = api(admin).post(RETRAIN)
    assert (answer.status_code, advice in answer.json()["detail"]) == (400, True)
    assert advice in web(admin).get("/subjects/leaves/models/").text
    assert advice in web(admin).post("/subjects/leaves/train/", {"method": "fast"}).text
    assert not Job.objects.filter(kind="train").exists()


@pytest.mark.parametrize(
    "body",
    [
        {"method": "magic"},
        {"preset": "paper"},
        {"seed": -1},
        {"seed": 10**30},
        {"settings": []},
        {"settings": {"penalty": "NaN"}},
        {"settings": {"no\x00such": 1}},
        {"method": "finetune", "settings": {"network": "../x"}},
        [],
    ],
)
def test_bad_choices_are_refused_at_once(leaves, admin, api, body):
    assert api(admin).post(RETRAIN, body, format="json").status_code == 400


def test_a_cancelled_run_leaves_nothing(subject, leaves, retrain, at_stage):
    at_stage("Saving", lambda: Job.objects.get(kind="train").cancel())
    assert retrain()["state"] == "cancelled"
    assert not TrainedModel.objects.exists()
    assert not stored_model_files()
    assert not workspace_of(subject.runs.get()).exists()


def test_a_subject_deleted_during_a_run_stops_it_and_leaves_no_files(subject, leaves, retrain, at_stage):
    at_stage("Saving", subject.delete)
    assert retrain()["state"] == "cancelled"
    assert not stored_model_files()


def test_a_network_resumes_on_its_own_version_after_a_shutdown(
    subject, leaves, add_split, admin, run_jobs, at_stage, monkeypatch
):
    run = start_run(subject=subject, recipe=TINY_NETWORK, user=admin)
    assert run.job.queue == "train"

    def shut_down():
        raise SystemExit

    at_stage("Calibrating", shut_down)
    with pytest.raises(SystemExit):
        run_jobs()
    hand_back("tests")
    assert any(workspace_of(run).iterdir())
    add_split("train", [40])
    steps = []
    monkeypatch.setattr(JobProgress, "record", lambda self, step, **values: steps.append(step))
    run_jobs()
    model = live_model(subject)
    assert (model.version.number, steps) == (1, [])
    assert any("validation_loss" in point for point in model.curves)
    assert not workspace_of(run).exists()


def test_a_failed_automatic_run_is_reported_once_and_sees_new_photos_when_tried_again(
    subject, add_split, admin, run_jobs
):
    add_split("train", range(3))
    run = start_run(subject=subject, recipe=Recipe("fast"), user=None, cause=Run.Cause.SCHEDULE)
    run_jobs()
    report_failures()
    report_failures()
    assert "Too few photos" in Notice.objects.get(user=admin).text
    add_split("train", range(3, 12))
    retry(run.job)
    run_jobs()
    assert live_model(subject).version.number == 2


def test_an_estimate_is_measured_once_by_a_worker(leaves, admin, api, web, run_jobs):
    page = web(admin)
    assert "Working out" in page.post("/subjects/leaves/estimate/", {"method": "fast"}).text
    run_jobs()
    assert "A run takes about" in page.post("/subjects/leaves/estimate/", {"method": "fast", "seed": 4}).text
    job = api(admin).post("/api/v1/subjects/leaves/estimate/", {"method": "fast"}).json()["job"]
    assert Job.objects.get(kind="estimate").pk == job
    assert Job.objects.get(pk=job).result["seconds"] > 0
