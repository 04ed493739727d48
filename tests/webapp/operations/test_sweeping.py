import os
import time
import uuid

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from mlcore.errors import Refusal
from mlcore.progress import SILENT
from tests.fixtures.jobs import made_up
from tests.fixtures.work import stored_photo, upload
from webapp.jobs.claims import claim_next
from webapp.jobs.file_deletion import discard_files
from webapp.jobs.models import Job
from webapp.jobs.sending import enqueue
from webapp.operations.models import Installation
from webapp.operations.storage_pairing import MARK, claim_storage
from webapp.operations.strays import delete_strays, find_strays
from webapp.operations.sweeping import ask_for_sweep, clear_scratch, sweep
from webapp.photos.models import Photo
from webapp.photos.storing import take_in
from webapp.scouting.editing import delete_observation
from webapp.scouting.models import Observation
from webapp.storage.local import walk
from webapp.training.models import LiveModel, TrainedModel, live_model
from worker.registry import CHORES
from worker.workspaces import remove_abandoned


def age(folder):
    for path in folder.rglob("*"):
        os.utime(path, (time.time() - 3 * 86400,) * 2)


@pytest.fixture
def unknown(db):
    """What a database that was set aside names, or a crash left."""
    take_in(upload(2)).write_files()
    for name in (f"models/{uuid.uuid4()}/model.json", "uploads/7/piece", "model-uploads/token-model.zip"):
        default_storage.save(name, ContentFile(b"unknown"))
    return set(walk(default_storage))


@pytest.fixture
def known(unknown, subject, scout, observe):
    claim_storage()
    observe(scout, 1)
    default_storage.save(live_model(subject).files.name("model.json"), ContentFile(b"known"))
    return set(walk(default_storage)) - unknown


def test_no_chore_removes_a_file_because_the_database_does_not_know_it(known, unknown, run_jobs, settings):
    age(settings.MEDIA_ROOT)
    for chore in CHORES:
        chore()
    run_jobs("general")
    assert Job.objects.get(kind="sweep").state == "succeeded"
    assert set(walk(default_storage)) == known | unknown


def test_the_sweep_removes_unlinked_photos_and_old_drafts_once_a_day(known, unknown, run_jobs, settings):
    stored_photo(3)
    default_storage.save("originals/ab/leafscout-old.part", ContentFile(b"half"))
    age(settings.MEDIA_ROOT)
    young = default_storage.save("originals/ab/leafscout-young.part", ContentFile(b"half"))
    ask_for_sweep()
    ask_for_sweep()
    run_jobs("general")
    assert Job.objects.get(kind="sweep").state == "succeeded"
    assert set(walk(default_storage)) == known | unknown | {young}
    assert Photo.objects.count() == 1


def test_a_deletion_is_finished_after_a_crash(known, unknown, scout, run_jobs):
    """The test's transaction never commits, so nothing that waits for the commit runs."""
    delete_observation(observation=Observation.objects.get(), editor=scout)
    LiveModel.objects.all().delete()
    TrainedModel.objects.all().delete()
    assert set(walk(default_storage)) == known | unknown
    ask_for_sweep()
    run_jobs("general")
    assert set(walk(default_storage)) == unknown | {MARK}


@pytest.mark.django_db(transaction=True)
def test_discarded_files_go_with_the_commit_and_stay_without_it():
    mine, other = (default_storage.save(f"uploads/1/{name}", ContentFile(b"x")) for name in ("mine", "other"))
    with transaction.atomic():
        discard_files([other])
        transaction.set_rollback(True)
    with transaction.atomic():
        discard_files([mine, "uploads/1"])
        assert default_storage.exists(mine)
    assert (list(walk(default_storage)), Job.objects.count()) == ([other], 0)


def test_old_strays_are_listed_and_deleted_on_request(known, unknown, settings):
    age(settings.MEDIA_ROOT)
    take_in(upload(4)).write_files()
    young = set(walk(default_storage)) - known - unknown
    assert set(find_strays()) == unknown
    delete_strays(find_strays())
    assert set(walk(default_storage)) == known | young


def test_a_stray_that_is_sent_again_after_it_was_listed_stays(unknown, scout, observe, settings):
    age(settings.MEDIA_ROOT)
    listed = find_strays()
    digest = observe(scout, 2).photos.get().photo_id
    delete_strays(listed)
    assert {name.rpartition("/")[2] for name in walk(default_storage)} == {digest}


def test_checkpoints_go_only_with_a_run_that_is_known_to_be_over(db, tmp_path):
    for name in ("unknown", "waiting", "cancelled"):
        (tmp_path / name).mkdir()
    enqueue(made_up("train", workspace="waiting"))
    enqueue(made_up("train", workspace="cancelled")).cancel()
    remove_abandoned(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"unknown", "waiting"}


def test_another_database_never_sweeps_these_files(db, settings):
    claim_storage()
    take_in(upload()).write_files()
    age(settings.MEDIA_ROOT)
    Installation.objects.update(identity=uuid.uuid4())
    with pytest.raises(Refusal, match="another database"):
        sweep(SILENT)
    assert len(list(walk(default_storage))) == 4


def test_a_database_is_refused_storage_that_lacks_its_photos(db, settings, tmp_path):
    stored_photo()
    settings.MEDIA_ROOT = tmp_path
    with pytest.raises(Refusal, match="photos are not in"):
        claim_storage()


def test_scratch_keeps_checkpoints_and_what_may_be_in_use(db, settings, tmp_path):
    settings.SCRATCH = tmp_path
    for name in ("runs/1/checkpoint", "left/upload", "busy/old", "left.upload"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    age(tmp_path)
    (tmp_path / "busy/old").touch()
    enqueue(made_up("import"))
    claim_next("general", "worker", {})
    Job.objects.update(started_at="2020-01-01T00:00Z")
    clear_scratch()
    assert len(list(tmp_path.iterdir())) == 4
    Job.objects.all().delete()
    clear_scratch()
    assert {path.name for path in tmp_path.iterdir()} == {"runs", "busy"}
