import pytest

from tests.fixtures.datasets import send_archive
from webapp.subjects.models import Subject
from worker.registry import HANDLERS, load_tasks


@pytest.fixture
def subject(db):
    return Subject.objects.create(name="Beans")


@pytest.fixture(autouse=True)
def no_training(monkeypatch):
    """Imports queue training runs and health checks, which have tests of their own."""
    load_tasks()
    monkeypatch.setitem(HANDLERS, "train", lambda jobs: None)
    monkeypatch.setattr("webapp.training.runs.start_check", lambda **arguments: None)


@pytest.fixture
def commits(django_capture_on_commit_callbacks):
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.fixture
def bring(api, admin, subject, run_jobs, commits):
    """bring(files) imports a ZIP of them through the API and the worker."""

    def import_files(files, into=subject, **fields):
        source = send_archive(api(admin), into, files, **fields)
        with commits():
            run_jobs()
        source.refresh_from_db()
        return source

    return import_files
