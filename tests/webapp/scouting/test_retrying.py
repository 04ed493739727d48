"""Diagnoses that fail for a fault of the machine, as against a fault of the photo."""

from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from mlcore import limits
from mlcore.embeddings.backbones.loading import loaded
from mlcore.inference.model import Model
from tests.fixtures.models import real_model
from tests.fixtures.work import jpeg
from webapp.jobs.claims import MAX_ATTEMPTS
from webapp.jobs.models import Job
from webapp.operations.status import read_status
from webapp.photos.models import file_name
from webapp.scouting.models import Diagnosis
from webapp.scouting.retrying import probe_failures
from worker import model_cache


@pytest.fixture
def model(subject):
    return real_model(subject)


@contextmanager
def missing_weights(model, folder):
    """The folder of weights holds an empty file, as after a copy that failed."""
    (folder / f"{model.card['embedding_key'].split('/')[0]}.safetensors").touch()
    loaded.cache_clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEAFSCOUT_WEIGHTS", str(folder))
        yield "damaged or cut short"


@contextmanager
def moved_away(name, folder):
    path = Path(default_storage.path(name))
    aside = path.rename(folder / "aside")
    yield
    aside.rename(path)


@contextmanager
def missing_model(model, folder):
    model_cache.warm_head.cache_clear()
    with moved_away(model.files.name("model.json"), folder):
        yield "missing from storage"


@contextmanager
def missing_photos(model, folder):
    with moved_away("originals", folder):
        yield "cannot be read"


@contextmanager
def no_memory(model, folder):
    def predict(*_arguments):
        raise MemoryError

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Model, "predict", predict)
        yield "MemoryError"


def held_up():
    return [problem for problem in read_status().problems() if "no diagnosis" in problem]


@pytest.mark.parametrize("fault", [missing_weights, missing_model, missing_photos, no_memory])
def test_status_names_the_fault_and_all_are_diagnosed_when_it_ends(model, send, run_jobs, tmp_path, fault):
    sent = [send(jpeg(seed)) for seed in range(3)]
    with fault(model, tmp_path) as cause:
        run_jobs("diagnose")
        [problem] = held_up()
        assert problem.startswith("3 observations") and cause in problem
        for _minute in range(MAX_ATTEMPTS + 1):
            probe_failures()
            probe_failures()
            assert (Job.objects.active().filter(kind="diagnose").count(), held_up()) == (1, [problem])
            run_jobs("diagnose")
    probe_failures()
    run_jobs("diagnose")
    assert [observation.diagnoses.count() for observation in sent] == [1, 1, 1]
    assert (held_up(), read_status().failed_jobs) == ([], 0)


def test_a_photo_at_fault_is_not_tried_again_and_is_no_problem_of_the_machine(
    model, send, run_jobs, monkeypatch
):
    send()
    monkeypatch.setattr(limits, "MAX_PHOTO_PIXELS", 10)
    run_jobs("diagnose")
    probe_failures()
    assert (Job.objects.get(kind="diagnose").state, held_up()) == ("failed", [])


def test_a_file_that_stays_lost_keeps_no_other_waiting(model, send, run_jobs, tmp_path):
    lost, found = send(jpeg(1)), send(jpeg(2))
    with missing_photos(model, tmp_path):
        run_jobs("diagnose")
    default_storage.delete(file_name(lost.photos.get().photo_id, "original"))
    for _minute in range(2):
        probe_failures()
        run_jobs("diagnose")
    assert Diagnosis.objects.get().observation == found
    assert held_up()[0].startswith("1 observation has")


def test_a_job_that_killed_its_worker_rests_and_then_gets_one_try(model, send):
    job = Job.objects.filter(pk=send().job_id)
    job.update(state="failed", attempts=MAX_ATTEMPTS, error="The worker died.", finished_at=timezone.now())
    probe_failures()
    assert job.get().state == "failed"
    job.update(finished_at=timezone.now() - timedelta(hours=7))
    probe_failures()
    assert (job.get().state, job.get().attempts) == ("queued", MAX_ATTEMPTS - 1)
