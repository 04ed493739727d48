"""Optimisers and their schedules."""

import math
from collections.abc import Iterable

from torch import nn, optim

from mlcore.catalogue.networks.common import LoopSettings

WARM_UP = 0.1
FULL_RATE_INPUTS = 256


def make_optimizer(parameters: Iterable[nn.Parameter], settings: LoopSettings) -> optim.Optimizer:
    alike: dict[tuple[float, float], list[nn.Parameter]] = {}
    for parameter in parameters:
        alike.setdefault(_rate_and_decay(parameter, settings), []).append(parameter)
    groups = [
        {"params": members, "lr": rate, "peak": rate, "weight_decay": decay}
        for (rate, decay), members in alike.items()
    ]
    match settings.optimizer:
        case "sgd":
            return optim.SGD(groups, momentum=0.9, fused=True)
        case "rmsprop":
            return optim.RMSprop(groups, alpha=0.9, eps=1e-7)
        case "adam":
            return optim.Adam(groups, fused=True)
        case _:
            return optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def _rate_and_decay(parameter: nn.Parameter, settings: LoopSettings) -> tuple[float, float]:
    if parameter.dim() < 2:
        return settings.learning_rate, 0.0
    # Adam moves every weight equally far, which overwhelms a unit that sums thousands of small ones.
    inputs = parameter[0].numel() if settings.optimizer == "scaled-adamw" else 1
    return settings.learning_rate * min(1, math.sqrt(FULL_RATE_INPUTS / inputs)), settings.weight_decay


def set_rate(optimizer: optim.Optimizer, schedule: str, step: int, steps: int) -> None:
    share = 1.0
    if schedule == "cosine":
        share = min(1, (step + 1) / (WARM_UP * steps)) * (1 + math.cos(math.pi * step / steps)) / 2
    for group in optimizer.param_groups:
        group["lr"] = share * group["peak"]
