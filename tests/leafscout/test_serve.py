import json
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import requests

from tests.fixtures.browser import program
from tests.fixtures.server import environment, eventually, leafscout, refusal, running, start


def test_serve_restarts_what_dies_and_leaves_nothing_behind(tmp_path):
    program("redis-server")
    home = tmp_path / ("a long name " * 12)
    with running(home, "serve") as server:
        assert server.printed("Broker: (.*)") == "a private Redis"
        assert "Make the first admin" in requests.get(server.printed(r"(http\S+/join/\S+)")).text
        assert "already running" in refusal(leafscout(home, "serve", "--port", "0"))
        for word in ("redis-server", "gunicorn", "general", "scheduler"):
            victim = server.child(word)
            victim.kill()
            eventually(lambda word=word, victim=victim: server.child(word) not in (None, victim))
        eventually(server.healthy)
        assert server.stop(signal.SIGINT) == []
        assert server.process.returncode == 0


def test_doctor_finds_the_private_redis_in_the_home():
    """A service's /tmp is its own. This home is short enough for a socket, and needs escaping in a URL."""
    program("redis-server")
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,
        running(Path(folder, "é #1?%20"), "serve") as server,
    ):
        assert [file.name for file in server.home.rglob("*") if file.is_socket()] == ["redis"]
        report = json.loads(leafscout(server.home, "doctor", "--json").stdout)
        assert report["broker"] == "Redis"
        assert not [problem for problem in report["problems"] if "broker" in problem]
        assert server.stop() == []
        assert not (server.home / "private-redis").exists()


def test_a_worker_finds_its_jobs_while_the_broker_is_down(tmp_path):
    home, broker = tmp_path / "home", f"redis+socket://{tmp_path}/nothing"
    assert leafscout(home, "migrate").returncode == 0
    worker = start(home, "worker", "--queue", "general", REDIS_URL=broker, LEAFSCOUT_LOG_LEVEL="INFO")
    try:
        worker.printed("(Cannot connect)")
        send = "from webapp.jobs import payloads, sending; sending.enqueue(payloads.Sweep())"
        assert leafscout(home, "manage", "shell", "-c", send, REDIS_URL=broker).returncode == 0
        worker.printed("(sweep took)")
    finally:
        worker.stop()
    assert worker.process.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a child that its parent died")
def test_a_killed_supervisor_takes_its_children_along(tmp_path):
    with running(tmp_path / "home", "serve") as server:
        assert server.stop(signal.SIGKILL) == []


def test_a_port_in_use_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = leafscout(tmp_path, "serve", "--port", taken.getsockname()[1])
    assert "already in use" in refusal(result)


def test_token_names_what_is_missing(tmp_path):
    assert "leafscout serve" in refusal(leafscout(tmp_path, "token", "nobody"))


@pytest.mark.parametrize(
    "program",
    [
        "import webapp.wsgi, webapp.urls",
        "import django; django.setup(); from worker.registry import load_tasks; load_tasks()",
        "from leafscout.cli import cli; cli(['train', '--help'], standalone_mode=False)",
    ],
    ids=["web", "scheduler", "help"],
)
def test_light_processes_import_no_heavy_library(tmp_path, program):
    check = "import sys; print('heavy:', sorted({'torch', 'sklearn', 'cv2'} & set(sys.modules)))"
    env = environment(tmp_path, DJANGO_SETTINGS_MODULE="webapp.settings")
    output = subprocess.check_output([sys.executable, "-c", f"{program}; {check}"], env=env, text=True)
    assert output.endswith("heavy: []\n")
