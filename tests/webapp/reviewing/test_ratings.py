"""An observation's severity through reviews, undoing and merged labels."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.fixtures.cases import decide, fresh
from webapp.label_edits.merging import merge_labels
from webapp.reviewing.decisions import undo
from webapp.reviewing.history import history
from webapp.scouting.models import Observation

DECISIONS = [("healthy", None), ("healthy", 0), ("rust", None), ("rust", 20), ("blight", 60)]


def rating(case):
    return fresh(case).severity, fresh(case).severity_class


def test_healthy_clears_the_severity_and_undo_brings_it_back(new_case, agronomist):
    case = new_case(severity_class=7)
    healthy = decide(case, agronomist, "healthy")
    assert rating(case) == (None, None)
    assert history(fresh(case))[-1].text == "Corrected: Healthy; severity cleared (was 62.5%)"
    undo(decision=healthy, actor=agronomist)
    assert rating(case) == (62.5, 7)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([None, 60]), st.lists(st.sampled_from(DECISIONS), min_size=2, max_size=4))
def test_undoing_retraces_every_rating(new_case, agronomist, scouts, decisions):
    case, steps = new_case(severity=scouts), []
    for name, severity in decisions:
        before = rating(case)
        steps.append((decide(case, agronomist, name, severity=severity), before))
        assert not (name == "healthy" and fresh(case).severity)
    for made, before in reversed(steps):
        undo(decision=made, actor=agronomist)
        assert rating(case) == before


def test_a_disease_found_after_all_has_its_rating_again(new_case, agronomist):
    case = new_case()
    decide(case, agronomist, "rust", severity=60)
    for name in ("healthy", "healthy", "blight"):
        decide(case, agronomist, name)
    assert rating(case) == (60, None)


@pytest.mark.parametrize("rated", [{"severity": 60}, {"severity_class": 7}])
def test_a_healthy_plant_cannot_be_rated(new_case, review, api, agronomist, rated):
    case = new_case()
    assert "no severity" in review(case, label="healthy", **rated).json()["detail"]
    assert review(case, label="healthy", severity=0).status_code == 201
    edit = api(agronomist).patch(f"/api/v1/observations/{case.pk}/", rated, format="json")
    assert "no severity" in edit.json()["detail"] and rating(case) == (0, None)


def test_a_disease_merged_into_healthy_loses_its_severity(new_case, admin, agronomist, subject):
    case = new_case(severity=60)
    decide(case, agronomist, "rust")
    merge_labels(label=subject.label_named("rust"), into=subject.label_named("healthy"), user=admin)
    assert rating(case) == (None, None)


def test_the_migration_sets_stored_ratings_aside(new_case, agronomist):
    healthy, diseased = new_case(), new_case(severity=30)
    made = decide(healthy, agronomist, "healthy")
    decide(diseased, agronomist, "rust")
    Observation.objects.filter(pk=healthy.pk).update(severity=60)
    migration = import_module("webapp.reviewing.migrations.0002_healthy_has_no_severity")
    migration.set_ratings_aside(apps, SimpleNamespace(connection=connection))
    assert (rating(healthy), rating(diseased)) == ((None, None), (30, None))
    undo(decision=made, actor=agronomist)
    assert rating(healthy) == (60, None)


def test_the_migration_copies_the_standing_reviews_rating(new_case, agronomist):
    rated, replaced, undone = cases = [new_case() for _ in range(3)]
    for case in cases:
        decide(case, agronomist, "rust", severity=20)
    decide(replaced, agronomist, "blight")
    undo(decision=decide(undone, agronomist, "blight", severity=50), actor=agronomist)
    assert [fresh(case).reviewed_severity for case in (rated, replaced, undone)] == [20, None, 20]
    Observation.objects.update(reviewed_severity=None)
    migration = import_module("webapp.reviewing.migrations.0003_copy_reviewed_severity")
    migration.copy_ratings(apps, SimpleNamespace(connection=connection))
    assert [fresh(case).reviewed_severity for case in cases] == [20, None, 20]
