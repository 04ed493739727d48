"""Synthetic photos for the accuracy benchmark: subjects seen from afar, and pictures of no plant."""

import string

import numpy as np
from PIL import Image, ImageDraw

from mlcore.evaluation.studies.robustness import as_sample
from mlcore.images.decoding import read_photo
from mlcore.samples import Sample
from mlcore.synthetic.backgrounds import draw_background
from mlcore.synthetic.canvas import Canvas

SIDE = 768
BACKGROUNDS = 16


def backgrounds() -> list[Image.Image]:
    """Soil and out-of-focus foliage."""
    scenes = (draw_background(Canvas(np.random.default_rng(seed), SIDE)) for seed in range(BACKGROUNDS))
    return [Image.fromarray(scene.clip(0, 255).astype(np.uint8).transpose(1, 2, 0)) for scene in scenes]


def from_afar(samples: list[Sample], share: float) -> list[Sample]:
    """Each photo at this share of a larger frame's width, placed anywhere in it."""
    scenes, side, draw = backgrounds(), round(SIDE * share), np.random.default_rng(0)
    placed = []
    for number, sample in enumerate(samples):
        with sample.open() as stream:
            image = read_photo(stream, side=side).image
        frame = scenes[number % len(scenes)].copy()
        frame.paste(image.resize((side, side)), tuple(draw.integers(SIDE - side, size=2).tolist()))
        placed.append(as_sample(frame, sample.label))
    return placed


def no_plants(count: int = 100) -> list[Sample]:
    """Blank frames, blurs, noise, pages of text and coloured shapes."""
    draw = np.random.default_rng(0)

    def colour() -> tuple[int, ...]:
        return tuple(draw.integers(256, size=3).tolist())

    def noise(grain: int) -> Image.Image:
        return Image.fromarray(draw.integers(256, size=(grain, grain, 3), dtype=np.uint8)).resize((256, 256))

    def page() -> Image.Image:
        image = Image.new("RGB", (256, 256), "white")
        lines = ("".join(draw.choice(list(string.ascii_lowercase + " " * 6), 44)) for _ in range(16))
        ImageDraw.Draw(image).multiline_text((8, 8), "\n".join(lines), fill="black")
        return image

    def shapes() -> Image.Image:
        image = Image.new("RGB", (256, 256), colour())
        for _ in range(8):
            circle = (*draw.integers(256, size=2).tolist(), int(draw.integers(10, 70)))
            ImageDraw.Draw(image).regular_polygon(circle, int(draw.integers(3, 9)), fill=colour())
        return image

    kinds = (lambda: noise(1), lambda: noise(4), lambda: noise(128), page, shapes)
    return [as_sample(kinds[number % len(kinds)](), "") for number in range(count)]
