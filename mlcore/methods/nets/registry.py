"""Any network in timm's registry."""

from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn

from mlcore.embeddings.weights import find_weights
from mlcore.errors import TrainingError
from mlcore.i18n import gettext as _
from mlcore.methods.nets.base import Maps, Network


class RegistryNetwork(Network):
    def __init__(self, name: str, labels: int, side: int, pretrained: bool) -> None:
        super().__init__(side, [], nn.Identity())
        self.body: Any = create(name, labels, side, pretrained)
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


def create(name: str, labels: int, side: int, pretrained: bool) -> Any:
    if not timm.is_model(name) or ("." in name and name not in timm.list_models(include_tags=True)):
        raise TrainingError(
            _("timm has no network %r; try one such as resnet50 or convnext_tiny.fb_in22k.") % name
        )
    fixed = timm.get_pretrained_cfg_value(name, "fixed_input_size")
    options: dict[str, Any] = {"img_size": side} if fixed else {}
    source = {"file": str(weights_file(name)), "custom_load": False} if pretrained else None
    try:
        body = timm.create_model(
            name, pretrained, pretrained_cfg_overlay=source, num_classes=labels, **options
        )
        with torch.no_grad():
            body.eval()(torch.zeros(1, 3, side, side))
    except Exception as error:  # A thousand networks fail in unrelated ways.
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise TrainingError(
            _("{name} cannot take RGB photos of side {side}: {cause}").format(
                name=name, side=side, cause=cause
            )
        ) from error
    forget_cached_biases(body)
    return body


def forget_cached_biases(network: nn.Module) -> None:
    """In timm 1.0, TinyViT and LeViT keep copies of weights until they next enter training mode."""
    was_training = network.training
    network.train().train(was_training)


def weights_file(name: str) -> Path:
    config = timm.get_pretrained_cfg(name)
    if not (config and config.has_weights):
        raise TrainingError(_("timm has no pretrained weights for %s; set initialisation to scratch.") % name)
    return find_weights(name if "." in name else f"{name}.{config.tag}", config.hf_hub_id)
