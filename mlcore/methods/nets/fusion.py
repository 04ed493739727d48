"""Zuo, Xu and Wu's HDF-CNN, and the same fusion of two like branches.

Every branch takes the stem's 56×56 maps and gives 7×7 maps.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from mlcore.methods.nets.base import Maps, Network, dense_head

STEM_WIDTH = 32
FUSED_WIDTH = 256
GROWTH = 12
BLOCK_DEPTHS = (6, 12, 24, 10)
POOL = None
Table = Sequence[tuple[int, int] | None]
"""Rows of a convolution's (kernel, outputs), or POOL."""
MACRO: Table = [(7, 32), (5, 32), POOL, (7, 48), (5, 64), POOL, (5, 96), (5, 96), POOL, (5, 128), (5, 128)]
ALEXNET: Table = [(5, 96), POOL, (5, 256), POOL, (3, 384), (3, 384), (3, 256), POOL]


class Branch(NamedTuple):
    layers: nn.Module
    outputs: int


def _convolution(inputs: int, outputs: int, kernel: int) -> list[nn.Module]:
    return [
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    ]


def _preactivated(inputs: int, outputs: int, kernel: int) -> list[nn.Module]:
    return [
        nn.BatchNorm2d(inputs),
        nn.ReLU(inplace=True),
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False),
    ]


class DenseLayer(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *_preactivated(inputs, 4 * GROWTH, 1), *_preactivated(4 * GROWTH, GROWTH, 3)
        )

    def forward(self, maps: Tensor) -> Tensor:
        return torch.cat([maps, self.layers(maps)], dim=1)


def dense_branch() -> Branch:
    layers: list[nn.Module] = []
    width = STEM_WIDTH
    for depth in BLOCK_DEPTHS:
        if layers:
            layers += [*_preactivated(width, width // 2, 1), nn.AvgPool2d(2)]
            width //= 2
        layers += [DenseLayer(width + GROWTH * number) for number in range(depth)]
        width += GROWTH * depth
    return Branch(nn.Sequential(*layers, nn.BatchNorm2d(width), nn.ReLU(inplace=True)), width)


def plain_branch(table: Table) -> Branch:
    layers: list[nn.Module] = []
    width = STEM_WIDTH
    for row in table:
        if row is None:
            layers.append(nn.MaxPool2d(2))
        else:
            kernel, outputs = row
            layers += _convolution(width, outputs, kernel)
            width = outputs
    return Branch(nn.Sequential(*layers), width)


class Fusion(Network):
    branches = ("macro", "micro", "fusion")

    def __init__(self, labels: int, macro: Branch, micro: Branch, dense_width: int) -> None:
        head = nn.Sequential(
            nn.AvgPool2d(2, ceil_mode=True), dense_head(FUSED_WIDTH * 16, [dense_width] * 2, labels)
        )
        super().__init__(224, [], head)
        self.stem = nn.Sequential(
            *_convolution(3, 16, 3), nn.AvgPool2d(2), *_convolution(16, STEM_WIDTH, 3), nn.AvgPool2d(2)
        )
        self.macro, self.micro = macro.layers, micro.layers
        self.fusion = nn.Sequential(*_convolution(macro.outputs + micro.outputs, FUSED_WIDTH, 3))

    def maps(self, inputs: Tensor) -> Maps:
        stem = self.stem(inputs)
        macro, micro = self.macro(stem), self.micro(stem)
        fusion = self.fusion(torch.cat([macro, micro], dim=1))
        return {"stem": stem, "macro": macro, "micro": micro, "fusion": fusion}
