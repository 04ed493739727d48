"""Synthetic leaves, drawn from a seed, for the demo and for tests. They teach a model nothing about crops."""

import zlib
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from mlcore.synthetic.backgrounds import draw_background
from mlcore.synthetic.blade import draw_blade
from mlcore.synthetic.canvas import Canvas, blend
from mlcore.synthetic.symptoms import SYMPTOMS

LABELS = ("healthy", *SYMPTOMS)


def draw_leaf(label: str, seed: int, side: int = 384) -> Image.Image:
    """A square photo. The label and seed fix the scene, and `side` only its resolution."""
    if label not in LABELS:
        raise ValueError(f"No synthetic leaf is called {label!r}; choose from {', '.join(LABELS)}.")
    canvas = Canvas(np.random.default_rng([zlib.crc32(label.encode()), seed % 2**64]), side)
    scene = draw_background(canvas)
    blade = draw_blade(canvas)
    if label in SYMPTOMS:
        SYMPTOMS[label](canvas, blade)
    cover = Image.fromarray((blade.cover * 255).astype(np.uint8))
    shadow = cover.rotate(0, translate=(side // 40, side // 28)).filter(ImageFilter.BoxBlur(0.025 * side))
    scene *= 1 - np.asarray(shadow, np.float32) * (0.55 / 255)
    blend(scene, blade.colours * blade.light, blade.cover)
    daylight = canvas.random.uniform(0.9, 1.12) * canvas.random.uniform(0.96, 1.04, (3, 1, 1))
    scene *= daylight.astype(np.float32)
    return Image.merge("RGB", [Image.fromarray(plane) for plane in scene.clip(0, 255).astype(np.uint8)])


def write_dataset(folder: Path, per_label: int, seed: int = 0, side: int = 384) -> Path:
    """Fill `folder` with one folder of JPEGs for each label, and return it. Two seeds share no photo."""
    for label in LABELS:
        (folder / label).mkdir(parents=True, exist_ok=True)
        for number in range(per_label):
            leaf = draw_leaf(label, (seed + 1) * 2**32 + number, side)
            leaf.save(folder / label / f"synthetic-{label}-{seed}-{number:03}.jpg", quality=90)
    return folder
