"""The whole loop on PostgreSQL, Redis and S3, with each process in a home of its own."""

import json
import os
import uuid
from contextlib import ExitStack

import pytest

from benchmarks import rig
from tests.fixtures import services
from tests.fixtures.server import eventually, leafscout, refusal, running, start
from worker.shared_embedding import SHARE

pytestmark = pytest.mark.skipif(not os.environ.get("CI"), reason="takes minutes; set CI=true to run it")
PATIENCE = 900


def succeed(home, *arguments, **settings):
    result = leafscout(home, *arguments, **settings)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_one_machine_grows_into_several_and_comes_back_from_a_backup(tmp_path):
    first, photo = tmp_path / "first", rig.leaf("healthy", 500)
    earlier, later = uuid.uuid4(), uuid.uuid4()

    def predict():
        return scout.call("POST", f"subjects/{rig.SUBJECT}/predict/", files={"photo": photo}).json()

    def diagnosed(identity):
        eventually(lambda: scout.get(f"observations/{identity}/")["diagnosis"], PATIENCE)
        return scout.get(f"observations/{identity}/")

    def original(observation):
        return scout.call("GET", observation["photos"][0]["url"].partition("/api/v1/")[2]).content

    with running(first, "serve") as server:
        admin, scout = rig.add_people(first, lambda: server.url, 1)
        rig.go_live(first, admin, "fast")
        scout.observe(earlier, photo)
        before, answer = diagnosed(earlier), predict()
        pixels = original(before)

    with ExitStack() as stack:
        shared = {"LEAFSCOUT_SECRET_KEY": "shared" * 9, "OMP_NUM_THREADS": "1", "LEAFSCOUT_LOG_LEVEL": "INFO"}
        for service in (services.postgres, services.redis, services.s3):
            shared |= stack.enter_context(service())
        succeed(first, "move", **shared)
        without_bucket = shared | {"LEAFSCOUT_S3_BUCKET": ""}
        assert "are not in" in refusal(leafscout(tmp_path / "stray", "scheduler", **without_bucket))
        parts = {queue: ["worker", "--queue", queue] for queue in ("diagnose", "general", "train")}
        started = {}
        for name, arguments in (parts | {"scheduler": ["scheduler"]}).items():
            started[name] = start(tmp_path / name, *arguments, **shared)
            stack.callback(lambda part=started[name]: (part.stop(), print(part.log.read_text())))
        server = stack.enter_context(running(tmp_path / "web", "web", **shared))
        assert diagnosed(earlier)["diagnosis"] == before["diagnosis"]
        assert original(diagnosed(earlier)) == pixels
        assert predict()["confidence"] == pytest.approx(answer["confidence"], abs=1e-3)

        imported = admin.finished(admin.start_import(rig.dataset(range(100, 100 + SHARE * 3 // 4), side=96)))
        assert admin.finished(imported["result"]["training_job"])["model"]
        started["train"].printed("(embed took)")
        scout.observe(later, rig.leaf("healthy", 501))
        diagnosed(later)
        admin.call("POST", f"observations/{later}/review/", json={"label": "healthy"})
        assert admin.finished(admin.start_training())["model"]
        assert str(later) in admin.call("GET", "observations/export.csv").text
        assert json.loads(succeed(tmp_path / "web", "doctor", "--json", **shared))["problems"] == []
        answer = predict()
        succeed(tmp_path / "web", "backup", tmp_path / "backup", **shared)
        assert not any((tmp_path / name / "files").exists() for name in (*started, "web"))

    succeed(tmp_path / "last", "restore", tmp_path / "backup")
    with running(tmp_path / "last", "serve") as server:
        assert diagnosed(later)["review"]["label"] == "healthy"
        assert original(diagnosed(earlier)) == pixels
        assert predict()["confidence"] == pytest.approx(answer["confidence"], abs=1e-3)
