"""What the backbones have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)
WINDOW_SPREADS = 4
SMALLEST_WINDOW = 0.2

Weights = Mapping[str, Tensor]


class FeatureMaps(NamedTuple):
    maps: list[Tensor]
    """Several layers, each as (N, rows, columns, channels)."""
    salience: Tensor
    """Where the network looks, as (N, rows, columns)."""
    wholes: list[Tensor]
    """Vectors that describe the whole photo."""


class Network(nn.Module, ABC):
    """From uint8 (N, 3, side, side) to one float32 vector for each photo, whatever else is in the batch.

    A vector starts with the three numbers of `locate` and ends with the last layer's summary.
    """

    mean: Tensor
    std: Tensor
    pooling: str
    """Its part of the embedding key, with a place for the blocks. Another computation needs another name."""
    batch: int
    """How many photos one CPU core handles best at a time."""

    def __init__(self, weights: Weights, side: int, tapped: Sequence[int]) -> None:
        super().__init__()
        self.tapped = tapped
        self.register_buffer("mean", 255 * torch.tensor(MEAN).view(3, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(STD).view(3, 1, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        return self.pool(self.feature_maps(pixels))

    def normalise(self, pixels: Tensor) -> Tensor:
        return (pixels.float() - self.mean) / self.std

    def pool(self, feature_maps: FeatureMaps) -> Tensor:
        """A lesion barely moves a map's mean but widens its spread, so both are kept."""
        parts = [locate(feature_maps.salience)]
        for layer in feature_maps.maps:
            places = layer.flatten(1, 2)
            mean = self.average(places, feature_maps.salience)
            parts += [
                (self.average((places - mean).square(), feature_maps.salience)[:, 0] + 1e-8).sqrt(),
                mean[:, 0],
            ]
        return torch.cat([*parts, *feature_maps.wholes], 1)

    def average(self, places: Tensor, salience: Tensor) -> Tensor:
        return places.mean(1, keepdim=True)

    @abstractmethod
    def feature_maps(self, pixels: Tensor) -> FeatureMaps: ...

    @abstractmethod
    def accelerate(self) -> None:
        """Switch, for good, to the fastest arithmetic that this hardware has."""


def locate(salience: Tensor) -> Tensor:
    """The left, top and size of a window around the photo's subject, as shares of the photo."""
    peaks = (salience / salience.mean((1, 2), keepdim=True).clamp_min(1e-12) - 1).relu()
    smooth = functional.avg_pool2d(peaks[:, None], 3, 1, 1, count_include_pad=False)[:, 0]
    mass = (smooth - smooth.mean((1, 2), keepdim=True)).relu().square() + 1e-8
    profiles = torch.stack([mass.sum(1), mass.sum(2)], 1) / mass.sum((1, 2), keepdim=True)
    places = (torch.arange(mass.shape[1], device=mass.device) + 0.5) / mass.shape[1]
    centre = (profiles * places).sum(2)
    spread = (profiles * (places - centre[:, :, None]).square()).sum(2).mean(1, keepdim=True).sqrt()
    size = (WINDOW_SPREADS * spread).clamp(SMALLEST_WINDOW, 1.0)
    return torch.cat([(centre - size / 2).relu().minimum(1 - size), size], 1)
