"""What in a photo a network responds to."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from mlcore.methods.nets.base import Network

SMALLEST_SIDE = 6
SHOWN_MAPS = 16


@torch.enable_grad()
def saliency_maps(network: Network, pixels: Tensor, label: int) -> dict[str, np.ndarray]:
    inputs = network.normalise(pixels).requires_grad_()
    maps = network.maps(inputs)
    logits = network.decide(maps)[0]
    evidence = logits[label] - logits.mean()
    spatial = [each for each in maps.values() if each.dim() == 4 and each.shape[2] >= SMALLEST_SIDE]
    if spatial:
        # HiResCAM: unlike Grad-CAM it keeps each place's own gradient, which suits dense heads.
        deepest = spatial[-1]
        (gradient,) = torch.autograd.grad(evidence, deepest)
        strongest = deepest[0].sum((1, 2)).argsort(descending=True)[:SHOWN_MAPS]
        found = {
            "heat": _smoothed((gradient * deepest).sum(1)),
            "feature maps": deepest[0, strongest],
            "feature sum": deepest[0].sum(0) - deepest[0].sum(0).min(),
        }
    else:
        # A transformer's tokens, or maps too coarse to show a place.
        (gradient,) = torch.autograd.grad(evidence, inputs)
        found = {"heat": _smoothed(gradient.abs().sum(1))}
    found |= _deconvolve(network, inputs)
    placed = {name: network.over_photo(each, pixels) for name, each in found.items() if each.dim() == 2}
    return {name: _scaled(values) for name, values in (found | placed).items()}


def _smoothed(values: Tensor) -> Tensor:
    """At most 16 cells across, in which evidence for and against a label nets out."""
    return functional.adaptive_avg_pool2d(values, min(16, values.shape[-1]))[0]


def _scaled(values: Tensor) -> np.ndarray:
    positive = values.detach().relu()
    return (positive / positive.amax((-2, -1), keepdim=True).clamp(min=1e-30)).cpu().numpy()


def _deconvolve(network: Network, inputs: Tensor) -> dict[str, Tensor]:
    """Each branch's activations, carried back to the pixels that raised them."""
    if not network.branches:
        return {}
    with Deconvolution():
        maps = network.maps(inputs)
    found = {}
    for name in network.branches:
        (gradient,) = torch.autograd.grad(maps[name], inputs, maps[name].detach(), retain_graph=True)
        found[name] = functional.avg_pool2d(gradient.abs().sum(1), 4)[0]
    return found


class Deconvolution(TorchFunctionMode):
    """Makes each ReLU rectify on the way back too (guided deconvolution)."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is not functional.relu:
            return func(*args, **(kwargs or {}))
        rectified = args[0].relu()
        rectified.register_hook(torch.relu)
        return rectified
