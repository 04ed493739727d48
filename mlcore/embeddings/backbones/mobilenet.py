"""MobileNetV3-Large (Howard et al., 2019), with its batch normalisation folded into the convolutions."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mlcore.embeddings.backbones.extractor import FeatureExtractor, FeatureMaps, Weights
from mlcore.embeddings.backbones.layers import Convolution

# Blocks, stride of the first block, activation.
STAGES = (
    (2, 2, "relu"),
    (3, 2, "relu"),
    (4, 2, "hardswish"),
    (2, 1, "hardswish"),
    (3, 2, "hardswish"),
)


class MobileNet(FeatureExtractor):
    batch = 8

    def __init__(self, weights: Weights, side: int, blocks: Sequence[int]) -> None:
        super().__init__(blocks)
        self.stem = _convolution(weights, "conv_stem", "bn1", "hardswish", stride=2)
        self.first = nn.Sequential(
            _convolution(weights, "blocks.0.0.conv_dw", "blocks.0.0.bn1", "relu"),
            _convolution(weights, "blocks.0.0.conv_pw", "blocks.0.0.bn2"),
        )
        self.blocks = nn.ModuleList(
            Bottleneck(weights, f"blocks.{stage}.{index}", activation, 1 if index else stride)
            for stage, (count, stride, activation) in enumerate(STAGES, 1)
            for index in range(count)
        )
        self.last = _convolution(weights, "blocks.6.0.conv", "blocks.6.0.bn1", "hardswish")

    def feature_maps(self, pixels: Tensor) -> FeatureMaps:
        flow = self.stem(self.normalise(pixels).contiguous(memory_format=torch.channels_last))
        flow = flow + self.first(flow)
        maps = []
        for index, block in enumerate(self.blocks):
            flow, wide = block(flow)
            if index in self.pooled_blocks:
                maps.append(wide)
        maps.append(self.last(flow))
        return FeatureMaps([layer.permute(0, 2, 3, 1) for layer in maps], maps[-1].relu().mean(1), [])

    def accelerate(self) -> None:
        for layer in self.modules():
            if isinstance(layer, Convolution):
                layer.accelerate()


class Bottleneck(nn.Module):
    def __init__(self, weights: Weights, name: str, activation: str, stride: int) -> None:
        super().__init__()
        self.expand = _convolution(weights, f"{name}.conv_pw", f"{name}.bn1", activation)
        self.depthwise = _convolution(weights, f"{name}.conv_dw", f"{name}.bn2", activation, stride)
        self.gate = None
        if f"{name}.se.conv_reduce.weight" in weights:
            self.gate = nn.Sequential(
                _convolution(weights, f"{name}.se.conv_reduce", None, "relu"),
                _convolution(weights, f"{name}.se.conv_expand", None, "hardsigmoid"),
            )
        self.project = _convolution(weights, f"{name}.conv_pwl", f"{name}.bn3")
        self.skips = stride == 1 and len(self.project.weight) == self.expand.weight.shape[1]

    def forward(self, flow: Tensor) -> tuple[Tensor, Tensor]:
        """The block's output, and its wide inner layer, which holds far more features."""
        wide = self.depthwise(self.expand(flow))
        narrow = self.project(wide * self.gate(wide.mean((2, 3), keepdim=True)) if self.gate else wide)
        return (narrow.add_(flow) if self.skips else narrow), wide


def _convolution(
    weights: Weights, name: str, norm: str | None, activation: str = "none", stride: int = 1
) -> Convolution:
    weight = weights[f"{name}.weight"]
    if not norm:
        return Convolution(weight, weights[f"{name}.bias"], activation, stride)
    gain = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + 1e-5).sqrt()
    bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain
    return Convolution(weight * gain.view(-1, 1, 1, 1), bias, activation, stride)
