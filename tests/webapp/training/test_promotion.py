import pytest

from mlcore.card import WEIGHTS_FILE
from mlcore.comparison import compare
from mlcore.errors import Refusal
from mlcore.samples import Sample
from tests.fixtures.models import LEAF_LABELS, LEAVES_A_LABEL, make_model, real_model
from webapp.accounts.models import AuditEntry
from webapp.datasets.versions import freeze
from webapp.jobs.models import Job
from webapp.notices.models import Notice
from webapp.scouting.models import Diagnosis, Observation
from webapp.training.models import TrainedModel, live_model
from webapp.training.promotions import delete_model, roll_back
from webapp.training.trials import Verdict, conclude
from worker.candidates import unseen


def swap_labels(items):
    first, second = items[0].label, items[LEAVES_A_LABEL].label
    for item in items[: 2 * LEAVES_A_LABEL]:
        item.label = second if item.label == first else first
        item.save()


def test_a_worse_candidate_waits_with_its_reason_and_photos(
    subject, leaves, held_out, add_split, farm, retrain, admin, agronomist, api, web
):
    live = real_model(subject)
    from_field = add_split("test", range(40, 43), farm=farm)
    swap_labels(leaves)
    candidate = TrainedModel.objects.get(pk=retrain()["model"])
    assert (live_model(subject), candidate.waiting) == (live, True)
    assert "waiting for your decision" in Notice.objects.get(user=admin).text

    agronomist.all_farms = False
    agronomist.save()
    comparison = api(agronomist).get(f"/api/v1/models/{candidate.pk}/").json()["comparison"]
    photos = {origin: tally["photos"] for origin, tally in comparison["by_origin"].items()}
    assert photos == {"field": len(from_field), "imported": len(held_out)}
    assert any("worse on healthy photos" in reason for reason in comparison["reasons"])
    assert "worse on Healthy photos" in web(agronomist).get(candidate.get_absolute_url()).text

    for page in ("differences", "photos"):
        for user, sees_farm in ((admin, True), (agronomist, False)):
            text = web(user).get(f"/models/{candidate.pk}/{page}/").text
            shown = {
                row["item"]
                for row in api(user).get(f"/api/v1/models/{candidate.pk}/{page}/").json()["results"]
            }
            assert (held_out[0].thumbnail_url in text, held_out[0].pk in shown) == (True, True)
            assert (from_field[0].thumbnail_url in text, from_field[0].pk in shown) == (sees_farm, sees_farm)

    cell = (
        api(admin).get(f"/api/v1/models/{candidate.pk}/photos/?truth=healthy&guess={LEAF_LABELS[1]}").json()
    )
    assert cell["count"] == candidate.scores["confusion"]["healthy"][LEAF_LABELS[1]]

    web(admin).post(f"/models/{candidate.pk}/promote/")
    assert (live_model(subject), live_model(subject).waiting) == (candidate, False)


def test_too_few_photos_hold_a_candidate_and_a_later_one_takes_its_place(
    subject, leaves, retrain, web, admin
):
    live = real_model(subject)
    retrain()
    latest = retrain()["model"]
    (waiting,) = subject.trained_models.filter(waiting=True)
    assert (live_model(subject), waiting.pk) == (live, latest)
    assert "too few photos to judge by: 0" in waiting.trial.reasons[0]
    web(admin).post(f"/models/{latest}/decline/")
    assert (live_model(subject), subject.trained_models.filter(waiting=True).count()) == (live, 0)


def test_a_run_that_is_only_tried_is_compared_but_stays_back(subject, held_out, retrain):
    live = real_model(subject)
    tried = TrainedModel.objects.get(pk=retrain(promote=False)["model"])
    assert (live_model(subject), tried.waiting, tried.trial.live) == (live, False, live)


def test_an_old_model_is_judged_by_todays_labels(subject, held_out, retrain, admin, api, web, run_jobs):
    old = real_model(subject)
    healthy, spot, rust = map(subject.label_named, ["healthy", "leaf_spot", "rust"])
    subject.items.filter(label=spot).update(label=rust)
    spot.delete()
    subject.labels.filter(pk=rust.pk).update(name="sick", aliases=["rust", "leaf_spot"])
    subject.labels.filter(pk=healthy.pk).update(name="sound", aliases=["healthy"])
    comparison = TrainedModel.objects.get(pk=retrain()["model"]).trial.comparison
    assert list(comparison.by_label) == ["sick", "sound"]
    assert comparison.overall.live_accuracy > 0.8
    assert "Sick (was rust)" in web(admin).get(old.get_absolute_url()).text


def test_a_broken_live_model_does_not_cost_the_candidate(subject, held_out, retrain):
    make_model(subject, LEAF_LABELS)
    candidate = TrainedModel.objects.get(pk=retrain()["model"])
    assert candidate.waiting
    assert candidate.files.has(WEIGHTS_FILE)
    assert "missing from storage" in candidate.trial.comparison.reasons[0]


def test_a_verdict_against_a_model_that_is_no_longer_live_is_sought_again(subject, held_out, run_jobs):
    former, live, candidate = make_model(subject), real_model(subject), real_model(subject, live=False)
    passed = compare([]).model_copy(update={"reasons": []})
    conclude(candidate=candidate, verdict=Verdict(former, passed), may_go_live=True)
    assert (live_model(subject), Job.objects.get().kind) == (live, "compare")
    run_jobs()
    assert (live_model(subject), candidate.trial.live) == (candidate, live)


def test_a_slow_run_is_judged_on_labels_added_while_it_ran(subject, held_out, retrain, at_stage):
    real_model(subject)
    later = subject.items.filter(label__name="rust")
    later.update(state="removed")

    def add_label():
        later.update(state="kept")
        freeze(subject)

    at_stage("Fitting", add_label)
    candidate = TrainedModel.objects.get(pk=retrain()["model"])
    assert (candidate.version.number, candidate.waiting) == (1, True)
    assert candidate.trial.comparison.by_label["rust"].worse


def test_photos_of_a_plant_that_was_learnt_do_not_judge():
    samples = [
        Sample(digest, open, group=group)
        for digest, group in zip("abcde", ["1", "1", "2", "", ""], strict=True)
    ]
    assert [sample.digest for sample in unseen(samples, {"a", "d"})] == ["c", "e"]


def test_rollbacks_walk_back_and_a_repeated_click_does_not(subject, admin, web, api):
    first, second, third = (make_model(subject) for _ in range(3))
    for _ in range(2):
        web(admin).post(f"/models/{third.pk}/roll-back/")
        assert live_model(subject) == second
    assert api(admin).post(f"/api/v1/models/{second.pk}/rollback/").json()["id"] == first.pk
    with pytest.raises(Refusal, match="no earlier model"):
        roll_back(model=first, user=admin)
    history = api(admin).get("/api/v1/promotions/?subject=leaves").json()["results"]
    assert [(row["number"], row["user"]) for row in history[:3]] == [(1, "admin"), (2, "admin"), (3, None)]
    assert AuditEntry.objects.filter(actor="admin", action="rolled back model").count() == 2


def test_only_a_model_that_nothing_names_is_deleted(
    subject, admin, scout, farm, api, django_capture_on_commit_callbacks
):
    named, live, spare = make_model(subject), make_model(subject), real_model(subject, live=False)
    observation = Observation.objects.create(subject=subject, farm=farm, scout=scout)
    Diagnosis.objects.create(
        observation=observation, model=named, label=subject.labels.first(), confidence=1, sure=True
    )
    for model, cause in ((named, "diagnoses name it"), (live, "is live")):
        assert cause in api(admin).delete(f"/api/v1/models/{model.pk}/").json()["detail"]
    with django_capture_on_commit_callbacks(execute=True):
        delete_model(model=spare, user=admin)
    assert not spare.files.has(WEIGHTS_FILE)
    assert list(subject.trained_models.order_by("number")) == [named, live]
    assert AuditEntry.objects.filter(action="deleted model").count() == 1
