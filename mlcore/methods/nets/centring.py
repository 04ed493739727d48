"""Finding one object on a plain background, in operations that ONNX has too."""

import torch
from torch import Tensor
from torch.nn import functional

UNLIKE = 0.15 * 255
REACH = 3.0
"""Half the window's side, in root-mean-square distances of the object's pixels from their centre."""


def departure(pixels: Tensor) -> Tensor:
    """Each pixel's distance from the mean colour of the photo's border, as (photos, 1, side, side)."""
    border = torch.cat([pixels[:, :, 0], pixels[:, :, -1], pixels[..., 0], pixels[..., -1]], dim=2)
    return (pixels.contiguous() - border.mean(2)[..., None, None]).abs().amax(1, keepdim=True)


def _steps(like: Tensor) -> Tensor:
    """The centres of the pixels along a side that runs from -1 to 1."""
    side = like.shape[-1]
    return (torch.arange(side, device=like.device) * 2 + 1) / side - 1


def find_window(pixels: Tensor) -> tuple[Tensor, Tensor]:
    """The centre (photos, 2) and half side (photos, 1) of a square around the object, from -1 to 1."""
    unlike = (departure(pixels) > UNLIKE).float()
    # A majority in each 3×3 square ignores specks.
    solid = (functional.avg_pool2d(unlike, 3, stride=1, padding=1)[:, 0] > 0.5).float()
    profiles = torch.stack([solid.sum(1), solid.sum(2)], dim=1) + 1e-6
    shares = profiles / profiles.sum(2, keepdim=True)
    centre = (shares * _steps(pixels)).sum(2)
    variance = (shares * (_steps(pixels) - centre[..., None]) ** 2).sum((1, 2))
    return centre, (REACH * variance.sqrt()).clamp(0.05, 1.0)[:, None]


def crop(pixels: Tensor, centre: Tensor, half: Tensor, padding: str = "border") -> Tensor:
    across, down = (centre[..., None] + half[..., None] * _steps(pixels)).unbind(1)
    grid = torch.stack(torch.broadcast_tensors(across[:, None], down[..., None]), dim=3)
    return functional.grid_sample(pixels, grid, padding_mode=padding, align_corners=False)
