"""The frozen networks that turn photos into vectors.

They are written out here and read timm's weights, because importing timm takes longer than training a head.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch

from mlcore import devices
from mlcore.embeddings.backbones.dinov2 import Dinov2
from mlcore.embeddings.backbones.mobilenet import MobileNet
from mlcore.embeddings.backbones.network import MEAN, STD, Network
from mlcore.embeddings.weights import find_weights, read_tensors
from mlcore.errors import ModelError


@dataclass(frozen=True)
class Backbone:
    weights: str
    """timm's name for them."""
    architecture: type[Network]
    side: int
    blocks: tuple[int, ...]
    """Those whose feature maps are pooled."""
    width: int
    summary: int
    """How many of a vector's last values come from the final layer, which tells what the photo shows."""
    flops: float
    """For one photo."""

    @property
    def key(self) -> str:
        """Stored vectors and models rely on it, so all that shapes a vector is in it."""
        blocks = "-".join(map(str, self.blocks))
        return f"{self.weights}/squeeze{self.side}/{self.architecture.pooling.format(blocks)}"

    @property
    def preprocessing(self) -> dict[str, Any]:
        return {"side": self.side, "resize": "whole photo, bicubic", "mean": MEAN, "std": STD}

    def weights_file(self) -> Path:
        return find_weights(self.weights, f"timm/{self.weights}")

    def build(self) -> Network:
        """A new float32 network on the CPU."""
        file = self.weights_file()
        tensors = {name: tensor.float() for name, tensor in read_tensors(file).items()}
        try:
            return self.architecture(tensors, self.side, self.blocks).eval().requires_grad_(False)
        except (KeyError, RuntimeError) as error:
            raise ModelError(f"{file} does not hold the weights of {self.weights}.") from error


@cache
def loaded(backbone: Backbone) -> Network:
    """The process's one copy of the network, in the form that runs fastest on this hardware."""
    with torch.inference_mode(False):
        network = backbone.build().to(devices.device())
        network.accelerate()
    return network


# Middle blocks see lesions; the last sees species.
DINOV2 = Backbone("vit_small_patch14_dinov2.lvd142m", Dinov2, 196, (4, 8, 12), 3459, 384, 9.2e9)
MOBILENET = Backbone("mobilenetv3_large_100.ra_in1k", MobileNet, 224, (4, 9, 10), 4467, 960, 4.4e8)
