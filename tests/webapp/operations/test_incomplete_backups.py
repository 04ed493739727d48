import tempfile
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.test import override_settings
from django.utils import timezone
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from mlcore.progress import SILENT
from tests.fixtures.clock import YEAR, clock_ahead
from tests.fixtures.work import stored_photo
from webapp.accounts.models import AuditEntry
from webapp.notices.models import Notice
from webapp.operations.backups import archive, retention, scheduling
from webapp.operations.backups.health import backup_warnings
from webapp.operations.backups.saving import save_backup
from webapp.operations.models import Backup
from webapp.photos.models import file_name
from webapp.training.models import live_model

# A backup reads through a connection of its own, which sees only what is committed.
committed = pytest.mark.django_db(transaction=True)


@pytest.fixture
def original(stocked):
    return file_name(stocked.photos.first().photo_id, "original")


@pytest.fixture
def back_up(admin, run_jobs, settings, tmp_path):
    """back_up(after) is the job of a backup that a worker makes that long from now."""
    settings.BACKUPS = tmp_path
    scheduling.set_plan(user=admin, backups_kept=1)

    def made(after=timedelta(0)):
        with clock_ahead(after):
            job = scheduling.request_backup(user=admin)
            run_jobs("general")
        job.refresh_from_db()
        return job

    return made


@committed
def test_everyone_hears_that_a_backup_is_incomplete(original, back_up, admin, web, api):
    default_storage.delete(original)
    job = back_up()
    words = f"The backup is incomplete. Stored files that are missing or damaged: 1, such as {original}"
    assert (job.state, job.error, Notice.objects.get(user=admin).text) == ("failed", words, words)
    assert backup_warnings() == ["There is no complete backup from the past week.", words]
    assert ">Incomplete<" in web(admin).get("/status/").text
    [listed] = api(admin).get("/api/v1/backups/").json()["results"]
    assert listed.items() >= {"complete": False, "missing_count": 1, "first_missing": original}.items()
    assert AuditEntry.objects.first().action == "incomplete backup"
    path = Path(listed["path"])
    assert archive.missing_files(path) == [original]
    names = [name for name, _content, _size in archive.members(path, archive.FILES)]
    assert len(names) == len(set(names)) > 5


@committed
def test_incomplete_backups_push_out_no_complete_one(original, back_up, tmp_path):
    with default_storage.open(original) as file:
        content = file.read()
    complete = back_up().result["path"]
    default_storage.delete(original)
    latest = [back_up(timedelta(days=day)) for day in (1, 2)][-1].result["path"]
    assert set(map(str, tmp_path.iterdir())) == {complete, latest} == set(map(str, Backup.objects.all()))
    default_storage.save(original, ContentFile(content))
    mended = back_up(timedelta(days=3))
    assert (mended.state, list(map(str, tmp_path.iterdir()))) == ("succeeded", [mended.result["path"]])


@committed
def test_an_incomplete_backup_does_not_replace_the_file_of_an_earlier_one(original, tmp_path):
    save_backup(path := tmp_path / "farm.tar", SILENT)
    before = path.read_bytes()
    default_storage.delete(original)
    assert save_backup(path, SILENT).path == str(tmp_path / "farm-incomplete.tar")
    assert path.read_bytes() == before


@committed
def test_a_damaged_photo_and_a_lost_model_count_but_a_photo_being_deleted_does_not(
    original, subject, tmp_path
):
    default_storage.save(original, ContentFile(b"cut short"))
    default_storage.delete(card := live_model(subject).files.name("model.json"))
    default_storage.delete(file_name(stored_photo(9).digest, "original"))
    assert save_backup(tmp_path / "backup", SILENT).missing_count == 2
    assert archive.missing_files(tmp_path / "backup") == [card, original]


@committed
def test_a_backup_dated_next_year_is_neither_recent_nor_kept_instead_of_todays(stocked, back_up, tmp_path):
    back_up(YEAR)
    Backup.objects.update(created_at=timezone.now() + YEAR)
    assert backup_warnings() == ["There is no backup from the past week."]
    todays = back_up().result["path"]
    assert (list(map(str, tmp_path.iterdir())), backup_warnings()) == ([todays], [])


@hypothesis_settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(missing_counts=st.lists(st.integers(0, 3), min_size=1, max_size=9), kept=st.integers(1, 3))
def test_the_newest_and_the_most_complete_backups_are_kept(db, missing_counts, kept):
    with tempfile.TemporaryDirectory() as folder, override_settings(BACKUPS=Path(folder)):
        made = {}
        for day, count in enumerate(missing_counts, 1):
            path = Path(folder, f"leafscout-auto-2020010{day}T020000Z.tar")
            (path := retention.incomplete_path(path, count) if count else path).touch()
            made[path] = count
            retention.prune(retention.SCHEDULED, kept)
        left = [path for path in made if path.exists()]
    assert left[-kept:] == list(made)[-kept:]
    assert [path for path in left if not made[path]] == [path for path in made if not made[path]][-kept:]
    assert min(map(made.get, left)) == min(missing_counts)
