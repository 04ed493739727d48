"""Phones upload at 2 KB/s to a throwaway server on loopback, while others use a page and `predict`.

    python -m benchmarks.slow_phones --phones 200

It prints the others' waits before and meanwhile, and exits with 1 after any error, loss or duplicate.
"""

import json
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import click
import requests

from benchmarks import rig
from tests.fixtures.server import start
from tests.fixtures.slow import SlowClient, observation_bytes

BYTES_A_SECOND = 2048
REPEATS = 30
PATIENCE = 30

Calls = dict[str, Callable[[], object]]


def _waits(calls: Calls) -> str:
    def seconds(call: Callable[[], object]) -> float:
        began = time.perf_counter()
        call()
        return time.perf_counter() - began

    times = {name: [seconds(call) for _ in range(REPEATS)] for name, call in calls.items()}
    return "; ".join(
        f"{name} median {1000 * statistics.median(each):.0f} ms, longest {1000 * max(each):.0f} ms"
        for name, each in times.items()
    )


def _trickle(phones: list[SlowClient]) -> list[uuid.UUID]:
    """The ids of the observations that the server acknowledged."""
    while any(phone.unsent for phone in phones):
        for phone in phones:
            phone.send(BYTES_A_SECOND)
        time.sleep(1)
    answers = [json.load(phone.answer()) for phone in phones]
    print("".join(f"Refused: {answer}\n" for answer in answers if "id" not in answer), end="")
    return [uuid.UUID(answer["id"]) for answer in answers if "id" in answer]


def _crowd(url: str, requests_to_send: list[bytes], calls: Calls) -> list[uuid.UUID]:
    with ExitStack() as stack, ThreadPoolExecutor(1) as pool:
        phones = [
            stack.enter_context(SlowClient(url, each)).send(BYTES_A_SECOND) for each in requests_to_send
        ]
        acknowledged = pool.submit(_trickle, phones)
        print(f"With {len(phones)} slow phones: {_waits(calls)}")
        return acknowledged.result()


@click.command(help=__doc__)
@click.option("--phones", type=click.IntRange(1), default=200, show_default=True)
@click.option("--kilobytes", default=120, show_default=True, help="Of each upload.")
def main(phones: int, kilobytes: int) -> None:
    photo = rig.leaf("healthy", 100, 384).ljust(kilobytes * 1000, b"\0")
    with tempfile.TemporaryDirectory(prefix="leafscout-slow-") as folder:
        server = start(Path(folder, "home"), "serve", "--port", 0)
        try:
            url = server.url
            admin, scout = rig.add_people(server.home, lambda: url, 1)
            rig.go_live(server.home, admin, "fast")
            rig.look_inside(server.home)
            rig.wait_until_idle()
            predict = f"subjects/{rig.SUBJECT}/predict/"
            calls: Calls = {
                "page": lambda: requests.get(f"{url}/sign-in/", timeout=PATIENCE).raise_for_status(),
                "predict": lambda: admin.call("POST", predict, files={"photo": photo}),
            }
            calls["predict"]()
            print(f"Alone: {_waits(calls)}")
            token = scout.session.headers["Authorization"]
            uploads = [observation_bytes(token, rig.SUBJECT, rig.fresh([photo])) for _ in range(phones)]
            acknowledged = _crowd(url, uploads, calls)
            rig.wait_for_diagnoses(600)
            print(f"Peak memory of a web process: {rig.peak_megabytes(server, 'gunicorn'):.0f} MB")
            faults = {"refused": phones - len(acknowledged)} | rig.observation_faults(acknowledged)
        finally:
            server.stop()
    rig.conclude(faults)


if __name__ == "__main__":
    main()
