"""The marks of each disease, painted on a blade."""

import numpy as np

from mlcore.synthetic.blade import Blade
from mlcore.synthetic.canvas import Canvas, Colour, blend, paint, ramp

Ring = tuple[Colour, float, float, float]
"""A colour, the radii between which it fades in, and its strength."""

PUSTULE: tuple[Ring, ...] = (
    ((205, 190, 60), 1, 0.4, 0.7),
    ((232, 128, 28), 0.62, 0.46, 1),
    ((158, 66, 18), 0.36, 0.12, 0.9),
)
LESION: tuple[Ring, ...] = (
    ((178, 176, 62), 1, 0.6, 0.65),
    ((46, 28, 24), 0.68, 0.6, 1),
    ((98, 68, 44), 0.52, 0.42, 1),
    ((62, 40, 30), 0.38, 0.33, 0.7),
    ((160, 140, 110), 0.28, 0.16, 0.9),
)


def rust(canvas: Canvas, blade: Blade) -> None:
    roughness = 1 + 0.2 * canvas.noise(90)
    for site in blade.sites[: canvas.random.integers(70, 130)]:
        spot(canvas, blade, site, canvas.between(0.026, 0.058), PUSTULE, roughness)


def leaf_spot(canvas: Canvas, blade: Blade) -> None:
    roughness = 1.15 + 0.18 * canvas.noise(24) + 0.07 * canvas.noise(80)
    for site in blade.sites[: canvas.random.integers(9, 17)]:
        spot(canvas, blade, site, canvas.between(0.1, 0.21), LESION, roughness)


def powdery_mildew(canvas: Canvas, blade: Blade) -> None:
    growth = np.zeros_like(blade.cover)
    for site in blade.sites[: canvas.random.integers(20, 34)]:
        window, distance = canvas.window(site.real, site.imag, canvas.between(0.1, 0.26))
        growth[window] += ramp(distance, 1, 0.1)
    powder = growth.clip(0, 1.1) * (0.8 + 0.22 * canvas.noise(40) + 0.25 * canvas.noise(150))
    blend(blade.colours, paint((222, 227, 218)), (0.06 + powder * (1 - 0.5 * blade.veins)).clip(0, 0.92))


def spot(
    canvas: Canvas, blade: Blade, site: complex, radius: float, rings: tuple[Ring, ...], roughness: np.ndarray
) -> None:
    window, distance = canvas.window(site.real, site.imag, radius)
    distance *= roughness[window]
    for colour, outer, inner, strength in rings:
        blend(blade.colours[:, *window], paint(colour), strength * ramp(distance, outer, inner))


SYMPTOMS = {"rust": rust, "leaf_spot": leaf_spot, "powdery_mildew": powdery_mildew}
