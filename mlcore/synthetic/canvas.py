"""What the drawing is done with. Places run from -1 to 1, and pictures are (3, side, side) from 0 to 255."""

import numpy as np
from PIL import Image

Colour = tuple[float, float, float]


class Canvas:
    def __init__(self, random: np.random.Generator, side: int) -> None:
        self.random = random
        self.side = side
        self.pixel = 2 / side
        places = (np.arange(side, dtype=np.float32) + 0.5) * self.pixel - 1
        self.x, self.y = places[None, :], places[:, None]

    def between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def noise(self, cells: int) -> np.ndarray:
        """Smooth, from about -1 to 1, with this many bumps across."""
        grid = Image.fromarray(self.random.random((cells, cells), np.float32) * 2 - 1)
        smooth = Image.Resampling.BICUBIC if cells < 30 else Image.Resampling.BILINEAR
        return np.asarray(grid.resize((self.side, self.side), smooth))

    def window(self, x: float, y: float, radius: float) -> tuple[tuple[slice, slice], np.ndarray]:
        """The pixels around a place, and their distance from it in radii."""
        rows, columns = (
            slice(
                max(0, int((at + 1 - radius) / self.pixel)), max(0, int((at + 1 + radius) / self.pixel) + 1)
            )
            for at in (y, x)
        )
        return (rows, columns), np.hypot(self.x[:, columns] - x, self.y[rows] - y) / radius


def paint(colour: Colour | np.ndarray) -> np.ndarray:
    return np.asarray(colour, np.float32).reshape(3, 1, 1)


def ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    """0 at `start`, 1 at `end`, and level beyond them."""
    return ((values - start) * (1 / (end - start))).clip(0, 1)


def blend(picture: np.ndarray, colours: np.ndarray, share: np.ndarray) -> None:
    picture += (colours - picture) * share
