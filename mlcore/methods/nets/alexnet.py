"""AlexNet, with the changes of He, Guo, Wang and Li as arguments."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcore.methods.nets.base import Network, dense_head

# Inputs, outputs, kernel, stride, padding, groups. The groups are the original's two towers.
CONVOLUTIONS = [
    (3, 96, 11, 4, 0, 1),
    (96, 256, 5, 1, 2, 2),
    (256, 384, 3, 1, 1, 1),
    (384, 384, 3, 1, 1, 2),
    (384, 256, 3, 1, 1, 2),
]
POOLED = {3: (1, 2, 5), 4: (1, 2, 3, 5), 5: (1, 2, 3, 4, 5)}
NORMALISED = (1, 2)


class ResponseNorm(nn.Module):
    """AlexNet's local response normalisation: n 5, k 2, α 1e-4, β 0.75.

    Neighbours are summed by a 1×1 convolution, which unlike `nn.LocalResponseNorm` runs channels-last.
    """

    band: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        band = torch.ones(channels, channels).triu(-2).tril(2) * 1e-4
        self.register_buffer("band", band[..., None, None], persistent=False)

    def forward(self, maps: Tensor) -> Tensor:
        root = (functional.conv2d(maps * maps, self.band) + 2).rsqrt()
        return maps * (root * root.sqrt())


def alexnet(
    labels: int, pools: int, hidden: Sequence[int], dropout: float, activation: type[nn.Module]
) -> Network:
    stages, side = [], 256
    for number, (inputs, outputs, kernel, stride, padding, groups) in enumerate(CONVOLUTIONS, 1):
        stage = nn.Sequential(nn.Conv2d(inputs, outputs, kernel, stride, padding, groups=groups))
        side = (side + 2 * padding - kernel) // stride + 1
        if number in POOLED[pools]:
            margin = int(side < 3)
            stage.append(nn.MaxPool2d(3, stride=2, padding=margin))
            side = (side + 2 * margin - 3) // 2 + 1
        stage.append(activation())
        if number in NORMALISED:
            stage.append(ResponseNorm(outputs))
        stages.append(stage)
    head = dense_head(256 * side * side, hidden, labels, dropout, activation)
    return Network(256, stages, head, margins=(17, 47))
