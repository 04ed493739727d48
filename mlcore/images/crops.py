"""Parts and turns of a photo, as a backbone is shown them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PIL import Image

from mlcore.errors import PhotoError
from mlcore.images.decoding import cause, read_photo
from mlcore.images.exif import TRANSPOSITIONS
from mlcore.samples import Sample


class Window(NamedTuple):
    """In shares of the photo's width and height."""

    left: float = 0.0
    top: float = 0.0
    size: float = 1.0
    turn: Image.Transpose | None = None

    @property
    def square(self) -> tuple[float, float, float]:
        return self.left, self.top, self.size


class View(NamedTuple):
    name: str
    """Ends the key under which its vectors are cached, so its meaning must never change."""
    window: Callable[[Sample], Window]


LARGEST_WINDOW = 0.75
"""A subject that fills more of the photo gains nothing from a closer look."""
FULL = Window()
WHOLE = View("", lambda _: FULL)
VARIATIONS = (
    View("/turned", lambda _: Window(turn=Image.Transpose.ROTATE_90)),
    View("/near", lambda _: Window(0.125, 0.125, 0.75, Image.Transpose.FLIP_LEFT_RIGHT)),
    View("/nearer", lambda _: Window(0.225, 0.225, 0.55, Image.Transpose.TRANSVERSE)),
    View("/top-left", lambda _: Window(0, 0, 0.75, Image.Transpose.ROTATE_180)),
    View("/bottom-right", lambda _: Window(0.25, 0.25, 0.75, Image.Transpose.ROTATE_270)),
    View("/bottom-left", lambda _: Window(0, 0.25, 0.75, Image.Transpose.TRANSPOSE)),
    View("/top-right", lambda _: Window(0.25, 0, 0.75, Image.Transpose.FLIP_TOP_BOTTOM)),
)


def posed(mirror: bool, quarters: int) -> View:
    """The whole photo, perhaps mirrored, and then turned clockwise."""
    turn = TRANSPOSITIONS[mirror, quarters]
    return View(f"/{turn.name.lower()}", lambda _: Window(turn=turn))


def read_pixels(sample: Sample, side: int, window: Window = FULL) -> np.ndarray | PhotoError:
    """uint8 (side, side, 3), or the reason why the photo cannot be read."""
    try:
        with sample.open() as stream:
            image = read_photo(stream, side=round(side / window.size)).image
    except (PhotoError, OSError) as error:
        return PhotoError(cause(error))  # Without its traceback, which holds the half-decoded photo.
    return resize(image, side, window)


def resize(image: Image.Image, side: int, window: Window = FULL) -> np.ndarray:
    """Resized without regard to its shape, since cropping it square could cut off the one lesion."""
    left, top, size, turn = window
    width, height = image.size
    box = (left * width, top * height, min(left + size, 1) * width, min(top + size, 1) * height)
    square = image.resize((side, side), Image.Resampling.BICUBIC, box)
    return np.asarray(square if turn is None else square.transpose(turn))
