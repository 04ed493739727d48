"""What lies behind the leaf, out of focus. It never depends on the label."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from mlcore.synthetic.canvas import Canvas

SIDE = 192


def draw_background(canvas: Canvas) -> np.ndarray:
    foliage = canvas.between(0, 1) < 0.5
    ground = np.array((38, 44, 26) if foliage else (104, 80, 58)) * canvas.between(0.75, 1.2)
    picture = Image.new("RGB", (SIDE, SIDE), _shade(ground))
    pen = ImageDraw.Draw(picture)
    if foliage:
        for depth in np.linspace(0.45, 1, 46):
            _draw_far_leaf(canvas, pen, depth)
    else:
        _draw_soil(canvas, pen, ground)
    picture = picture.filter(ImageFilter.GaussianBlur(canvas.between(1.3, 2.4) if foliage else 0.7))
    picture = picture.resize((canvas.side, canvas.side), Image.Resampling.BILINEAR)
    planes = np.stack([np.asarray(plane) for plane in picture.split()]).astype(np.float32)
    return planes * (1 + 0.2 * canvas.noise(5) + (0.03 if foliage else 0.16) * canvas.noise(110))


def _shade(colour: np.ndarray) -> tuple[int, ...]:
    return tuple(min(255, int(level)) for level in colour.tolist())


def _draw_soil(canvas: Canvas, pen: ImageDraw.ImageDraw, ground: np.ndarray) -> None:
    for x, y, size, squash, tone in canvas.random.random((330, 5)).tolist():
        left, top, width = x * SIDE - 3, y * SIDE - 3, 1.5 + 10 * size**4
        height = width * (0.6 + 0.5 * squash)
        pen.ellipse((left + 1, top + 1, left + width + 1, top + height + 1.5), _shade(ground * 0.55))
        pen.ellipse(
            (left, top, left + width, top + height), _shade(ground * (0.75 + 0.6 * tone) + 20 * size**4)
        )
    for x, y, across, down in (canvas.random.random((5, 4)) * SIDE).tolist():
        pen.line((x, y, x + across / 3 - SIDE / 6, y + down / 3 - SIDE / 6), _shade(ground * 1.2 + 28))


def _draw_far_leaf(canvas: Canvas, pen: ImageDraw.ImageDraw, depth: float) -> None:
    x, y, turn, size, tone, yellow = canvas.random.random(6).tolist()
    along = np.linspace(0, 1, 10)
    edge = along - 0.5 + 0.28j * np.sin(np.pi * along**0.8)
    colour = np.array((48 + 30 * yellow, 92, 40)) * depth * (0.7 + 0.5 * tone)
    for half, light in ((edge, 1.1), (edge.conj(), 0.88)):
        points = (half * (0.25 + 0.3 * size) * np.exp(2j * np.pi * turn) + complex(x, y)) * SIDE
        pen.polygon([(point.real, point.imag) for point in points.tolist()], _shade(colour * light))
