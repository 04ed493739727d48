"""MobileNetV3-Large (Howard et al., 2019), with its batch normalisation folded into the convolutions."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcore.backbones.network import Network, Taps, Weights

Activation = Callable[..., Tensor]

# Blocks, stride of the first block, activation.
STAGES: tuple[tuple[int, int, Activation], ...] = (
    (2, 2, functional.relu),
    (3, 2, functional.relu),
    (4, 2, functional.hardswish),
    (2, 1, functional.hardswish),
    (3, 2, functional.hardswish),
)
TAPPED = (4, 9, 10)


class MobileNet(Network):
    def __init__(self, weights: Weights, side: int) -> None:
        super().__init__(weights, side)
        self.stem = Convolution(weights, "conv_stem", "bn1", functional.hardswish, stride=2)
        self.first = nn.Sequential(
            Convolution(weights, "blocks.0.0.conv_dw", "blocks.0.0.bn1", functional.relu),
            Convolution(weights, "blocks.0.0.conv_pw", "blocks.0.0.bn2"),
        )
        self.blocks = nn.ModuleList(
            Bottleneck(weights, f"blocks.{stage}.{index}", activation, 1 if index else stride)
            for stage, (count, stride, activation) in enumerate(STAGES, 1)
            for index in range(count)
        )
        self.last = Convolution(weights, "blocks.6.0.conv", "blocks.6.0.bn1", functional.hardswish)

    def taps(self, pixels: Tensor) -> Taps:
        flow = self.stem(self.normalise(pixels).contiguous(memory_format=torch.channels_last))
        flow = flow + self.first(flow)
        maps = []
        for index, block in enumerate(self.blocks):
            flow, wide = block(flow)
            if index in TAPPED:
                maps.append(wide)
        maps.append(self.last(flow))
        return Taps([layer.permute(0, 2, 3, 1) for layer in maps], maps[-1].relu().mean(1), [])

    def accelerate(self) -> None:
        for layer in self.modules():
            if isinstance(layer, Convolution):
                layer.weight.data = layer.weight.data.contiguous(memory_format=torch.channels_last)


class Bottleneck(nn.Module):
    def __init__(self, weights: Weights, name: str, activation: Activation, stride: int) -> None:
        super().__init__()
        self.widen = Convolution(weights, f"{name}.conv_pw", f"{name}.bn1", activation)
        self.spread = Convolution(weights, f"{name}.conv_dw", f"{name}.bn2", activation, stride)
        self.gate = None
        if f"{name}.se.conv_reduce.weight" in weights:
            self.gate = nn.Sequential(
                Convolution(weights, f"{name}.se.conv_reduce", None, functional.relu),
                Convolution(weights, f"{name}.se.conv_expand", None, functional.hardsigmoid),
            )
        self.narrow = Convolution(weights, f"{name}.conv_pwl", f"{name}.bn3")
        self.skips = stride == 1 and len(self.narrow.weight) == self.widen.weight.shape[1]

    def forward(self, flow: Tensor) -> tuple[Tensor, Tensor]:
        """The block's output, and its wide inner layer, which holds far more features."""
        wide = self.spread(self.widen(flow))
        narrow = self.narrow(wide * self.gate(wide.mean((2, 3), keepdim=True)) if self.gate else wide)
        return (narrow.add_(flow) if self.skips else narrow), wide


class Convolution(nn.Module):
    def __init__(
        self,
        weights: Weights,
        name: str,
        norm: str | None,
        activation: Activation | None = None,
        stride: int = 1,
    ) -> None:
        super().__init__()
        weight = weights[f"{name}.weight"]
        if norm:
            gain = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + 1e-5).sqrt()
            weight = weight * gain.view(-1, 1, 1, 1)
            bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain
        else:
            bias = weights[f"{name}.bias"]
        self.weight, self.bias = nn.Parameter(weight), nn.Parameter(bias)
        self.activation, self.stride = activation, stride
        self.padding = weight.shape[-1] // 2
        self.groups = len(weight) if weight.shape[1] == 1 else 1

    def forward(self, flow: Tensor) -> Tensor:
        flow = functional.conv2d(flow, self.weight, self.bias, self.stride, self.padding, groups=self.groups)
        return self.activation(flow, inplace=True) if self.activation else flow
