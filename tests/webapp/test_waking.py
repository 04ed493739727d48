"""Messages to workers, through a real Redis."""

import subprocess
from contextlib import contextmanager

import redis
from celery import Celery

from tests.fixtures.browser import program
from tests.fixtures.server import eventually
from webapp.jobs import sending


@contextmanager
def broker(socket):
    command = [program("redis-server"), "--port", "0", "--unixsocket", socket, "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            eventually(socket.exists)
            yield redis.Redis(unix_socket_path=str(socket))
        finally:
            server.terminate()


def send(count):
    for _ in range(count):
        sending.wake("general")
        sending.sender.submit(int).result()


def test_messages_share_a_connection_and_flow_again_after_the_broker_restarts(tmp_path_factory, monkeypatch):
    socket = tmp_path_factory.mktemp("r") / "s"
    app = Celery(set_as_current=False, fixups=[], task_publish_retry=False, broker=f"redis+socket://{socket}")
    monkeypatch.setattr(sending, "app", app)
    for _ in range(2):
        send(1)
        with broker(socket) as client:
            send(20)
            assert client.llen("general") == 20
            assert client.info()["total_connections_received"] < 10
