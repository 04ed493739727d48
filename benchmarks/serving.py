"""What the server adds to a prediction: one large photo through `predict`, and many through the queue.

    python -m benchmarks.serving http://127.0.0.1:8000 ADMIN_TOKEN SUBJECT PHOTOS_FOLDER

Run it on the server's machine, since the same model runs in this process for comparison. It deletes the
observations that it sends.
"""

import argparse
import io
import shutil
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import requests
from PIL import Image

from mlcore.batches import batched
from mlcore.card import CARD_FILE
from mlcore.files import files_in, predict_files
from mlcore.model import Model
from mlcore.photos import read_photo

TWELVE_MEGAPIXELS = (4000, 3000)
LANES = 3  # As the bulk upload page.


class Server:
    def __init__(self, url: str, token: str, subject: str) -> None:
        self.api, self.subject, self.session = f"{url.rstrip('/')}/api/v1", subject, requests.Session()
        self.session.headers["Authorization"] = f"Bearer {token}"

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        response = self.session.request(method, f"{self.api}/{path}", timeout=300, **options)
        if not response.ok:
            raise SystemExit(f"{method} {path}: {response.status_code} {response.text[:300]}")
        return response

    def predict(self, photo: Path) -> dict[str, Any]:
        files = {"photo": photo.read_bytes()}
        return self.call("POST", f"subjects/{self.subject}/predict/", files=files).json()

    def download(self, model: int, folder: Path) -> Model:
        (archive := folder / "model.zip").write_bytes(self.call("GET", f"models/{model}/download/").content)
        shutil.unpack_archive(archive, folder)
        return Model.load(next(folder.rglob(CARD_FILE)).parent)

    def send(self, photo: Path, farm: int | None) -> str:
        form = {"id": str(uuid.uuid4()), "subject": self.subject, "farm": farm, "bulk": True}
        return self.call("POST", "observations/", data=form, files={"photos": photo.read_bytes()}).json()[
            "id"
        ]

    def states(self, ids: list[str]) -> set[str]:
        found = self.call("GET", "observations/", params={"ids": ",".join(ids)}).json()["results"]
        return {observation["diagnosis_state"] for observation in found}


def enlarged(source: str) -> bytes:
    """With grain, so that it is as many bytes and as slow to decode as a phone's photo."""
    pixels = np.asarray(read_photo(source).image.resize(TWELVE_MEGAPIXELS), np.int16)
    grain = np.random.default_rng(0).integers(-8, 9, (*pixels.shape[:2], 1), np.int16)
    Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)).save(
        file := io.BytesIO(), "JPEG", quality=92
    )
    return file.getvalue()


def fresh_copies(sources: list[str], count: int, folder: Path) -> list[Path]:
    """Bytes after a picture's end change its hash, so the server has cached nothing of it."""
    copies = [folder / f"{number}.photo" for number in range(count)]
    for copy, source in zip(copies, cycle(sources)):
        copy.write_bytes(Path(source).read_bytes() + uuid.uuid4().bytes)
    return copies


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def one_photo(server: Server, model: Model, photo: Path, repeats: int) -> None:
    direct, served = [], []
    for _ in range(repeats + 1):
        direct.append(seconds(lambda: list(predict_files(model, [str(photo)]))))
        time.sleep(0.2)  # The runtime's threads spin for a while, on the cores that the other side needs.
        served.append(seconds(lambda: server.predict(photo)))
        time.sleep(0.2)
    here, there = statistics.median(direct[1:]), statistics.median(served[1:])
    print(
        f"12 megapixels ({photo.stat().st_size / 1e6:.1f} MB), median of {repeats}: in process "
        f"{here * 1000:.0f} ms, through the API {there * 1000:.0f} ms; "
        f"{there / here:.2f} times (goal: at most 2)"
    )


def many_photos(server: Server, model: Model, photos: list[Path], farm: int | None) -> None:
    here = seconds(lambda: list(predict_files(model, map(str, photos))))
    start = time.perf_counter()
    with ThreadPoolExecutor(LANES) as pool:
        ids = list(pool.map(lambda photo: server.send(photo, farm), photos))
    uploaded = time.perf_counter() - start
    # One worker takes jobs in order, so the last to be sent are the last to be answered.
    while "waiting" in server.states(ids[-2 * LANES :]):
        time.sleep(0.25)
    there = time.perf_counter() - start
    states = set().union(*map(server.states, batched(ids, 50)))
    for pk in ids:
        server.call("DELETE", f"observations/{pk}/")
    if states != {"done"}:
        raise SystemExit(f"Not every observation was diagnosed: {', '.join(sorted(states))}.")
    print(
        f"{len(photos)} photos: in process {len(photos) / here:.1f}/s, through upload, queue and worker "
        f"{len(photos) / there:.1f}/s (uploaded in {uploaded:.1f} s); {here / there:.0%} (goal: at least 70%)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("url", "token", "subject", "folder"):
        parser.add_argument(name)
    parser.add_argument("--farm", type=int, help="a farm's id, where there are several")
    parser.add_argument("--photos", type=int, default=500, help="0 times the single photo alone")
    parser.add_argument("--repeats", type=int, default=20)
    given = parser.parse_args()
    server = Server(given.url, given.token, given.subject)
    jpegs = (path for path in files_in(given.folder) if path.lower().endswith((".jpg", ".jpeg")))
    if not (sources := list(islice(jpegs, given.photos + 1))):
        raise SystemExit(f"There are no JPEGs in {given.folder}.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (large := folder / "large.jpg").write_bytes(enlarged(sources[0]))
        model = server.download(server.predict(large)["model"], folder)
        print(f"Method: {model.card.method}")
        one_photo(server, model, large, given.repeats)
        if given.photos:
            many_photos(server, model, fresh_copies(sources, given.photos, folder), given.farm)


if __name__ == "__main__":
    main()
