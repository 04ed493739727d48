"""What the training loop, the explanations and the export ask of a network."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

Maps = dict[str, Tensor]


class Network(nn.Module):
    """Square RGB photos with values from 0 to 255 in, one logit for each label out."""

    mean: Tensor
    deviation: Tensor
    branches: tuple[str, ...] = ()
    """The maps whose response is shown by deconvolution."""

    def __init__(
        self, side: int, stages: Sequence[nn.Module], head: nn.Module, margins: tuple[int, int] = (0, 0)
    ) -> None:
        """`margins` are the pixels before and after the maps that are shown, lost to unpadded layers."""
        super().__init__()
        self.side, self.margins = side, margins
        self.stages = nn.ModuleList(stages)
        self.head = head
        self.register_buffer("mean", torch.full((3, 1, 1), 127.5))
        self.register_buffer("deviation", torch.full((3, 1, 1), 64.0))

    def normalise(self, pixels: Tensor) -> Tensor:
        scaled = (pixels - self.mean).div_(self.deviation)
        return (
            scaled if torch.compiler.is_exporting() else scaled.contiguous(memory_format=torch.channels_last)
        )

    def over_photo(self, values: Tensor, pixels: Tensor) -> Tensor:
        """A map over the normalised input of one photo, as a map over that photo."""
        covered = functional.interpolate(values[None, None], self.side - sum(self.margins), mode="bilinear")
        return functional.pad(covered, self.margins * 2)[0, 0]

    def maps(self, inputs: Tensor) -> Maps:
        """Each stage's feature maps, from the shallowest to the one that the head reads."""
        maps = {}
        for number, stage in enumerate(self.stages, 1):
            inputs = maps[f"stage {number}"] = stage(inputs)
        return maps

    def decide(self, maps: Maps) -> Tensor:
        return self.head(list(maps.values())[-1])

    def describe(self, maps: Maps) -> Tensor:
        """A vector that tells how familiar the photo is.

        Every stage counts, since the last one of a small network keeps little but its label.
        """
        means = [functional.normalize(stage.mean((2, 3)), dim=1) for stage in maps.values()]
        return torch.cat(means, dim=1)

    def loss(self, logits: Tensor, targets: Tensor, smoothing: float = 0) -> Tensor:
        return functional.cross_entropy(logits, targets, label_smoothing=smoothing)

    def forward(self, pixels: Tensor) -> Tensor:
        return self.decide(self.maps(self.normalise(pixels))).float()


def dense_head(
    inputs: int, hidden: Sequence[int], labels: int, dropout: float = 0, activation: type[nn.Module] = nn.ReLU
) -> nn.Sequential:
    widths = [inputs, *hidden]
    layers: list[nn.Module] = [nn.Flatten()]
    for narrow, wide in pairwise(widths):
        layers += [nn.Linear(narrow, wide), activation(), nn.Dropout(dropout)]
    return nn.Sequential(*layers, nn.Linear(widths[-1], labels))


def pooled_convolution(inputs: int, outputs: int, kernel: int, pool: nn.MaxPool2d) -> nn.Sequential:
    # A maximum and a ReLU commute, and after the pool there are fewer values to rectify.
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2), pool, nn.ReLU())
