import threading

import pytest
from django.db import connection

from tests.fixtures.cases import decide, diagnose, fresh, make_case, notices
from tests.fixtures.work import upload
from webapp.datasets.models import Item
from webapp.label_edits.merging import merge_labels
from webapp.reviewing.decisions import Conflict, state_of
from webapp.reviewing.models import Review, standing_review
from webapp.scouting.editing import add_photos, delete_observation, edit_observation
from webapp.scouting.models import Urgency


def items(case):
    return sorted(Item.objects.filter(observation_id=case.pk).values_list("label__name", flat=True))


@pytest.fixture
def undo(api, agronomist):
    def post(*reviews, by=agronomist):
        ids = [review.pk for review in reviews]
        return api(by).post("/api/v1/reviews/undo/", {"reviews": ids}, format="json")

    return post


@pytest.mark.parametrize(
    ("given", "outcome", "labels"),
    [
        ({"label": "rust"}, "confirmed", ["rust"]),
        ({"label": " Leaf Spot"}, "corrected", ["leaf_spot"]),
        ({"outcome": "confirmed", "labels": ["healthy"]}, "corrected", ["healthy"]),
        ({"labels": ["rust", "RUST"]}, "confirmed", ["rust"]),
        ({"outcome": "several", "labels": ["rust", "blight"]}, "several", ["blight", "rust"]),
        ({"outcome": "retake", "labels": []}, "retake", []),
        ({"outcome": "laboratory", "label": None}, "laboratory", []),
        ({"outcome": "unusable"}, "unusable", []),
    ],
)
def test_a_review_shows_beside_the_diagnosis(new_case, review, api, scout, given, outcome, labels):
    case = new_case(photos=2)
    assert review(case, **given).status_code == 201
    shown = api(scout).get(f"/api/v1/observations/{case.pk}/").json()
    single = labels[0] if len(labels) == 1 else None
    assert shown["review"].items() >= {"outcome": outcome, "labels": labels, "label": single}.items()
    assert shown["diagnosis"]["label"] == "rust"
    case = fresh(case)
    assert (case.outcome, [label.name for label in case.labels.all()]) == (outcome, labels)
    assert case.reviewed_at
    assert items(case) == ([single] * 2 if single else [])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "Name a label"),
        ({"label": "rsut"}, "Did you mean “rust”"),
        ({"label": "mosaic", "new_labels": ["mosiac"]}, "no label “mosaic”"),
        ({"label": "\u200b", "new_labels": ["\u200b"]}, "needs a name"),
        ({"label": "ru\0st"}, "Null"),
        ({"label": ["rust"]}, "valid string"),
        ({"label": "rust", "labels": ["blight"]}, "not both"),
        ({"labels": "rust"}, "list"),
        ({"labels": ["healthy", "mosaic"], "new_labels": ["mosaic"]}, "both healthy and diseased"),
        ({"outcome": "several", "labels": ["rust"]}, "two labels"),
        ({"outcome": "unusable", "label": "rust"}, "takes no labels"),
        ({"outcome": "fine"}, "not a valid choice"),
        ({"label": "rust", "severity": 101}, "0 to 100"),
        ({"label": "rust", "severity": "nan"}, "everity"),
        ({"label": "rust", "severity": 10**400}, "everity"),
        ({"label": "rust", "severity_class": 13}, "not a valid choice"),
        ({"label": "rust", "severity": 5, "severity_class": 3}, "not both"),
        ({"label": "rust", "left_out": [987654]}, "not one of this observation's"),
        ({"label": "rust", "comment": "x" * 4001}, "4000"),
    ],
)
def test_bad_input_changes_nothing(new_case, review, subject, given, cause):
    response = review(new_case(photos=0), **given)
    assert response.status_code == 400
    assert cause in response.content.decode()
    assert not Review.objects.exists()
    assert subject.labels.count() == 4


def test_who_may_review(new_case, review, undo, api, scout, neighbour, outsider, admin):
    case = new_case()
    assert [review(case, by, label="rust").status_code for by in (scout, outsider, admin)] == [403, 404, 201]
    assert [undo(standing_review(fresh(case)), by=by).status_code for by in (scout, outsider)] == [403, 404]
    for part in ("reviews", "history", "comments"):
        address = f"/api/v1/observations/{case.pk}/{part}/"
        assert [api(by).get(address).status_code for by in (scout, neighbour, outsider)] == [200, 404, 404]


def test_a_dataset_starts_from_nothing(new_case, review, subject):
    case = new_case(None)
    assert review(case, label="Mosaic virus", new_labels=["mosaic virus"]).json()["outcome"] == "confirmed"
    assert items(case) == ["Mosaic virus"]
    assert Item.objects.get().farm == case.farm


def test_a_photo_can_be_left_out(new_case, review):
    case = new_case(photos=2)
    kept, dropped = case.photos.all()
    review(case, label="rust", left_out=[dropped.pk])
    assert Item.objects.get().photo == kept.photo


def test_undo_steps_back_through_earlier_reviews(new_case, agronomist, undo):
    case = new_case(photos=2, severity_class=3)
    first = decide(case, agronomist, "rust", left_out=[case.photos.first().pk], severity=40)
    second = decide(case, agronomist, "blight", severity_class=7)
    assert (items(case), fresh(case).severity) == (["blight"] * 2, 62.5)
    assert str(case.pk) in undo(first).json()["skipped"]

    undo(second)
    case = fresh(case)
    assert (standing_review(case), case.outcome, case.reviewed_at) == (first, "confirmed", first.created_at)
    assert (items(case), case.severity, case.severity_class) == (["rust"], 40, None)

    undo(first)
    case = fresh(case)
    assert (standing_review(case), case.outcome, case.reviewed_at, items(case)) == (None, "", None, [])
    assert (case.severity, case.severity_class, case.labels.count()) == (4.5, 3, 0)
    assert [str(each) for each in case.reviews.all()] == ["Confirmed: Rust", "Corrected: Blight"]


def test_undo_keeps_a_rating_changed_since(new_case, agronomist, colleague, undo):
    case = new_case(severity=5)
    made = decide(case, agronomist, "rust", severity=40)
    edit_observation(observation=case, editor=colleague, severity=60)
    undo(made)
    assert fresh(case).severity == 60


def test_another_photo_returns_the_case_to_the_queue(new_case, agronomist, scout, undo):
    case = new_case()
    asked = decide(case, agronomist, outcome="retake")
    add_photos(observation=case, editor=scout, files=[upload(9999)])
    assert standing_review(fresh(case)) is None
    assert undo(asked).json()["skipped"]
    undo(decide(case, agronomist, "rust"))
    assert fresh(case).outcome == ""


def test_a_reviewed_observation_can_be_deleted(new_case, agronomist, admin):
    case = new_case()
    decide(case, agronomist, "rust")
    decide(case, agronomist, "blight")
    delete_observation(observation=case, editor=admin)
    assert not Item.objects.exists()
    with pytest.raises(Conflict):
        decide(case, agronomist, "rust")


@pytest.mark.parametrize("change", ["review", "diagnosis", "photo"])
def test_a_case_that_changed_is_not_decided(new_case, review, api, agronomist, colleague, scout, change):
    case = new_case()

    def state():
        return api(agronomist).get(f"/api/v1/queue/{case.pk}/").json()["state"]

    seen = state()
    {
        "review": lambda: decide(case, colleague, "blight"),
        "diagnosis": lambda: diagnose(case, "blight"),
        "photo": lambda: add_photos(observation=case, editor=scout, files=[upload(9999)]),
    }[change]()
    refused = review(case, label="rust", seen=seen)
    assert refused.status_code == 409
    assert ("colleague decided" in refused.json()["detail"]) == (change == "review")
    assert review(case, label="rust", seen=state()).status_code == 201


def test_a_script_that_replaces_a_review_tells_both_sides(new_case, review, colleague):
    case = new_case()
    first = decide(case, colleague, "blight")
    assert review(case, label="rust").json()["replaces"] == first.pk
    assert "agronomist reviewed" in notices(colleague)[0]


@pytest.mark.django_db(transaction=True)
def test_of_two_reviewers_at_once_one_wins(new_case, agronomist, colleague):
    case = new_case()
    seen, start, refused = state_of(case), threading.Barrier(2), []

    def race(reviewer, name):
        start.wait()
        try:
            decide(case, reviewer, name, seen=seen)
        except Conflict:
            refused.append(name)
        finally:
            connection.close()

    threads = [threading.Thread(target=race, args=a) for a in ((agronomist, "rust"), (colleague, "blight"))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted([*refused, *items(case)]) == ["blight", "rust"]
    assert Review.objects.count() == 1


def test_confirming_many_passes_over_what_changed(new_case, subject, api, outsider, neighbour, colleague):
    plain, rescored, decided, blank = (make_case(subject, neighbour, a) for a in ("rust",) * 3 + (None,))
    cases = [{"id": c.pk, "seen": state_of(c)} for c in (plain, rescored, decided, blank, new_case())]
    diagnose(rescored, "blight")
    decide(decided, colleague, "healthy")
    result = api(outsider).post("/api/v1/reviews/confirm/", {"cases": cases}, format="json").json()
    assert [(made["observation"], made["label"]) for made in result["reviews"]] == [(str(plain.pk), "rust")]
    assert set(result["skipped"]) == {str(case["id"]) for case in cases[1:]}
    assert Review.objects.count() == 2


@pytest.mark.parametrize(
    ("given", "merged", "into", "result"),
    [
        (["rust", "leaf_spot"], "leaf_spot", "rust", "Confirmed: Rust"),
        (["blight", "leaf_spot"], "leaf_spot", "blight", "Corrected: Blight"),
        (["rust", "leaf_spot"], "leaf_spot", "healthy", "Confirmed: Rust"),
        (["leaf_spot"], "rust", "leaf_spot", "Confirmed: Leaf spot"),
        (["rust", "leaf_spot", "blight"], "leaf_spot", "rust", "Several diseases: Blight, Rust"),
    ],
)
def test_a_review_follows_a_merge_of_labels(new_case, subject, admin, undo, given, merged, into, result):
    standing, replaced = new_case(), new_case()
    for case in (standing, replaced):
        decide(case, admin, *given)
    later = decide(replaced, admin, outcome="laboratory")
    merge_labels(label=subject.label_named(merged), into=subject.label_named(into), user=admin)
    assert (fresh(replaced).outcome, items(replaced)) == ("laboratory", [])
    undo(later)
    for case in map(fresh, (standing, replaced)):
        assert (str(standing_review(case)), case.outcome) == (result, standing_review(case).outcome)
        assert items(case) == ([case.labels.get().name] if case.outcome != "several" else [])


@pytest.mark.parametrize("notifiable", ["rust", "leaf_spot"])
def test_waiting_cases_go_first_once_merged_with_a_notifiable_label(new_case, subject, admin, notifiable):
    case = new_case()
    subject.labels.update(notifiable=False)
    subject.labels.filter(name=notifiable).update(notifiable=True)
    assert case.urgency != Urgency.NOTIFIABLE
    merge_labels(label=subject.label_named("rust"), into=subject.label_named("leaf_spot"), user=admin)
    assert fresh(case).urgency == Urgency.NOTIFIABLE
