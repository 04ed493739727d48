"""A synthetic stand-in for garlic cloves: upright scans of leaves, cut out and laid on a blue board."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from mlcore.errors import DatasetError
from mlcore.evaluation.studies.robustness import as_sample
from mlcore.images.decoding import read_photo
from mlcore.samples import Sample, Split

SIDE = 128
ANGLES = {"up": 0, "right": 90, "down": 180, "left": 270}
PICTURES: dict[Split, int] = {"train": 2176, "validation": 384, "test": 640}
Range = tuple[float, float]


def cut_out(sample: Sample) -> Image.Image:
    """The leaf, made transparent where the scan shows its white paper."""
    with sample.open() as stream:
        scan = read_photo(stream, side=2 * SIDE).image
    scan.thumbnail((2 * SIDE, 2 * SIDE))
    scan.putalpha(scan.convert("L").point(lambda grey: 255 if grey < 190 else 0))
    return scan


def leaves_of(source: Sequence[Sample], split: Split) -> list[Image.Image]:
    scans = sorted((sample for sample in source if sample.split == split), key=lambda sample: sample.digest)
    leaves = [leaf for leaf in map(cut_out, scans) if leaf.getbbox()]
    if not leaves:
        raise DatasetError(f"The {split} split has no scan of a leaf on white paper.")
    return leaves


def lay_out(
    leaves: Sequence[Image.Image], count: int, seed: int, off_axis: Range = (0, 40), size: Range = (0.15, 0.7)
) -> Iterator[tuple[Image.Image, str]]:
    """Pictures with their labels. `size` is the longer side of the leaf's box, as a share of the frame's."""
    draw = np.random.default_rng(seed)
    for number in range(count):
        label, angle = list(ANGLES.items())[number % len(ANGLES)]
        clockwise = angle + draw.uniform(*off_axis) * draw.choice((-1, 1))
        leaf = leaves[int(draw.integers(len(leaves)))].rotate(
            -clockwise, Image.Resampling.BILINEAR, expand=True
        )
        leaf = leaf.crop(leaf.getbbox())
        scale = SIDE * draw.uniform(*size) / max(leaf.size)
        leaf = leaf.resize((max(1, round(leaf.width * scale)), max(1, round(leaf.height * scale))))
        blue = np.array([40, 90, 200]) * draw.uniform(0.85, 1.15) + draw.normal(0, 2, (SIDE, SIDE, 1))
        board = Image.fromarray(blue.clip(0, 255).astype(np.uint8))
        corner = int(draw.integers(SIDE - leaf.width + 1)), int(draw.integers(SIDE - leaf.height + 1))
        board.paste(leaf, corner, leaf)
        yield board, label


def orientation_set(source: Sequence[Sample]) -> list[Sample]:
    """Each split's pictures show only that split's leaves."""
    return [
        replace(as_sample(image, label), split=split)
        for seed, (split, count) in enumerate(PICTURES.items())
        for image, label in lay_out(leaves_of(source, split), count, seed)
    ]
