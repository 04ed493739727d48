"""Any network in timm's registry."""

from typing import Any

import torch
from torch import Tensor, nn

from mlcore.embeddings.timm_models import create_network, forget_cached_biases
from mlcore.methods.nets.base import Maps, Network


class RegistryNetwork(Network):
    def __init__(self, name: str, labels: int, side: int, pretrained: bool) -> None:
        super().__init__(side, [], nn.Identity())
        self.body: Any = create_network(name, labels, side, pretrained)
        config = self.body.pretrained_cfg
        self.mean.copy_(255 * torch.tensor(config["mean"]).view(3, 1, 1))
        self.deviation.copy_(255 * torch.tensor(config["std"]).view(3, 1, 1))
        self.channels_last = getattr(self.body, "output_fmt", None) == "NHWC"
        self.register_load_state_dict_post_hook(lambda network, _keys: forget_cached_biases(network))

    def maps(self, inputs: Tensor) -> Maps:
        features = self.body.forward_features(inputs)
        return {"features": features.movedim(-1, 1) if self.channels_last else features}

    def decide(self, maps: Maps, pre_logits: bool = False) -> Tensor:
        features = maps["features"].movedim(1, -1) if self.channels_last else maps["features"]
        return self.body.forward_head(features, pre_logits=pre_logits)

    def describe(self, maps: Maps) -> Tensor:
        return self.decide(maps, pre_logits=True).flatten(1)
