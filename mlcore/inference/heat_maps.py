"""Pictures of what drove a diagnosis."""

import math

import cv2
import numpy as np
from PIL import Image

from mlcore.errors import ModelError
from mlcore.i18n import gettext_noop
from mlcore.inference.model import Model

LONGEST_SIDE = 768
TILE_GAP = 4
TITLES = {
    "heat": gettext_noop("What speaks for the label"),
    "feature maps": gettext_noop("The strongest feature maps"),
    "feature sum": gettext_noop("The sum of the feature maps"),
    "macro": gettext_noop("What the macro branch responds to"),
    "micro": gettext_noop("What the micro branch responds to"),
    "fusion": gettext_noop("What their fusion responds to"),
}
"""A caption for each picture that `explain` may give."""


def explain(model: Model, image: Image.Image, label: str) -> dict[str, Image.Image]:
    """RGB pictures in the photo's shape, "heat" first."""
    if label not in model.card.labels:
        raise ModelError(f"The model does not know the label {label!r}.")
    photo = image.convert("RGB")
    maps = model.classifier.saliency_maps(photo, model.card.labels.index(label))
    photo.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return {
        name: _overlay(photo, values) if values.ndim == 2 else _mosaic(values, photo.size)
        for name, values in sorted(maps.items(), key=lambda pair: pair[0] != "heat")
    }


def _enlarged(values: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    levels = cv2.resize(np.nan_to_num(values).astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
    return (levels.clip(0, 1) * 255).astype(np.uint8)


def _coloured(levels: np.ndarray) -> Image.Image:
    """A scale that grows steadily lighter, so it also reads in grey and to colour-blind eyes."""
    return Image.fromarray(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)[..., ::-1])


def _overlay(photo: Image.Image, values: np.ndarray) -> Image.Image:
    return Image.blend(photo, _coloured(_enlarged(values, photo.size)), 0.5)


def _mosaic(stack: np.ndarray, size: tuple[int, int]) -> Image.Image:
    across = math.ceil(math.sqrt(len(stack)))
    width, height = (max(TILE_GAP + 1, (side + TILE_GAP) // across) for side in size)
    sheet = Image.new("RGB", size, "white")
    for number, values in enumerate(stack):
        row, column = divmod(number, across)
        tile = _coloured(_enlarged(values, (width - TILE_GAP, height - TILE_GAP)))
        sheet.paste(tile, (column * width, row * height))
    return sheet
