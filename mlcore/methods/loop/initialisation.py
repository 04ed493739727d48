"""A network's first weights."""

import torch
from torch import Tensor, nn

from mlcore.methods.nets.base import Network

Layer = nn.Conv2d | nn.Linear


@torch.no_grad()
def initialise(network: Network, scheme: str, pixels: Tensor) -> None:
    """Apply "glorot", "he" or "data"; under any other scheme the network has brought its own weights."""
    if scheme not in ("glorot", "he", "data"):
        return
    layers = [module for module in network.modules() if isinstance(module, Layer)]
    for layer in layers:
        (nn.init.xavier_uniform_ if scheme == "glorot" else nn.init.kaiming_normal_)(layer.weight)
        if layer.bias is not None:
            layer.bias.zero_()
    if scheme == "data":
        hooks = [layer.register_forward_hook(_standardise) for layer in layers]
        network.eval()(pixels)
        for hook in hooks:
            hook.remove()
    if scheme != "glorot":
        # Starting undecided keeps the first steps from undoing the layers beneath.
        for output in [layer for layer in layers if isinstance(layer, nn.Linear)][-1:]:
            for parameter in output.parameters():
                parameter.mul_(0.1)


def _standardise(layer: nn.Module, inputs: tuple[Tensor], outputs: Tensor) -> Tensor:
    """Give the layer's outputs unit variance and no mean, as batch normalisation would at the start."""
    assert isinstance(layer, Layer)
    mean = outputs.mean([0, *range(2, outputs.dim())], keepdim=True) * (layer.bias is not None)
    std = (outputs - mean).std().clamp(min=0.05)
    layer.weight.div_(std)
    if layer.bias is not None:
        layer.bias.copy_(-mean.flatten() / std)
    return (outputs - mean) / std
