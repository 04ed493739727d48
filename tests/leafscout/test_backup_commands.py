"""Backing up, restoring and going back, with the commands, on each kind of database and storage."""

import json
import os
import subprocess
import time

import pytest

from mlcore.limits import MB
from tests.fixtures import services
from tests.fixtures.browser import program
from tests.fixtures.server import COMMAND, environment, leafscout, refusal
from webapp.operations.backups import archive

STOCK = f"""
import random
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from mlcore.inference.model_card import MODEL_FILES
from tests.fixtures.models import make_model
from tests.fixtures.people import make_user
from tests.fixtures.work import upload
from webapp.accounts.models import Farm
from webapp.scouting.observations import create_observation
from webapp.subjects.models import Subject

number = Farm.objects.count()
subject = Subject.objects.create(name=f"Beans {{number}}", slug=f"beans-{{number}}")
files = make_model(subject).files
for name, size in zip(sorted(MODEL_FILES), [{9 * MB}, 0, 100, 100]):  # In several parts, and empty.
    default_storage.save(files.name(name), ContentFile(random.randbytes(size)))
scout = make_user(f"scout-{{number}}", "scout", Farm.objects.create(name=f"Ферма {{number}}"))
create_observation(scout=scout, subject=subject, files=[upload(number)], note="🌱", latitude=0.3, longitude=1)
"""
CONTENTS = """
import hashlib, json
from django.core.files.storage import default_storage
from webapp.scouting.models import Observation
from webapp.storage.local import walk

stored = {name: default_storage.open(name).read() for name in walk(default_storage)}
files = {name: hashlib.sha256(content).hexdigest() for name, content in stored.items()}
rows = Observation.objects.order_by("created_at").values("id", "farm__name", "note", "taken_at", "latitude")
print(json.dumps({"files": files, "observations": list(rows)}, default=str))
"""
CHORES = """
from webapp.jobs.models import Job
from worker.registry import CHORES, load_tasks
from worker.job_runner import drain

load_tasks()
for chore in CHORES:
    chore()
drain("general", "tests")
assert Job.objects.get(kind="sweep").state == "succeeded"
"""


class Installation:
    def __init__(self, home, **settings):
        self.home, self.settings = home, settings

    def attempt(self, *arguments):
        return leafscout(self.home, *arguments, **self.settings)

    def run(self, *arguments):
        result = self.attempt(*arguments)
        assert result.returncode == 0, result.stderr
        return result

    def shell(self, script):
        return self.run("manage", "shell", "--no-imports", "-c", script).stdout

    def contents(self):
        return json.loads(self.shell(CONTENTS))


def stocked(home, **settings):
    installation = Installation(home, **settings)
    installation.run("migrate")
    installation.shell(STOCK)
    return installation


@pytest.fixture
def bucket():
    program("weed")
    with services.s3() as settings:
        yield settings


@pytest.fixture
def databases():
    program("initdb", *map(str, services.DEBIAN_INITDB))
    with services.postgres() as first, services.postgres() as second:
        yield first, second


def test_a_backup_of_postgresql_and_s3_restores_there_and_on_one_machine(databases, bucket, tmp_path):
    first = stocked(tmp_path / "first", **databases[0], **bucket)
    first.run("backup", backup := tmp_path / "farm.tar")
    contents = first.contents()
    assert len(contents["files"]) > 5
    assert not (first.home / "files").exists()

    second = Installation(tmp_path / "second", **databases[1], **bucket)
    assert "is not empty" in refusal(second.attempt("restore", backup))
    second.settings["LEAFSCOUT_S3_BUCKET"] = "leafscout/restored"
    for restored in (second, Installation(tmp_path / "single")):
        restored.run("restore", backup)
        assert restored.contents() == contents
    second.shell(STOCK)
    assert len(second.contents()["observations"]) == 2

    [lost] = [name for name in contents["files"] if name.startswith("originals/")]
    first.shell(f"from django.core.files.storage import default_storage; default_storage.delete({lost!r})")
    assert refusal(first.attempt("backup", backup)).endswith(f"missing or damaged: 1, such as {lost}")
    assert archive.missing_files(backup) == []
    partial = Installation(tmp_path / "partial")
    assert lost in partial.run("restore", tmp_path / "farm-incomplete.tar").stderr
    assert partial.contents()["files"].keys() == contents["files"].keys() - {lost}


def test_going_back_destroys_nothing_that_was_added_since_the_upgrade(tmp_path):
    server = stocked(tmp_path / "home")
    server.shell("from leafscout.schema import save_database; save_database()")
    before = server.contents()["files"]
    server.shell(STOCK)
    after = server.contents()["files"]
    for path in server.home.glob("leafscout.sqlite3*"):
        path.rename(tmp_path / path.name)
    server.run("restore", *(server.home / "backups").iterdir())
    for path in (server.home / "files").rglob("*"):
        os.utime(path, (time.time() - 30 * 86400,) * 2)
    server.shell(CHORES)
    assert set(server.run("strays").stdout.split()) == after.keys() - before.keys()

    for answer, left in (("n", after), ("y", before)):
        command = [*COMMAND, "strays", "--delete"]
        subprocess.run(command, input=answer, env=environment(server.home), text=True, capture_output=True)
        assert server.contents()["files"] == left


def test_coming_forward_again_says_what_to_move_and_brings_back_everything(tmp_path):
    server = stocked(tmp_path / "home")
    server.run("backup", newer := tmp_path / "newer.tar")
    contents = server.contents()
    for path in server.home.glob("leafscout.sqlite3*"):
        path.rename(tmp_path / path.name)
    assert "Move it elsewhere" in refusal(server.attempt("restore", newer))
    (server.home / "files").rename(tmp_path / "files")
    server.run("restore", newer)
    assert server.contents() == contents
