"""What the backbones have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import torch
from torch import Tensor, nn

MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)

Weights = Mapping[str, Tensor]


class Network(nn.Module, ABC):
    """From uint8 (N, 3, side, side) to one float32 vector for each photo, whatever else is in the batch."""

    mean: Tensor
    std: Tensor

    def __init__(self, weights: Weights, side: int) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(MEAN).view(3, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(STD).view(3, 1, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        return self.pool(*self.taps(pixels))

    def normalise(self, pixels: Tensor) -> Tensor:
        return (pixels.float() - self.mean) / self.std

    @abstractmethod
    def taps(self, pixels: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """Maps of several layers as (N, rows, columns, channels), and vectors that describe the whole photo."""

    @abstractmethod
    def accelerate(self) -> None:
        """Switch, for good, to the fastest arithmetic that this hardware has."""

    @staticmethod
    def pool(maps: list[Tensor], wholes: list[Tensor]) -> Tensor:
        """A lesion barely moves a map's mean but widens its spread, so both are kept."""
        parts = []
        for layer in maps:
            places = layer.flatten(1, 2).float()
            mean = places.mean(1, keepdim=True)
            parts += [mean[:, 0], ((places - mean).square().mean(1) + 1e-8).sqrt()]
        return torch.cat([*parts, *wholes], 1)
