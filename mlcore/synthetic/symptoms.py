"""The marks of each disease, painted on a blade."""

import numpy as np

from mlcore.synthetic.blade import Blade
from mlcore.synthetic.canvas import Canvas, Colour, blend, paint, ramp

Ring = tuple[Colour, float, float, float]
"""A colour, the radii between which it fades in, and its strength."""

PUSTULE: tuple[Ring, ...] = (
    ((205, 190, 60), 1, 0.4, 0.7),
    ((214, 120, 32), 0.62, 0.46, 1),
    ((132, 58, 22), 0.36, 0.12, 0.9),
)
LESION: tuple[Ring, ...] = (
    ((178, 176, 62), 1, 0.6, 0.65),
    ((46, 28, 24), 0.68, 0.6, 1),
    ((98, 68, 44), 0.52, 0.42, 1),
    ((62, 40, 30), 0.38, 0.33, 0.45),
    ((140, 116, 86), 0.3, 0.1, 0.8),
)


def _rust(canvas: Canvas, blade: Blade) -> None:
    distance = _spots(canvas, blade, (90, 160), (0.02, 0.058))
    _paint_rings(blade, distance * (1 + 0.25 * canvas.noise(90)), PUSTULE)


def _leaf_spot(canvas: Canvas, blade: Blade) -> None:
    distance = _spots(canvas, blade, (10, 18), (0.08, 0.22))
    _paint_rings(blade, distance * (1.15 + 0.25 * canvas.noise(22) + 0.12 * canvas.noise(80)), LESION)


def _powdery_mildew(canvas: Canvas, blade: Blade) -> None:
    growth = np.zeros_like(blade.cover)
    for site in blade.sites[: canvas.random.integers(20, 34)]:
        window, distance = canvas.window(site.real, site.imag, canvas.between(0.1, 0.26))
        growth[window] += ramp(distance, 1, 0.1)
    powder = growth.clip(0, 1.1) * (0.8 + 0.22 * canvas.noise(40) + 0.25 * canvas.noise(150))
    blend(blade.colours, paint((222, 227, 218)), (0.06 + powder * (1 - 0.5 * blade.veins)).clip(0, 0.92))


def _spots(canvas: Canvas, blade: Blade, count: tuple[int, int], radius: tuple[float, float]) -> np.ndarray:
    """Each pixel's distance from its nearest spot, in that spot's radii, so that neighbours run together."""
    nearest = np.full_like(blade.cover, 2)
    for site in blade.sites[: canvas.random.integers(*count)]:
        window, distance = canvas.window(site.real, site.imag, canvas.between(*radius))
        nearest[window] = np.minimum(nearest[window], distance)
    return nearest


def _paint_rings(blade: Blade, distance: np.ndarray, rings: tuple[Ring, ...]) -> None:
    for colour, outer, inner, strength in rings:
        blend(blade.colours, paint(colour), strength * ramp(distance, outer, inner))


SYMPTOMS = {"rust": _rust, "leaf_spot": _leaf_spot, "powdery_mildew": _powdery_mildew}
