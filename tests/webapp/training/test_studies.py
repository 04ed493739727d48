import pytest

from tests.fixtures.models import make_model, real_model
from webapp.jobs.models import Job
from webapp.training.models import Study, live_model
from webapp.training.promotions import promote
from webapp.training.studies import study_table

STUDIES = "/api/v1/studies/"
ABLATION = {
    "subject": "leaves",
    "kind": "ablation",
    "method": "fast",
    "setting": "penalty",
    "values": [1, 100],
}


def test_an_ablation_shares_one_version_and_never_goes_live(
    subject, held_out, add_split, admin, api, web, run_jobs
):
    choices = ABLATION | {"values": "1, 100", "seeds": 2}
    address = web(admin).post("/subjects/leaves/studies/new/", choices).url
    assert "Cancel the 4 runs left" in web(admin).get(address).text
    *_, last = jobs = list(Job.objects.filter(queue="train").order_by("pk"))
    Job.objects.filter(pk=last.pk).update(queue="general")
    run_jobs("train")
    add_split("train", [40])
    run_jobs()
    study = Study.objects.get()
    assert [run.version for run in study.runs.all()] == [study.version] * len(jobs)
    assert live_model(subject) is None
    table = api(admin).get(f"{STUDIES}{study.pk}/").json()["table"]
    assert sorted((row["settings"]["penalty"], len(row["runs"])) for row in table) == [(1, 2), (100, 2)]
    assert all(row["validation"] > 0.5 and row["spread"] is not None for row in table)
    assert "Spread between seeds" in web(admin).get(address).text

    promote(model=(kept := study.runs.first().model), user=admin)
    assert api(admin).delete(f"{STUDIES}{study.pk}/").status_code == 204
    assert subject.trained_models.get() == kept


def test_the_table_ranks_by_validation_whatever_the_test_photos_say(subject, leaves, admin, api):
    api(admin).post(STUDIES, ABLATION | {"values": [1, 2, 3]}, format="json")
    _, second, third = Study.objects.get().runs.order_by("pk")
    good, poor = (make_model(subject, answers=[("rust", guess)]).scores for guess in ("rust", "healthy"))
    for run, held_out, test in ((second, poor, good), (third, good, poor)):
        run.model = make_model(subject, held_out=held_out, scores=test)
        run.save()
    rows = [(row.settings["penalty"], row.validation, row.test) for row in study_table(Study.objects.get())]
    assert rows == [(3, 1, 0), (2, 0, 1), (1, None, None)]


@pytest.mark.parametrize("method", ["standard", "cnn-svm"])
def test_a_search_is_a_group_of_jobs_that_one_click_cancels(leaves, admin, api, method):
    asked = {"subject": "leaves", "kind": "search", "method": method, "runs": 5}
    study = api(admin).post(STUDIES, asked, format="json").json()
    assert len(study["table"]) == 5
    table = api(admin).post(f"{STUDIES}{study['id']}/cancel/").json()["table"]
    assert {run["state"] for row in table for run in row["runs"]} == {"cancelled"}


@pytest.mark.parametrize(
    "fields",
    [
        {"setting": ""},
        {"setting": "colour"},
        {"values": [1]},
        {"values": [1, {}]},
        {"seeds": 99},
        {"subject": "\x00"},
    ],
)
def test_a_bad_study_starts_nothing(leaves, admin, api, fields):
    assert api(admin).post(STUDIES, ABLATION | fields, format="json").status_code == 400
    assert not Job.objects.exists()


def test_an_examination_uses_todays_labels_and_organs(subject, leaves, add_split, admin, web, run_jobs):
    model = real_model(subject)
    web(admin).post(f"/models/{model.pk}/examine/")
    run_jobs()
    assert "has learnt from every photo" in web(admin).get(model.get_absolute_url()).text

    add_split("test", [20], organ="leaf")
    spot, rust = map(subject.label_named, ["leaf_spot", "rust"])
    subject.items.filter(label=spot).update(label=rust)
    spot.delete()
    subject.labels.filter(pk=rust.pk).update(aliases=["leaf_spot"])
    web(admin).post(f"/models/{model.pk}/examine/")
    run_jobs()
    model.refresh_from_db()
    assert [(row["organ"], row["photos"], row["accuracy"]) for row in model.examination["by_organ"]] == [
        ("leaf", 3, 1)
    ]
    assert [curve["label"] for curve in model.examination["precision_recall"]["curves"]] == [
        "healthy",
        "rust",
    ]
    assert "Mean average precision" in web(admin).get(model.get_absolute_url()).text
