import os
import time
import uuid

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from mlcore.errors import Refusal
from mlcore.progress import SILENT
from tests.fixtures.work import stored_photo, upload
from webapp.jobs.claims import claim_next
from webapp.jobs.models import Job
from webapp.jobs.sending import enqueue
from webapp.operations.models import Installation
from webapp.operations.ownership import claim_storage
from webapp.operations.sweeping import ask_for_sweep, clear_scratch, sweep
from webapp.photos.models import Photo
from webapp.photos.storing import take_in
from webapp.storage import walk
from webapp.training.models import live_model


def age(folder):
    for path in folder.rglob("*"):
        os.utime(path, (time.time() - 3 * 86400,) * 2)


def test_the_sweep_takes_only_old_files_that_nothing_names(subject, scout, observe, run_jobs, settings):
    claim_storage()
    observe(scout, 1)
    for name in (live_model(subject).files.name("model.json"), "uploads/1/piece"):
        default_storage.save(name, ContentFile(b"kept"))
    wanted = set(walk(default_storage))
    take_in(upload(2)).write_files()
    stored_photo(3)
    for name in (f"models/{uuid.uuid4()}/model.json", "originals/ab/leafscout-1.part"):
        default_storage.save(name, ContentFile(b"stray"))
    age(settings.MEDIA_ROOT)
    old = set(walk(default_storage))
    take_in(upload(4)).write_files()
    default_storage.save(f"models/{uuid.uuid4()}/model.json", ContentFile(b"about to be linked"))
    wanted |= set(walk(default_storage)) - old
    ask_for_sweep()
    ask_for_sweep()
    run_jobs("general")
    assert Job.objects.get(kind="sweep").state == "succeeded"
    assert set(walk(default_storage)) == wanted
    assert Photo.objects.count() == 1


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
    enqueue("import", {})
    claim_next("general", "worker", {})
    Job.objects.update(started_at="2020-01-01T00:00Z")
    clear_scratch()
    assert len(list(tmp_path.iterdir())) == 4
    Job.objects.all().delete()
    clear_scratch()
    assert {path.name for path in tmp_path.iterdir()} == {"runs", "busy"}
