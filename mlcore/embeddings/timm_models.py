"""Networks from timm's registry, with weights from wherever `weights` finds them."""

from pathlib import Path
from typing import Any

import timm
import torch
from torch import nn

from mlcore.embeddings.weights import find_weights
from mlcore.errors import TrainingError
from mlcore.i18n import gettext as _


def create_network(name: str, labels: int, side: int, pretrained: bool) -> Any:
    """In evaluation mode, and tried on a photo of this side."""
    _check_name(name)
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


def full_name(name: str) -> str:
    """With the tag of its pretrained weights, since a later timm may give the bare name other weights."""
    _check_name(name)
    config = timm.get_pretrained_cfg(name)
    if not (config and config.has_weights):
        raise TrainingError(_("timm has no pretrained weights for %s.") % name)
    return name if "." in name else f"{name}.{config.tag}"


def weights_file(name: str) -> Path:
    return find_weights(full_name(name), timm.get_pretrained_cfg_value(name, "hf_hub_id"))


def _check_name(name: str) -> None:
    if not timm.is_model(name) or ("." in name and name not in timm.list_models(include_tags=True)):
        raise TrainingError(
            _("timm has no network %r; try one such as resnet50 or convnext_tiny.fb_in22k.") % name
        )
