"""Whether a photo is worth retaking."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

SIDE = 256
"""Photos are judged at this shorter edge, near the size at which a model sees them."""
BLURRED_BELOW = 0.25
DARK_BELOW = 0.2


@dataclass(frozen=True, slots=True)
class Quality:
    sharpness: float
    """From 0 to 1: how much steepness the strongest edges lose to a slight blur."""
    brightness: float
    """From 0 to 1: the level of the brightest twentieth, so that a black backdrop is not darkness."""

    @property
    def blurred(self) -> bool:
        return self.sharpness < BLURRED_BELOW

    @property
    def dark(self) -> bool:
        return self.brightness < DARK_BELOW


def measure(image: Image.Image) -> Quality:
    scale = min(1, SIDE / min(image.size), 4 * SIDE / max(image.size))
    size = (max(2, round(image.width * scale)), max(2, round(image.height * scale)))
    grey = image.convert("L").resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
    pixels = np.asarray(grey, np.int16)
    softened = np.asarray(grey.filter(ImageFilter.GaussianBlur(2)), np.int16)
    # A shaken camera blurs one direction only, so the worse one counts.
    sharpness = min(1 - steepness(softened, axis) / steepness(pixels, axis) for axis in (0, 1))
    return Quality(max(0.0, sharpness), float(np.percentile(pixels, 95)) / 255)


def steepness(pixels: np.ndarray, axis: int) -> float:
    """Of the strongest edges alone: a sharp leaf before a soft background is a sharp photo."""
    steps = np.abs(np.diff(pixels, axis=axis)).ravel()
    count = max(1, steps.size // 200)
    return max(1.0, float(np.partition(steps, -count)[-count:].mean()))
