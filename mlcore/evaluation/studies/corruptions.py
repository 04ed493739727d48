"""The ways in which a photo is made worse, to see what a model withstands."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter
from PIL.ImageStat import Stat

from mlcore.i18n import gettext_noop


def salt_and_pepper(image: Image.Image, percent: float, draw: np.random.Generator) -> Image.Image:
    pixels = np.array(image)
    struck = draw.random(pixels.shape[:2]) < percent / 100
    pixels[struck] = 255 * draw.integers(2, size=(struck.sum(), 1))
    return Image.fromarray(pixels)


def _blur(image: Image.Image, percent: float, draw: np.random.Generator) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur(min(image.size) * percent / 100))


def _tilt(image: Image.Image, degrees: float, draw: np.random.Generator) -> Image.Image:
    angle = degrees * draw.choice((-1, 1))
    return image.rotate(angle, Image.Resampling.BICUBIC, fillcolor=_border_colour(image))


def shrink(image: Image.Image, percent: float, draw: np.random.Generator) -> Image.Image:
    width, height = (max(1, round(side * percent / 100)) for side in image.size)
    corner = int(draw.integers(image.width - width + 1)), int(draw.integers(image.height - height + 1))
    frame = Image.new("RGB", image.size, _border_colour(image))
    frame.paste(image.resize((width, height)), corner)
    return frame


def _border_colour(image: Image.Image) -> tuple[int, ...]:
    border = Image.new("L", image.size, 255)
    border.paste(0, (1, 1, max(1, image.width - 1), max(1, image.height - 1)))
    return tuple(Stat(image, border).median)


class Change(NamedTuple):
    name: str
    unit: str
    apply: Callable[[Image.Image, float, np.random.Generator], Image.Image]
    untouched: float
    levels: tuple[float, ...]


CHANGES = (
    Change(
        gettext_noop("noise"),
        # xgettext:no-python-format
        gettext_noop("% of pixels turned black or white"),
        salt_and_pepper,
        0,
        (1, 5, 10),
    ),
    Change(
        gettext_noop("blur"),
        # xgettext:no-python-format
        gettext_noop("radius, % of the shorter side"),
        _blur,
        0,
        (0.5, 1, 2),
    ),
    Change(gettext_noop("tilt"), gettext_noop("degrees"), _tilt, 0, (10, 20, 30, 40)),
    Change(
        gettext_noop("size"),
        # xgettext:no-python-format
        gettext_noop("% of the frame's width"),
        shrink,
        100,
        (75, 50, 25),
    ),
)
