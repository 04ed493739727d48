"""A healthy leaf: outline, stalk, veins and the light on it."""

import math
from dataclasses import dataclass

import numpy as np

from mlcore.synthetic.canvas import Canvas, blend, paint, ramp

SITES = 300


@dataclass(slots=True)
class Blade:
    colours: np.ndarray
    light: np.ndarray
    cover: np.ndarray
    """How much of each pixel the blade or its stalk fills."""
    veins: np.ndarray
    sites: list[complex]
    """Random places on the blade."""


class Shape:
    """An outline in the leaf's own terms: `along` runs from 0 at the stalk to 1 at the tip."""

    def __init__(self, canvas: Canvas) -> None:
        self.length = canvas.between(1.6, 1.95)
        self.width = self.length * canvas.between(0.26, 0.36)
        self.egg = canvas.between(0.58, 0.85)
        self.point = canvas.between(0.15, 0.5)
        self.bend = canvas.between(-0.3, 0.3)
        turn = canvas.between(0, 2 * math.pi)
        self.heading = complex(math.cos(turn), math.sin(turn))
        self.centre = complex(canvas.between(-0.07, 0.07), canvas.between(-0.07, 0.07)) + 0.08 * self.heading

    def half_width(self, along: np.ndarray) -> np.ndarray:
        along = along.clip(0, 1)
        body = np.sin(np.pi * along**self.egg).clip(min=0) ** 0.85
        return self.width * body * (1 - self.point * along**4)

    def locate(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far along the leaf a place is, and how far to the side of the midrib."""
        x, y = x - self.centre.real, y - self.centre.imag
        ahead = (x * self.heading.real + y * self.heading.imag) / self.length
        return ahead + 0.5, y * self.heading.real - x * self.heading.imag - self.bend * ahead * ahead

    def sites(self, canvas: Canvas) -> list[complex]:
        places = canvas.random.uniform(-1, 1, (2, 5 * SITES))
        along, across = self.locate(*places)
        x, y = places[:, np.abs(across) < 0.88 * self.half_width(along)]
        return list((x + 1j * y).tolist())


def draw_blade(canvas: Canvas) -> Blade:
    shape = Shape(canvas)
    along, across = shape.locate(canvas.x, canvas.y)
    aside, wobble = np.abs(across), canvas.noise(9)
    teeth = canvas.between(0, 0.06) * _fraction(along * canvas.between(16, 30))
    margin = shape.half_width(along) * (1 + 0.045 * wobble - teeth) - aside
    midrib = ramp(0.016 * (1.08 - along) - aside, -canvas.pixel / 2, canvas.pixel / 2)
    stalk = midrib * ((along > -0.25) & (along < 0.5))
    cover = np.maximum(ramp(margin, 0, canvas.pixel), stalk)

    # Side veins leave the midrib at an angle and curve toward the tip; the blade bulges between them.
    pairs = canvas.between(6, 9)
    sweep = along - aside * (canvas.between(0.3, 0.5) + 0.35 * aside) + 0.008 * wobble
    phase = _fraction(sweep * pairs + (across > 0) * np.float32(canvas.between(0.1, 0.5)))
    gap = np.minimum(phase, 1 - phase) * (shape.length / pairs)
    side_veins = ramp(0.008 - 0.009 * aside - gap, -canvas.pixel, canvas.pixel)
    veinlets = ramp(np.abs(canvas.noise(44)), 0.07, 0)
    veins = np.maximum(np.maximum(0.7 * side_veins, 0.1 * veinlets), 0.9 * midrib)

    green = np.array((canvas.between(58, 88), canvas.between(118, 142), canvas.between(42, 60)))
    colours = paint(green) + paint((9, 7, 1)) * canvas.noise(6)
    blend(colours, paint(green + np.array((74, 56, 48))), veins)
    blend(colours, paint(green + np.array((40, 26, 10))), 0.6 * ramp(margin, 0.02, 0))
    quilt = np.sin(np.float32(2 * math.pi) * phase) * ramp(aside, 0, 0.1)
    fold = np.tanh(across * 25) * (1 - 1.6 * aside)
    light = 1 + canvas.between(0.04, 0.08) * quilt + canvas.between(-0.12, 0.12) * fold
    light += 0.13 * canvas.noise(4) + 0.035 * canvas.noise(130)
    return Blade(colours, light, cover, veins, shape.sites(canvas))


def _fraction(values: np.ndarray) -> np.ndarray:
    return values - np.floor(values)
