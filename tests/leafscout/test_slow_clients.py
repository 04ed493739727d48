"""One real web process, with clients on loopback that stop part of the way."""

import io
import json
import socket
import sqlite3
import zipfile
from contextlib import ExitStack, closing, suppress
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from leafscout import network
from tests.fixtures.server import leafscout, start
from tests.fixtures.slow import SlowClient, observation_bytes, request_bytes
from tests.fixtures.work import jpeg
from webapp.server.buffering import EXPORTS, THREADS
from webapp.server.middleware import MAX_REQUEST_BYTES
from webapp.storage.home import SQLITE_FILE

PHONES = 200
PHOTO = jpeg() + bytes(100_000)
FILL = """
from webapp.accounts.models import Farm, User
from webapp.subjects.models import Subject
Subject.objects.create(name="Beans", slug="beans")
User.objects.create(username="admin", role="admin")
User.objects.create(username="scout").farms.add(Farm.objects.create(name="Hillside"))
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("slow") / "home"
    server = start(home, "web", "--port", 0, LEAFSCOUT_WEB_PROCESSES="1")
    try:
        assert server.url
        assert leafscout(home, "manage", "shell", "--no-imports", "-c", FILL).returncode == 0
        server.scout, server.admin = server.session("scout"), server.session("admin")
        yield server
    finally:
        server.stop()
    assert "Traceback" not in server.log.read_text(), server.log.read_text()


@pytest.fixture
def connect(server):
    with ExitStack() as stack:
        yield lambda request: stack.enter_context(SlowClient(server.url, request))


def upload(server, photo=PHOTO):
    return observation_bytes(server.scout.headers["Authorization"], "beans", photo)


def count(server):
    with closing(sqlite3.connect(server.home / SQLITE_FILE)) as database:
        return database.execute("SELECT COUNT(*) FROM scouting_observation").fetchone()[0]


def open_files(server, suffix):
    names = []
    for process in server.descendants():
        with suppress(psutil.NoSuchProcess):
            names += [file.path for file in process.open_files()]
    return [name for name in names if name.endswith(suffix)]


def members(response):
    archive = zipfile.ZipFile(io.BytesIO(response.read()))
    return [archive.read(name) for name in archive.namelist()]


def assert_others_are_served(server):
    before = count(server)
    assert requests.get(f"{server.url}/sign-in/", timeout=60).status_code == 200
    with SlowClient(server.url, upload(server)) as quick:
        assert quick.send().answer().status == 201
    assert count(server) == before + 1


def test_slow_uploads_hold_up_nobody_and_all_arrive(server, connect):
    before = count(server)
    phones = [connect(upload(server)).send(2048) for _ in range(PHONES)]
    assert_others_are_served(server)
    for phone in phones:
        phone.send()
    assert [phone.answer().status for phone in phones] == [201] * PHONES
    assert count(server) == before + PHONES + 1
    assert len(open_files(server, ".sqlite3-wal")) <= THREADS


@pytest.mark.parametrize("sent", [0, 20, -5], ids=["nothing", "headers", "form"])
def test_slow_strangers_hold_up_nobody(server, connect, sent):
    form = request_bytes("POST", "/api/v1/jobs/", body=b"name=Hillside")
    strangers = [connect(form).send(sent) for _ in range(PHONES)]
    assert_others_are_served(server)
    assert strangers[-1].send().answer().status == 401


def test_clients_that_do_not_hang_up_hold_up_nobody(server, connect):
    request = request_bytes("GET", "/static/js/site.js", {"Connection": "close"})
    clients = [connect(request).send() for _ in range(PHONES)]
    assert [client.answer().status for client in clients] == [200] * PHONES
    assert_others_are_served(server)


def test_slow_downloads_and_exports_hold_up_nobody(server, connect):
    large = jpeg(1) + bytes(12_000_000)  # More than the sockets' buffers take.
    [photo] = json.load(connect(upload(server, large)).send().answer())["photos"]
    token = {"Authorization": server.admin.headers["Authorization"]}
    original = request_bytes("GET", urlsplit(photo["original_url"]).path, token)
    downloads = [connect(original).send().answer() for _ in range(2 * THREADS)]
    farm = request_bytes("GET", "/api/v1/farms/1/export/", token)
    exports = [connect(farm).send() for _ in range(EXPORTS)]
    begun = [export.answer() for export in exports]
    waiting = connect(farm).send()
    assert_others_are_served(server)
    assert server.scout.head(f"{server.url}/static/js/site.js", timeout=60).status_code == 200
    assert downloads[-1].read() == large
    assert large in members(begun[0])
    assert large in members(waiting.answer())


def test_an_upload_that_is_cut_short_stores_nothing(server, connect):
    before, phone = count(server), connect(upload(server)).send(-100)
    phone.socket.shutdown(socket.SHUT_WR)
    assert (phone.answer().status, count(server)) == (408, before)


@pytest.mark.parametrize(
    ("path", "token", "length", "status"),
    [
        ("/api/v1/observations/", None, 10**6, 401),
        ("/api/v1/observations/", "Bearer unknown", 10**6, 401),
        ("/farms/new/", None, 10**6, 302),
        ("/sign-in/", None, 10**6, 413),
        ("/api/v1/nothing/", "own", 10**6, 404),
        ("/api/v1/observations/", "own", MAX_REQUEST_BYTES + 1, 413),
    ],
)
def test_an_unwanted_body_is_refused_before_it_is_sent(server, connect, path, token, length, status):
    headers = {"Content-Length": length, "Cookie": f"csrftoken={'a' * 32}"}
    if token:
        headers["Authorization"] = server.scout.headers["Authorization"] if token == "own" else token
    assert connect(request_bytes("POST", path, headers)).send().answer().status == status


def test_a_refused_client_that_sends_its_whole_body_gets_its_answer(server, connect):
    assert (
        connect(observation_bytes("Bearer unknown", "beans", bytes(20_000_000))).send().answer().status == 401
    )


def test_a_connection_that_stalls_is_given_up(monkeypatch):
    monkeypatch.setattr(network, "RECEIVE_SECONDS", 1)
    with network.listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        connection, _address = listener.accept()
        with connection, pytest.raises(BlockingIOError):
            connection.recv(1)


def test_a_stop_waits_for_no_stalled_upload(tmp_path):
    server = start(tmp_path / "home", "web", "--port", 0)
    request = request_bytes("POST", "/api/v1/jobs/", {"Expect": "100-continue"}, b"name=Hillside")
    with SlowClient(server.url, request) as stalled:
        assert b"100 Continue" in stalled.send(-5).socket.recv(100)
        assert server.stop() == []
    assert server.process.returncode == 0
