"""Import time and memory at two sizes, and health checks against embedding: python -m benchmarks.importing

The photos are random turns and crops of synthetic leaves, or of a dataset's photos. Each size is uploaded as
a ZIP and imported by the worker's own job, in a new process with a throwaway home.

Only --embed photos are embedded. The time for all is scaled up from theirs, and the others get a noisy copy
of a vector of their label, so the search for wrong labels does its full work on made-up vectors.
"""

import io
import multiprocessing
import os
import random
import resource
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from leafscout.installation import migrate_database, start_django

if TYPE_CHECKING:
    from PIL import Image

    from webapp.jobs.models import Job
    from webapp.subjects.models import Subject

SIDE = 256
ORIGINALS = 400
PIECE = 4 * 2**20
TIME_SLACK, MEMORY_TARGET, HEALTH_TARGET = 1.2, 1.5, 20


def originals(dataset: Path | None, count: int) -> list[tuple[str, "Image.Image"]]:
    from mlcore.datasets.reading import open_dataset
    from mlcore.images.decoding import read_photo
    from mlcore.synthetic import LABELS, draw_leaf

    if dataset is None:
        labels = [LABELS[seed % len(LABELS)] for seed in range(count)]
        return [(label, draw_leaf(label, seed, SIDE)) for seed, label in enumerate(labels)]
    found = []
    with open_dataset(dataset) as opened:
        for sample in random.Random(0).sample(opened.samples, min(count, len(opened.photos))):
            with sample.open() as stream:
                found.append((sample.label, read_photo(stream, side=SIDE).image.resize((SIDE, SIDE))))
    return found


def write_archive(path: Path, dataset: Path | None, photos: int) -> None:
    from PIL import Image

    pool, draw = originals(dataset, min(ORIGINALS, photos)), random.Random(0)
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(photos):
            label, image = pool[number % len(pool)]
            width = draw.uniform(0.6, 1) * SIDE
            left, top = draw.uniform(0, SIDE - width), draw.uniform(0, SIDE - width)
            crop = image.resize(
                (SIDE, SIDE), Image.Resampling.BILINEAR, (left, top, left + width, top + width)
            )
            crop.transpose(draw.choice(list(Image.Transpose))).save(
                buffer := io.BytesIO(), "JPEG", quality=90
            )
            archive.writestr(f"{label}/{number}.jpg", buffer.getvalue())


def timed_job(job: "Job") -> tuple[float, float]:
    """Seconds by the clock and of CPU. The job runs alone, so an import's training run stays queued."""
    from webapp.jobs.claims import claim_next
    from webapp.jobs.models import Job
    from worker.job_runner import run

    Job.objects.exclude(pk=job.pk).update(state="cancelled")
    clock, cpu = time.perf_counter(), time.process_time()
    run(claim_next(job.queue, "benchmark", {}))
    spent = time.perf_counter() - clock, time.process_time() - cpu
    job.refresh_from_db()
    if job.state != "succeeded" or job.notices:
        raise SystemExit(f"{job}: {job.error or job.notices}")
    return spent


def fill_vectors(subject: "Subject", count: int) -> float:
    """Returns the seconds that embedding a photo takes."""
    import numpy as np

    from mlcore.batches import batched
    from mlcore.embeddings.backbones import DINOV2
    from mlcore.embeddings.embedding import STORED_TYPE
    from mlcore.embeddings.extraction import embed
    from webapp.photos.cache import StoredResults
    from webapp.photos.models import stored_sample

    rows = subject.items.order_by("photo_id").values_list("photo", "label__name")
    samples = [stored_sample(digest, label) for digest, label in rows]
    embed(samples[:4])  # Loads the network.
    start, real = time.perf_counter(), samples[:count]
    vectors = [each.values for each in embed(real, StoredResults())]
    each = (time.perf_counter() - start) / len(real)
    by_label, noise = defaultdict(list), np.random.default_rng(0)
    for sample, vector in zip(real, vectors, strict=True):
        by_label[sample.label].append(vector)
    std = np.std(np.stack(vectors).astype(np.float32), axis=0) / 2
    for batch in batched(samples[count:]):
        near = {sample.digest: random.choice(by_label[sample.label] or vectors) for sample in batch}
        made_up = {digest: vector + noise.normal(scale=std) for digest, vector in near.items()}
        StoredResults().put(DINOV2.key, {d: v.astype(STORED_TYPE).tobytes() for d, v in made_up.items()})
    return each


def measure(archive: Path, embedded: int) -> dict[str, float]:
    start_django()
    from webapp.accounts.models import User
    from webapp.datasets import health, uploads
    from webapp.subjects.models import Subject
    from worker.registry import load_tasks

    load_tasks()
    subject, user = Subject.objects.create(name="Benchmark"), User.objects.create(username="admin")
    source = uploads.open_upload(subject=subject, user=user, name="photos", size=archive.stat().st_size)
    with archive.open("rb") as file:
        while piece := file.read(PIECE):
            uploads.receive(source, source.received, io.BytesIO(piece), len(piece))
    seconds, cpu = timed_job(source.job)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    figures = {"photos": subject.items.count(), "seconds": seconds, "cpu": cpu, "peak": peak}
    if embedded:
        figures["embedding"] = figures["photos"] * fill_vectors(subject, embedded)
        figures["health"], figures["health_cpu"] = timed_job(health.start_check(subject=subject, user=user))
    return figures


def apart(work: Callable[..., Any], *arguments: Any) -> Any:
    """In a new process, so that each step's peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def verdict(met: bool) -> str:
    return "met" if met else "missed"


@click.command(help=__doc__)
@click.argument("dataset", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("--sizes", type=(int, int), default=(4_000, 40_000), show_default=True)
@click.option("--embed", "embedded", default=400, show_default=True, help="0 leaves out the health checks.")
def main(dataset: Path | None, sizes: tuple[int, int], embedded: int) -> None:
    for elsewhere in ("DATABASE_URL", "REDIS_URL", "LEAFSCOUT_S3_BUCKET"):
        os.environ.pop(elsewhere, None)
    results = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            apart(write_archive, archive := Path(folder, "photos.zip"), dataset, size)
            os.environ["LEAFSCOUT_HOME"] = str(Path(folder, "home"))
            apart(migrate_database)
            results.append(each := apart(measure, archive, embedded))
        print(
            "import of {photos:,} photos: {seconds:.1f} s ({cpu:.1f} s of CPU), peak {peak:.0f} MB".format(
                **each
            )
        )
        if embedded:
            share = each["embedding"] / each["health"]
            print("  embedding them: {embedding:.0f} s".format(**each))
            print("  health checks: {health:.1f} s ({health_cpu:.1f} s of CPU)".format(**each), end=", ")
            print(f"1/{share:.0f} of that (target 1/{HEALTH_TARGET}: {verdict(share > HEALTH_TARGET)})")
    small, large = results
    for name, key, most in (
        ("time", "seconds", TIME_SLACK * sizes[1] / sizes[0]),
        ("memory", "peak", MEMORY_TARGET),
    ):
        ratio = large[key] / small[key]
        print(f"{name}: {ratio:.2f} times (target at most {most:g}: {verdict(ratio <= most)})")


if __name__ == "__main__":
    main()
