"""Retraining after new labels, against a first run and against embedding 200 photos.

    python -m benchmarks.retraining DATASET

Both runs go through the app's own jobs, in a throwaway home. The new photos have never been embedded,
which is the harder case: a reviewed photo was embedded when it was diagnosed.
"""

import random
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from unittest.mock import patch

import click

from benchmarks import rig
from mlcore.datasets.reading import open_dataset
from mlcore.samples import Sample
from mlcore.training.recipe import Recipe

if TYPE_CHECKING:
    from webapp.subjects.models import Subject

YARDSTICK_PHOTOS = 200
TARGET_RATIO = 20


def store(sample: Sample) -> None:
    from webapp.photos.storing import save_photos, take_in

    with sample.open() as stream:
        save_photos([take_in(stream)])


def import_photos(subject: "Subject", samples: Sequence[Sample]) -> None:
    from webapp.datasets.models import Assignment

    labels = {name: subject.label_named(name) for name in {sample.label for sample in samples}}
    for sample in samples:
        store(sample)
        subject.items.create(photo_id=sample.digest, label=labels[sample.label])
        if sample.split:
            Assignment.objects.create(subject=subject, digest=sample.digest, split=sample.split)


def review_photos(subject: "Subject", samples: Sequence[Sample]) -> None:
    from webapp.accounts.models import Farm
    from webapp.datasets.reviewed_photos import set_reviewed

    farm = Farm.objects.create(name="Benchmark")
    for sample in samples:
        store(sample)
        label = subject.label_named(sample.label)
        set_reviewed(
            observation_id=uuid.uuid4(), subject=subject, farm=farm, label=label, digests=[sample.digest]
        )


def timed_run(subject: "Subject", method: str) -> tuple[float, set[str]]:
    """The seconds from request to verdict, and the digests of the photos that were opened."""
    from webapp.storage.local import DurableStorage
    from webapp.training.runs import start_run
    from worker.job_runner import drain

    with patch.object(DurableStorage, "path", autospec=True, side_effect=DurableStorage.path) as paths:
        start = time.perf_counter()
        run = start_run(subject=subject, recipe=Recipe(method), user=None)
        drain("general", "benchmark")
        seconds = time.perf_counter() - start
    run.refresh_from_db()
    if run.model is None:
        raise SystemExit(run.job.error)
    names = (call.args[1] for call in paths.call_args_list)
    return seconds, {Path(name).name for name in names if name.startswith("originals/")}


def time_embedding(samples: Sequence[Sample], method: str) -> float:
    from mlcore.catalogue import find_method
    from mlcore.embeddings.backbones.loading import find_backbone
    from mlcore.embeddings.extraction import embed

    backbone = find_backbone(find_method(method).configure().backbone)
    embed(samples[:8], backbone=backbone)  # Loading the weights counts toward none of the figures.
    start = time.perf_counter()
    embed(samples, backbone=backbone)
    return time.perf_counter() - start


def measure(samples: Sequence[Sample], new_labels: int, method: str) -> None:
    from django.db import transaction

    from mlcore import devices
    from webapp.photos.models import CachedResult
    from webapp.subjects.models import Subject
    from worker.registry import load_tasks

    load_tasks()
    new, old = samples[:new_labels], samples[new_labels:]
    subject = Subject.objects.create(name="Benchmark", slug="benchmark")
    with transaction.atomic():
        import_photos(subject, old)
    yardstick = old[:YARDSTICK_PHOTOS]
    embedding = time_embedding(yardstick, method)
    first, _ = timed_run(subject, method)
    review_photos(subject, new)
    last_vector = CachedResult.objects.latest("pk").pk
    second, opened = timed_run(subject, method)
    older = opened - {sample.digest for sample in new}
    # A photo that the new model finds unfamiliar gets a closer look, which is a vector that it never had.
    closer = older.intersection(
        CachedResult.objects.filter(pk__gt=last_vector).values_list("photo", flat=True)
    )
    again = len(older - closer)
    met = not again and second <= max(first / TARGET_RATIO, embedding)
    print(f"{method} on {devices.description()}")
    print(f"first run, {len(old)} photos: {first:.1f} s")
    print(f"embedding {len(yardstick)} photos: {embedding:.1f} s")
    print(f"retraining after {len(new)} new labels: {second:.1f} s, 1/{first / second:.1f} of the first run")
    print(f"photos embedded: {len(opened - older)} new, {len(closer)} for a first closer look, {again} again")
    print(f"target: {'met' if met else 'missed'}")


@click.command(help=__doc__)
@click.argument("path", metavar="DATASET", type=click.Path(exists=True, path_type=Path))
@click.option("--new-labels", default=50, show_default=True)
@click.option("--photos", type=int, help="Use only this many of the dataset's photos.")
@click.option("--method", type=click.Choice(["standard", "fast"]), default="standard")
def main(path: Path, new_labels: int, photos: int | None, method: str) -> None:
    with rig.empty_home(), open_dataset(path) as dataset:
        measure(random.Random(0).sample(dataset.samples, len(dataset.samples))[:photos], new_labels, method)


if __name__ == "__main__":
    main()
