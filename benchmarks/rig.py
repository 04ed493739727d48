"""What the benchmarks of the server share: a throwaway installation on loopback, and its users."""

import io
import json
import os
import random
import re
import tempfile
import time
import uuid
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests

from leafscout.installation import migrate_database, start_django
from mlcore.synthetic import LABELS, draw_leaf
from tests.fixtures.server import SERVICES, Server, eventually, leafscout

SUBJECT = "leaves"
NETWORK = {"method": "succulent-m2", "promote": False}
"""A small network, to keep the train queue busy."""

PEOPLE = """
import json
from webapp.accounts.models import ApiToken, Farm, User
from webapp.subjects.models import Subject

Subject.objects.create(name="Leaves", slug="{subject}")
users = [User.objects.create(username="admin", role="admin")]
for number in range({scouts}):
    users.append(User.objects.create(username=f"scout{{number}}"))
    users[-1].farms.add(Farm.objects.get_or_create(name=f"Farm {{number % 5}}")[0])
print(json.dumps([ApiToken.objects.issue(user=user, name="benchmark") for user in users]))
"""


class Person:
    """Calls the API at whichever address `where()` gives now."""

    def __init__(self, where: Callable[[], str], token: str) -> None:
        self.where, self.session = where, requests.Session()
        self.session.trust_env = False
        # No connection is kept, so that none is closed by the server just as it is used again.
        self.session.headers.update({"Authorization": f"Bearer {token}", "Connection": "close"})

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        response = self.session.request(method, f"{self.where()}/api/v1/{path}", timeout=300, **options)
        if not response.ok:
            raise requests.HTTPError(f"{method} {path}: {response.status_code} {response.text[:200]}")
        return response

    def get(self, path: str) -> Any:
        return self.call("GET", path).json()

    def observe(self, identity: uuid.UUID, photo: bytes) -> requests.Response:
        form = {"id": str(identity), "subject": SUBJECT}
        return self.call("POST", "observations/", data=form, files={"photos": photo})

    def start_import(self, archive: bytes) -> int:
        return self.call("POST", f"subjects/{SUBJECT}/imports/", files={"file": archive}).json()["job"]

    def start_training(self, **recipe: Any) -> int:
        return self.call("POST", f"subjects/{SUBJECT}/retrain/", json=recipe).json()["job"]

    def finished(self, job: int) -> dict[str, Any]:
        while (found := self.get(f"jobs/{job}/"))["state"] in ("queued", "running"):
            time.sleep(0.5)
        if found["state"] != "succeeded":
            raise RuntimeError(f"{found['title']}: {found['error']}")
        return found


def add_people(home: Path, where: Callable[[], str], scouts: int, **settings: str) -> list[Person]:
    """An admin, then the scouts."""
    script = PEOPLE.format(subject=SUBJECT, scouts=scouts)
    made = leafscout(home, "manage", "shell", "--no-imports", "-c", script, **settings)
    assert made.returncode == 0, made.stderr
    return [Person(where, token) for token in json.loads(made.stdout)]


def leaf(label: str, seed: int, side: int = 160) -> bytes:
    draw_leaf(label, seed, side).save(buffer := io.BytesIO(), "JPEG", quality=90)
    return buffer.getvalue()


def dataset(seeds: range, side: int = 160) -> bytes:
    """A ZIP with a synthetic leaf of three labels for each seed."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for label in LABELS[:3]:
            for seed in seeds:
                archive.writestr(f"{label}/{seed}.jpg", leaf(label, seed, side))
    return buffer.getvalue()


def fresh(photos: list[bytes]) -> bytes:
    """Bytes after a picture's end change its hash, so that the server has nothing of it yet."""
    return random.choice(photos) + uuid.uuid4().bytes


def go_live(home: Path, admin: Person, method: str, archive: Path | None = None, **settings: str) -> None:
    """Import a dataset, by default a small synthetic one, and make a model of that method the live one."""
    if archive is None:
        (archive := home.with_name("dataset.zip")).write_bytes(dataset(range(12)))
    script = (
        "from pathlib import Path; from mlcore.progress import SILENT;"
        "from webapp.datasets.importing import import_path; from webapp.subjects.models import Subject;"
        f"import_path(subject=Subject.objects.get(), path=Path({str(archive)!r}), progress=SILENT)"
    )
    imported = leafscout(home, "manage", "shell", "--no-imports", "-c", script, **settings)
    assert imported.returncode == 0, imported.stderr
    admin.finished(admin.start_training(method=method))


def look_inside(home: Path, **settings: str) -> None:
    """Let this process read that installation's database, and no other."""
    for name in SERVICES:
        os.environ.pop(name, None)
    os.environ.update(LEAFSCOUT_HOME=str(home), **settings)
    start_django()


@contextmanager
def empty_home() -> Iterator[None]:
    """Let this process use a new database, with no server."""
    with tempfile.TemporaryDirectory(prefix="leafscout-") as home:
        look_inside(Path(home))
        migrate_database()
        yield


def wait_for_diagnoses(seconds: float) -> None:
    from webapp.jobs.models import Job

    eventually(lambda: not Job.objects.active().filter(kind="diagnose").exists(), seconds)


def wait_until_idle() -> None:
    from webapp.jobs.models import Job

    eventually(lambda: not Job.objects.active().exists(), 3600)


def observation_faults(acknowledged: Collection[uuid.UUID]) -> dict[str, int]:
    from django.db.models import Count

    from webapp.scouting.models import Observation

    rows = Observation.objects.annotate(
        said=Count("diagnoses", distinct=True), held=Count("photos", distinct=True)
    )
    stored = {pk: (said, held) for pk, said, held in rows.values_list("pk", "said", "held")}
    diagnoses = Counter(min(said, 2) for said, _ in stored.values())
    return {
        "observations lost": len(set(acknowledged) - stored.keys()),
        "observations never sent": len(stored.keys() - set(acknowledged)),
        "without exactly one photo": sum(held != 1 for _, held in stored.values()),
        "without a diagnosis": diagnoses[0],
        "with several diagnoses": diagnoses[2],
    }


def peak_megabytes(server: Server, word: str) -> float:
    """Of the largest process that has this word in its command. Linux alone keeps the figure."""
    ids = [process.pid for process in server.descendants() if word in " ".join(process.cmdline())]
    statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in ids)
    return max(map(int, re.findall(r"VmHWM:\s+(\d+)", statuses))) * 1024 / 1e6


def conclude(faults: dict[str, int]) -> None:
    for name, count in faults.items():
        print(f"  {name}: {count}")
    if any(faults.values()):
        raise SystemExit("FAILED")
