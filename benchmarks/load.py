"""Scouts send observations to a throwaway server on loopback while a network trains and reports are read.

    python -m benchmarks.load --database sqlite --photos FOLDER
    python -m benchmarks.load --database postgres --photos FOLDER

Then one single-thread worker, and two, clear a backlog. It exits with 1 after any error, loss or duplicate.
"""

import statistics
import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from itertools import islice
from pathlib import Path

import click
import requests

from benchmarks import rig
from tests.fixtures import services
from tests.fixtures.server import eventually, start

REPEAT_EVERY = 20
"""A phone that missed its receipt sends the observation again."""
PATIENCE = 3600


class Load:
    def __init__(self, photos: list[bytes]) -> None:
        self.photos = photos
        self.acknowledged: dict[uuid.UUID, float] = {}
        self.errors: list[str] = []
        self.reads: list[float] = []
        self.sent = threading.Event()

    def timed(self, call: Callable[..., requests.Response], *arguments: object, status: int) -> float | None:
        began = time.perf_counter()
        try:
            if (answered := call(*arguments).status_code) == status:
                return time.perf_counter() - began
            self.errors.append(f"{answered} instead of {status}")
        except requests.RequestException as error:
            self.errors.append(str(error))
        return None

    def send(self, scout: rig.Person, count: int) -> None:
        for number in range(count):
            identity, photo = uuid.uuid4(), rig.fresh(self.photos)
            if seconds := self.timed(scout.observe, identity, photo, status=201):
                self.acknowledged[identity] = seconds
            if number % REPEAT_EVERY == 0:
                self.timed(scout.observe, identity, photo, status=200)

    def read_reports(self, admin: rig.Person) -> None:
        while not self.sent.wait(1):
            for path in (f"report/?subject={rig.SUBJECT}", "observations/", "observations/export.csv"):
                if seconds := self.timed(admin.call, "GET", path, status=200):
                    self.reads.append(seconds)


def percentiles(seconds: list[float]) -> str:
    if len(seconds) < 2:
        return "too few to say"
    cuts = statistics.quantiles(seconds, n=20, method="inclusive")
    return f"median {cuts[9]:.2f} s, 95th percentile {cuts[18]:.2f} s"


def under_load(load: Load, admin: rig.Person, scouts: list[rig.Person], observations: int) -> dict[str, int]:
    from webapp.jobs.models import Job

    training = admin.start_training(**rig.NETWORK, settings={"epochs": 1000})
    eventually(Job.objects.filter(pk=training, state="running").exclude(stage="").exists, PATIENCE)
    shares = [len(range(number, observations, len(scouts))) for number in range(len(scouts))]
    began = time.perf_counter()
    with ThreadPoolExecutor(len(scouts) + 1) as pool:
        pool.submit(load.read_reports, admin)
        try:
            list(pool.map(load.send, scouts, shares))
        finally:
            uploaded = time.perf_counter() - began
            load.sent.set()
    rig.wait_for_diagnoses(PATIENCE)
    answered, count = time.perf_counter() - began, len(load.acknowledged)
    state = admin.call("POST", f"jobs/{training}/cancel/").json()["state"]
    print(f"{len(scouts)} scouts sent {count} observations in {uploaded:.0f} s ({count / uploaded:.1f}/s)")
    print(f"All were diagnosed after {answered:.0f} s ({count / answered:.1f}/s); training was {state}")
    print(f"Uploads: {percentiles(list(load.acknowledged.values()))}\nReports: {percentiles(load.reads)}")
    print("".join(f"{error}\n" for error in load.errors[:10]), end="")
    failed = Job.objects.filter(state="failed").count()
    return {"errors": len(load.errors), "failed jobs": failed} | rig.observation_faults(load.acknowledged)


def stored_bytes(home: Path) -> dict[str, int]:
    from django.db import connection

    query = {
        "sqlite": "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()",
        "postgresql": "SELECT pg_database_size(current_database())",
    }
    with connection.cursor() as cursor:
        cursor.execute(query[connection.vendor])
        sizes = {"database": cursor.fetchone()[0]}
    for folder in ("originals", "previews", "thumbnails"):
        sizes[folder] = sum(file.stat().st_size for file in (home / "files" / folder).glob("*/*"))
    return sizes


def clear_backlog(home: Path, workers: int, size: int, settings: dict[str, str]) -> float:
    """Photos a second, from when the workers are warm."""
    from webapp.jobs.models import Worker
    from webapp.photos.models import CachedResult
    from webapp.scouting.diagnosing import queue_matching
    from webapp.scouting.models import Observation
    from webapp.scouting.priorities import Priority

    CachedResult.objects.all().delete()
    Worker.objects.all().delete()
    backlog = list(Observation.objects.order_by("pk").values_list("pk", flat=True)[:size])
    with ExitStack() as stack:
        for _ in range(workers):
            stack.callback(start(home, "worker", "--queue", "diagnose", OMP_NUM_THREADS="1", **settings).stop)
        eventually(lambda: Worker.objects.count() == workers, PATIENCE)
        began = time.perf_counter()
        queue_matching(Observation.objects.all(), backlog, Priority.BULK)
        rig.wait_for_diagnoses(PATIENCE)
        return len(backlog) / (time.perf_counter() - began)


@click.command(help=__doc__)
@click.option("--database", "engine", type=click.Choice(["sqlite", "postgres"]), default="sqlite")
@click.option(
    "--photos", "source", type=click.Path(path_type=Path), help="JPEGs; by default synthetic leaves."
)
@click.option("--method", type=click.Choice(["standard", "fast"]), default="standard")
@click.option("--scouts", "senders", default=50, show_default=True)
@click.option("--observations", default=2000, show_default=True)
@click.option("--backlog", default=400, show_default=True, help="0 leaves that part out.")
def main(
    engine: str, source: Path | None, method: str, senders: int, observations: int, backlog: int
) -> None:
    if source:
        photos = [path.read_bytes() for path in islice(source.rglob("*.[jJ][pP]*[gG]"), 100)]
    else:
        photos = [rig.leaf("healthy", seed, 384) for seed in range(100, 120)]
    if not photos:
        raise SystemExit(f"There are no JPEGs in {source}.")
    with (
        tempfile.TemporaryDirectory(prefix="leafscout-load-") as folder,
        services.postgres(durable=True) if engine == "postgres" else nullcontext({}) as database,
        services.redis() as broker,
    ):
        home, settings = Path(folder, "home"), database | broker
        server = start(home, "serve", "--port", 0, **settings)
        try:
            url = server.url
            admin, *scouts = rig.add_people(home, lambda: url, senders, **settings)
            rig.go_live(home, admin, method, **settings)
            rig.look_inside(home, **settings)
            before = stored_bytes(home)
            faults = under_load(Load(photos), admin, scouts, observations)
        finally:
            server.stop()
        grown = {name: (size - before[name]) / observations for name, size in stored_bytes(home).items()}
        print("For each photo:", ", ".join(f"{name} {size / 1000:.0f} kB" for name, size in grown.items()))
        if backlog:
            one, two = (clear_backlog(home, workers, backlog, settings) for workers in (1, 2))
            print(f"Backlog: one worker {one:.1f}/s, two {two:.1f}/s; {two / one:.2f} times (goal: 1.7)")
    rig.conclude(faults)


if __name__ == "__main__":
    main()
