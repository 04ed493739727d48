"""E-CapsNet and the original CapsNet."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcore.methods.nets.base import Network
from mlcore.methods.nets.routing import Routing, length, squash

PRIMARY_DIMENSIONS, LABEL_DIMENSIONS = 8, 16


def margin_loss(lengths: Tensor, targets: Tensor) -> Tensor:
    present = functional.one_hot(targets, lengths.shape[1])
    losses = present * (0.9 - lengths).relu() ** 2 + 0.5 * (1 - present) * (lengths - 0.1).relu() ** 2
    return losses.sum(1).mean()


class Capsules(nn.Module):
    """Primary capsules routed to one capsule for each label.

    It gives the logit of each capsule's length: a squashed x has length |x|²/(1 + |x|²), so that is log |x|².
    """

    def __init__(self, channels: int, side: int, types: int, labels: int, routing: Routing) -> None:
        super().__init__()
        self.routing = routing
        self.count = types * ((side - 9) // 2 + 1) ** 2
        self.primary = nn.Conv2d(channels, types * PRIMARY_DIMENSIONS, 9, stride=2)
        inputs = PRIMARY_DIMENSIONS * self.count
        self.weights = nn.Parameter(torch.randn(labels * LABEL_DIMENSIONS, inputs) * (2 / inputs) ** 0.5)

    def forward(self, maps: Tensor) -> Tensor:
        u = self.primary(maps).float().reshape(-1, PRIMARY_DIMENSIONS, self.count)
        weights = self.weights.view(-1, LABEL_DIMENSIONS, PRIMARY_DIMENSIONS, self.count)
        # Steps of 0.001 in the couplings would vanish in bfloat16.
        with torch.autocast(maps.device.type, enabled=False):
            return 2 * length(self.routing(squash(u, dim=1), weights)).squeeze(2).log()


class CapsuleNetwork(Network):
    def loss(self, logits: Tensor, targets: Tensor, smoothing: float = 0) -> Tensor:
        return margin_loss(logits.sigmoid(), targets)


def enhanced(labels: int, widths: Sequence[int], types: int, routing: Routing) -> Network:
    first, second, third = widths
    stages = [
        nn.Sequential(nn.Conv2d(3, first, 7, stride=2), nn.ReLU()),
        nn.Sequential(nn.Conv2d(first, second, 6), nn.MaxPool2d(2), nn.ReLU()),
        nn.Sequential(nn.Conv2d(second, third, 6), nn.ReLU()),
    ]
    return CapsuleNetwork(147, stages, Capsules(third, 28, types, labels, routing), margins=(17, 18))


def original(labels: int, types: int, routing: Routing) -> Network:
    stages = [nn.Sequential(nn.Conv2d(3, 256, 9), nn.ReLU())]
    return CapsuleNetwork(28, stages, Capsules(256, 20, types, labels, routing), margins=(4, 4))
