"""What the server adds to a prediction, and the memory that it takes: python -m benchmarks.serving DATASET

A throwaway server learns the dataset. Its model then answers in this process and through the API: one
12-megapixel photo, the same while a network trains, and many photos through upload, queue and worker.
"""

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

import click
import numpy as np
from PIL import Image

from benchmarks import rig
from mlcore import devices
from mlcore.datasets.reading import open_dataset
from mlcore.images.decoding import read_photo
from mlcore.inference.file_stream import predict_files
from mlcore.inference.model import Model
from mlcore.inference.model_card import CARD_FILE
from mlcore.inference.model_folder import read_model_folder
from tests.fixtures.server import eventually, start

TWELVE_MEGAPIXELS = (4000, 3000)
LANES = 3  # As the bulk upload page.
REPEATS = 20
CROWD = 10
"""Scouts who send 12-megapixel photos at once, before memory is read."""


def unseen_photos(dataset: Path, count: int) -> list[bytes]:
    with open_dataset(dataset) as opened:
        samples = islice(cycle(sorted(opened.samples, key=lambda sample: sample.digest)), count)
        return [rig.fresh([sample.open().read()]) for sample in samples]


def enlarged(photo: bytes) -> bytes:
    """With grain, so that it is as many bytes and as slow to decode as a phone's photo."""
    pixels = np.asarray(read_photo(io.BytesIO(photo)).image.resize(TWELVE_MEGAPIXELS), np.int16)
    grain = np.random.default_rng(0).integers(-8, 9, (*pixels.shape[:2], 1), np.int16)
    image = Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8))
    image.save(file := io.BytesIO(), "JPEG", quality=92)
    return file.getvalue()


def predict(caller: rig.Person, photo: bytes) -> int:
    """The id of the model that answered."""
    return caller.call("POST", f"subjects/{rig.SUBJECT}/predict/", files={"photo": photo}).json()["model"]


def download(admin: rig.Person, model: int, folder: Path) -> Model:
    (archive := folder / "model.zip").write_bytes(admin.call("GET", f"models/{model}/download/").content)
    shutil.unpack_archive(archive, folder / "model")
    return read_model_folder(next((folder / "model").rglob(CARD_FILE)).parent)


def seconds(work: Callable[[], object]) -> float:
    time.sleep(0.2)  # The runtime's threads spin for a while, on the cores that the other side needs.
    begun = time.perf_counter()
    work()
    return time.perf_counter() - begun


def median_ms(work: Callable[[], object]) -> float:
    return 1000 * statistics.median(seconds(work) for _ in range(REPEATS))


def many_photos(scout: rig.Person, model: Model, photos: list[bytes], folder: Path) -> None:
    def send_all() -> None:
        with ThreadPoolExecutor(LANES) as pool:
            list(pool.map(scout.observe, ids, photos))
        rig.wait_for_diagnoses(600)

    ids = [uuid.uuid4() for _ in photos]
    folder.mkdir()
    for name, photo in zip(ids, photos, strict=True):
        (folder / name.hex).write_bytes(photo)
    here, there = seconds(lambda: list(predict_files(model, [str(folder)]))), seconds(send_all)
    if any((faults := rig.observation_faults(ids)).values()):
        rig.conclude(faults)
    print(
        f"{len(photos)} photos: in process {len(photos) / here:.1f}/s, through upload, queue and worker "
        f"{len(photos) / there:.1f}/s; {here / there:.0%} (goal: at least 70%)"
    )


def one_photo(admin: rig.Person, model: Model, file: Path) -> None:
    photo = file.read_bytes()
    here = median_ms(lambda: list(predict_files(model, [str(file)])))
    there = median_ms(lambda: predict(admin, photo))
    print(
        f"12 megapixels ({len(photo) / 1e6:.1f} MB), median of {REPEATS}: in process {here:.0f} ms, "
        f"through the API {there:.0f} ms; {there / here:.2f} times (goal: at most 2)"
    )
    job = admin.start_training(**rig.NETWORK)
    eventually(lambda: admin.get(f"jobs/{job}/")["stage"] == "Training")
    busy = median_ms(lambda: predict(admin, photo))
    print(f"while a network trains: {busy:.0f} ms; {busy / there:.2f} times that (goal: at most 2)")
    admin.call("POST", f"jobs/{job}/cancel/")


@click.command(help=__doc__)
@click.argument("dataset", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--method", type=click.Choice(["standard", "fast"]), default="standard")
@click.option("--photos", "count", type=click.IntRange(1), default=500, show_default=True)
def main(dataset: Path, method: str, count: int) -> None:
    photos = unseen_photos(dataset, count)
    with tempfile.TemporaryDirectory(prefix="leafscout-serving-") as scratch:
        folder = Path(scratch)
        (large := folder / "large.jpg").write_bytes(enlarged(photos[0]))
        server = start(folder / "home", "serve", "--port", 0)
        try:
            url = server.url
            admin, scout = rig.add_people(server.home, lambda: url, 1)
            rig.go_live(server.home, admin, method, dataset)
            rig.look_inside(server.home)
            rig.wait_until_idle()
            model = download(admin, predict(admin, photos[0]), folder)
            print(f"{method} on {devices.description()}")
            list(predict_files(model, [str(large)]))
            many_photos(scout, model, photos, folder / "photos")
            one_photo(admin, model, large)
            with ThreadPoolExecutor(CROWD) as pool:
                list(
                    pool.map(
                        lambda _: scout.observe(uuid.uuid4(), rig.fresh([large.read_bytes()])), range(24)
                    )
                )
            rig.wait_until_idle()
            worker, web = rig.peak_megabytes(server, "diagnose"), rig.peak_megabytes(server, "gunicorn")
            print(f"peak memory: diagnose worker {worker:.0f} MB (goal: 1,000), web {web:.0f} MB (goal: 200)")
        finally:
            server.stop()


if __name__ == "__main__":
    main()
