from unittest.mock import patch

import pytest

from tests.fixtures.models import LEAVES_A_LABEL, add_leaves
from webapp.datasets.models import Assignment
from webapp.jobs.progress import JobProgress
from webapp.subjects.models import Subject


@pytest.fixture
def subject(db):
    return Subject.objects.create(name="Leaves", slug="leaves")


@pytest.fixture
def add_split(subject):
    """add_split("test", seeds) adds leaves of each label whose split is settled."""

    def add(split, seeds, **fields):
        items = add_leaves(subject, seeds, **fields)
        Assignment.objects.bulk_create(
            Assignment(subject=subject, digest=item.photo_id, split=split) for item in items
        )
        return items

    return add


@pytest.fixture
def leaves(add_split):
    """Enough to train, and the photos that `real_model` has learnt."""
    return add_split("train", range(LEAVES_A_LABEL))


@pytest.fixture
def held_out(leaves, add_split):
    """Enough test photos to judge by."""
    return add_split("test", range(20, 32))


@pytest.fixture
def retrain(subject, admin, api, run_jobs):
    """retrain(**choices) trains `fast` through the API and gives the job as the API shows it."""
    client = api(admin)

    def train(**choices):
        answer = client.post("/api/v1/subjects/leaves/retrain/", {"method": "fast", **choices}, format="json")
        assert answer.status_code == 202, answer.json()
        # The extra views of a small dataset would take most of these tests' time.
        with patch("mlcore.methods.heads.FEW_PHOTOS", 0):
            run_jobs()
        return client.get(f"/api/v1/jobs/{answer.json()['job']}/").json()

    return train


@pytest.fixture
def at_stage(monkeypatch):
    """at_stage(name, act) calls `act` once, as a job reaches the stage."""
    begin, pending = JobProgress.stage, {}

    def stage(self, name, total):
        pending.pop(name.split()[0], lambda: None)()
        begin(self, name, total)

    monkeypatch.setattr(JobProgress, "stage", stage)
    return pending.__setitem__
