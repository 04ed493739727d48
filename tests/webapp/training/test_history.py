"""Rolling back, deleting and numbering models."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from mlcore.errors import Refusal
from mlcore.inference.model_card import WEIGHTS_FILE
from tests.fixtures.models import make_model, real_model
from webapp.accounts.models import AuditEntry
from webapp.scouting.models import Diagnosis, Observation
from webapp.subjects.models import Subject
from webapp.training.models import ModelCounter, live_model
from webapp.training.promotions import delete_model, predecessor, promote, roll_back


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


@pytest.mark.parametrize(
    ("steps", "way_back"),
    [
        ("1 2 1", [2]),
        ("1 2 3 2", [3, 1]),
        ("1 2 back 3", [1]),
        ("1 2 back 2 3", [2, 1]),
        ("1 2 3 -2", [1]),
        ("1 2 3 back -3", [1]),
        ("1 2 3 4 back -4 -2", [1]),
        ("1 2 -1", []),
    ],
)
def test_rollbacks_visit_each_remaining_model_once(subject, admin, steps, way_back):
    models = {number: make_model(subject, live=False) for number in range(1, 5)}
    for step in steps.split():
        if step == "back":
            roll_back(model=live_model(subject), user=admin)
        elif int(step) < 0:
            delete_model(model=models[-int(step)], user=admin)
        else:
            promote(model=models[int(step)], user=admin)
    assert [roll_back(model=live_model(subject), user=admin).number for _ in way_back] == way_back
    assert predecessor(live_model(subject)) is None


def test_the_button_outlives_the_predecessor_and_goes_only_where_it_says(subject, admin, web):
    first, second, third = (make_model(subject) for _ in range(3))
    delete_model(model=second, user=admin)
    page = web(admin).post(f"/models/{third.pk}/roll-back/", {"to": 2}, follow=True).text
    assert ("Nothing was rolled back" in page, "Roll back to #1" in page) == (True, True)
    web(admin).post(f"/models/{third.pk}/roll-back/", {"to": 1})
    assert live_model(subject) == first


def test_declining_a_model_that_went_live_meanwhile_says_so(subject, admin, web):
    model = make_model(subject)
    assert "made live meanwhile" in web(admin).post(f"/models/{model.pk}/decline/", follow=True).text


def test_a_deleted_models_number_is_not_given_again(subject, admin):
    delete_model(model=make_model(subject, live=False), user=admin)
    assert make_model(subject).number == 2


def test_the_upgrade_counts_on_from_models_that_exist_or_were_deleted(subject, admin):
    other, empty = (Subject.objects.create(name=name) for name in ("Leaves (old)", "Maize"))
    for each in (subject, subject, other):
        make_model(each)
    delete_model(model=make_model(subject, live=False), user=admin)
    ModelCounter.objects.all().delete()
    migration = import_module("webapp.training.migrations.0003_count_model_numbers")
    migration.count_numbers(apps, SimpleNamespace(connection=connection))
    assert [make_model(each).number for each in (subject, other, empty)] == [4, 2, 1]
