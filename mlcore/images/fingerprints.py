"""A photo in about a kilobyte: enough to recognise a copy of it, and to see its background.

Fingerprints are stored, so the layout is fixed: 32 x 32 bytes of brightness, then 8 x 8 of Cb and 8 x 8 of
Cr, each row by row over the whole frame.
"""

from collections.abc import Iterable

import numpy as np
from PIL import Image

GRID = 32
COLOUR_GRID = 8
SIZE = GRID**2 + 2 * COLOUR_GRID**2
SIDE = 4 * GRID
"""A photo read at this side gives the same fingerprint as a larger one, to within noise."""


def fingerprint(image: Image.Image) -> bytes:
    small = image.resize((GRID, GRID), Image.Resampling.BILINEAR, reducing_gap=4)
    brightness, *colours = small.convert("YCbCr").split()
    return brightness.tobytes() + b"".join(plane.reduce(GRID // COLOUR_GRID).tobytes() for plane in colours)


def unpack(fingerprints: Iterable[bytes]) -> tuple[np.ndarray, np.ndarray]:
    """Brightness as (photos, 32, 32) and colour as (photos, 2, 8, 8), from 0 to 255."""
    rows = np.frombuffer(b"".join(fingerprints), np.uint8).reshape(-1, SIZE).astype(np.float32)
    return (
        rows[:, : GRID**2].reshape(-1, GRID, GRID),
        rows[:, GRID**2 :].reshape(-1, 2, COLOUR_GRID, COLOUR_GRID),
    )
