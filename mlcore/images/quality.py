"""Whether a photo is worth retaking."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

SIDE = 256
"""Photos are judged at this shorter edge, near the size at which a model sees them."""
BLURRED_BELOW = 0.4
DARK_BELOW = 0.25
DIRECTIONS = np.array([(np.cos(a), np.sin(a)) for a in np.radians(range(0, 180, 30))], np.float32)


@dataclass(frozen=True, slots=True)
class Quality:
    sharpness: float
    """From 0 to 1: how much steepness the strongest edges lose to a slight blur."""
    brightness: float
    """From 0 to 1: the level of the brightest fiftieth, so that a black backdrop is not darkness."""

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
    pixels = np.asarray(grey, np.float32)
    softened = np.asarray(grey.filter(ImageFilter.GaussianBlur(2)), np.float32)
    # A shaken camera blurs one direction only, so the worst one counts.
    sharpness = 1 - float((_steepness(softened) / _steepness(pixels)).max())
    return Quality(max(0.0, sharpness), float(np.percentile(pixels, 98)) / 255)


def _steepness(pixels: np.ndarray) -> np.ndarray:
    """In each direction, of the strongest edges alone: a sharp leaf before a soft background is sharp."""
    across, down = np.diff(pixels, axis=1), np.diff(pixels, axis=0)
    across, down = (across[1:] + across[:-1]).ravel(), (down[:, 1:] + down[:, :-1]).ravel()
    count = max(1, len(across) // 200)
    strongest = [np.partition(np.abs(x * across + y * down), -count)[-count:] for x, y in DIRECTIONS / 2]
    return np.mean(strongest, axis=1).clip(min=1)
