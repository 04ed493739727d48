"""Cao, Shen, Guo, Liu, Li and Lan's network for garlic cloves, and their silhouette baseline."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcore.methods.nets.base import Maps, Network, pooled_convolution
from mlcore.methods.nets.centring import crop, departure, find_window

SIDE = 128
SILHOUETTE_SIDE = 32


class LinearNetwork(Network):
    """Ends in one linear layer, whose weights an SVM can supply."""

    head: nn.Linear

    def __init__(
        self, stages: list[nn.Module], inputs: int, labels: int, dropout: float, centre: bool
    ) -> None:
        super().__init__(SIDE, stages, nn.Linear(inputs, labels))
        self.dropout = nn.Dropout(dropout)
        self.centre = centre

    def normalise(self, pixels: Tensor) -> Tensor:
        if self.centre:
            pixels = crop(pixels.float(), *find_window(pixels.float()))
        return super().normalise(pixels)

    def over_photo(self, values: Tensor, pixels: Tensor) -> Tensor:
        values = super().over_photo(values, pixels)
        if not self.centre:
            return values
        centre, half = find_window(pixels.float())
        return crop(values[None, None], -centre / half, 1 / half, padding="zeros")[0, 0]

    def decide(self, maps: Maps) -> Tensor:
        return self.head(self.dropout(self.flatten(maps)))

    def flatten(self, maps: Maps) -> Tensor:
        return list(maps.values())[-1].permute(0, 2, 3, 1).flatten(1)


def cnn(labels: int, width: int, kernel: int, dropout: float, centre: bool) -> LinearNetwork:
    table = [(3, width), (width, 2 * width), (2 * width, 4 * width)]
    stages: list[nn.Module] = [pooled_convolution(*row, kernel, nn.MaxPool2d(2)) for row in table]
    return LinearNetwork(stages, 4 * width * (SIDE // 8) ** 2, labels, dropout, centre)


class Silhouette(nn.Module):
    """The share of each cell whose colour departs from the mean colour of the photo's border."""

    def __init__(self, threshold: float) -> None:
        super().__init__()
        self.threshold = threshold

    def forward(self, pixels: Tensor) -> Tensor:
        # A steep slope in place of a step lets a heat map be drawn.
        return functional.avg_pool2d(
            torch.sigmoid(200 * (departure(pixels) - self.threshold)), SIDE // SILHOUETTE_SIDE
        )


class SilhouetteNetwork(LinearNetwork):
    def __init__(self, labels: int, threshold: float, centre: bool) -> None:
        super().__init__([Silhouette(threshold)], SILHOUETTE_SIDE**2, labels, 0, centre)
        self.deviation.fill_(255)

    def describe(self, maps: Maps) -> Tensor:
        return self.flatten(maps) + 0.01
