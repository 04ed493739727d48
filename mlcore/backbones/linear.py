"""Linear layers, where a transformer spends its time, in three kinds of arithmetic."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcore import devices

# Without VNNI, oneDNN adds pairs of products in 16 bits, which full 8-bit weights would overflow.
WEIGHT_LEVELS = 63
INPUT_LEVELS = 127
INPUT_ZERO = 128


class Linear(nn.Module):
    """Computes in its weights' type."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(weight, False), nn.Parameter(bias, False)

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs.to(self.weight.dtype), self.weight, self.bias)


class Int8Linear(nn.Module):
    """Each token has a scale of its own, so neither an outlying token nor another photo coarsens it."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.scales = weight.abs().amax(1).clamp_min(1e-12) / WEIGHT_LEVELS
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack(
            (weight / self.scales[:, None]).round().to(torch.int8), None
        )
        self.bias = bias

    def forward(self, inputs: Tensor) -> Tensor:
        steps = inputs.abs().amax(-1, keepdim=True).clamp_min_(1e-12) / INPUT_LEVELS
        # The cast truncates, so the added half rounds.
        levels = (inputs / steps).add_(INPUT_ZERO + 0.5).to(torch.uint8)
        outputs = torch.ops.onednn.qlinear_pointwise(
            levels,
            1.0,
            INPUT_ZERO,
            self.packed,
            self.scales,
            self.zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return torch.addcmul(self.bias, outputs, steps, out=outputs)


def fastest(layer: Linear) -> nn.Module:
    if dtype := devices.autocast_dtype():
        return layer.to(dtype)
    if devices.device().type == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512"):
        return Int8Linear(layer.weight.data, layer.bias.data)
    return layer
