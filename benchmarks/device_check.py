"""Check mlcore on this machine's device, with no network and no Django.

    python -m benchmarks.device_check KIT --write DATASET   # where the weights and photos are
    python -m benchmarks.device_check KIT                   # on the machine to check

Every method is trained on the device, briefly. Its answers there are compared with those of the saved
model on the CPU in float32, and the command fails where they differ too often to share cached vectors.
"""

import multiprocessing.pool
import os
import random
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import click
import safetensors.torch

from mlcore import devices
from mlcore.catalogue import METHODS
from mlcore.catalogue.entry import Method
from mlcore.embeddings.backbones import DINOV2, MOBILENET
from mlcore.embeddings.backbones.loading import built_in_weights
from mlcore.embeddings.extraction import embed
from mlcore.embeddings.weights import VARIABLE, read_tensors
from mlcore.evaluation.metrics import wilson
from mlcore.images.decoding import read_photo
from mlcore.inference.model_folder import read_model_folder
from mlcore.inference.predictions import Prediction
from mlcore.samples import Sample
from mlcore.training.recipe import Recipe
from mlcore.training.run import train

KIT_SIDE = 224
NETWORK_PHOTOS = 12
"""Of each label: whole networks are only shown to run."""
SAME_LABEL, SAME_SURE = 0.995, 0.98
PLAIN_CPU = {"CUDA_VISIBLE_DEVICES": "", "ATEN_CPU_CAPABILITY": "avx2"}


def write_kit(kit: Path, dataset: Path, photos: int) -> None:
    from mlcore.datasets.reading import open_dataset

    (kit / "weights").mkdir(parents=True)
    for backbone in (DINOV2, MOBILENET):
        tensors = read_tensors(built_in_weights(backbone))
        halves = {name: each.half() if each.is_floating_point() else each for name, each in tensors.items()}
        safetensors.torch.save_file(halves, kit / "weights" / f"{backbone.name}.safetensors")
    with open_dataset(dataset) as opened:
        for sample in random.Random(0).sample(opened.samples, min(photos, len(opened.photos))):
            file = kit / "photos" / sample.label / f"{sample.digest[:16]}.jpg"
            file.parent.mkdir(parents=True, exist_ok=True)
            with sample.open() as stream:
                read_photo(stream, side=KIT_SIDE).image.resize((KIT_SIDE, KIT_SIDE)).save(file)
    print(f"{kit} takes {sum(file.stat().st_size for file in kit.rglob('*.*')) / 2**20:.1f} MiB.")


def read_kit(kit: Path, method: Method) -> list[Sample]:
    """Every other photo is held out."""
    limit = NETWORK_PHOTOS if method.whole_network else None
    return [
        replace(Sample.from_bytes(file.read_bytes(), folder.name), split="test" if number % 2 else "train")
        for folder in sorted((kit / "photos").iterdir())
        for number, file in enumerate(sorted(folder.iterdir())[:limit])
    ]


def answers(kit: Path, name: str, folder: Path) -> list[Prediction]:
    held_out = [sample for sample in read_kit(kit, METHODS[name]) if sample.split == "test"]
    return [
        answer for answer in read_model_folder(folder).predict(held_out) if isinstance(answer, Prediction)
    ]


def embedding_rates(kit: Path) -> None:
    samples = read_kit(kit, METHODS["standard"])
    for backbone in (DINOV2, MOBILENET):
        embed(samples[:16], backbone=backbone)
        start = time.perf_counter()
        embed(samples, backbone=backbone)
        print(f"{backbone.name}: {len(samples) / (time.perf_counter() - start):.0f} photos/s")


def check(kit: Path, method: Method, cpu: multiprocessing.pool.Pool) -> bool:
    recipe = Recipe(method.name, settings={"epochs": 2} if method.whole_network else {})
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        accuracy = train(read_kit(kit, method), Path(folder), recipe).scores.accuracy
        seconds = time.perf_counter() - start
        job = (kit, method.name, Path(folder))
        pairs = list(zip(answers(*job), cpu.apply(answers, job), strict=True))
    labels = sum(ours.label == plain.label for ours, plain in pairs)
    sure = sum(ours.sure == plain.sure for ours, plain in pairs)
    gap = max(abs(ours.confidence - plain.confidence) for ours, plain in pairs)
    print(
        f"| {method.name} | {seconds:.1f} | {accuracy:.1%} | {len(pairs)} | {labels} | {sure} | {gap:.3f} |",
        flush=True,
    )
    # Among a few hundred photos, one at a threshold proves nothing.
    plausible = wilson(labels, len(pairs))[1] >= SAME_LABEL and wilson(sure, len(pairs))[1] >= SAME_SURE
    return method.whole_network or plausible


@click.command(help=__doc__)
@click.argument("kit", type=click.Path(path_type=Path))
@click.option(
    "--write", "dataset", type=click.Path(exists=True, path_type=Path), help="Make KIT from this dataset."
)
@click.option("--photos", default=420, show_default=True, help="How many to write.")
@click.option("--method", "names", multiple=True, type=click.Choice(list(METHODS)), default=list(METHODS))
def main(kit: Path, dataset: Path | None, photos: int, names: tuple[str, ...]) -> None:
    if dataset:
        write_kit(kit, dataset, photos)
        return
    os.environ[VARIABLE] = str(kit / "weights")
    print(devices.description())
    embedding_rates(kit)
    with mock.patch.dict(os.environ, PLAIN_CPU):
        cpu = multiprocessing.get_context("spawn").Pool(1)
    print("\n| method | training, s | accuracy | photos | same label | same sure | largest confidence gap |")
    print("|---" * 7 + "|")
    with cpu:
        failed = [name for name in names if not check(kit, METHODS[name], cpu)]
    if failed:
        sys.exit(f"The device disagrees with the CPU too often for {', '.join(failed)}.")


if __name__ == "__main__":
    main()
