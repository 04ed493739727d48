"""One stage of training, and the steps that it is made of."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from mlcore import devices
from mlcore.catalogue.networks.common import LoopSettings
from mlcore.methods.loop.augmentation import Augmentation
from mlcore.methods.loop.optimizers import make_optimizer, set_rate
from mlcore.methods.nets.base import Network


@dataclass(frozen=True)
class Stage:
    augmentation: Augmentation
    name: str = ""
    """Translated, for a stage that is one of several."""
    rows: Sequence[int] | None = None
    """Which training photos it sees; None for all."""
    frozen: Sequence[nn.Module] = ()
    """Their weights and batch-norm statistics stay as they are."""
    share: float = 1
    """Its part of the run's epochs."""

    def length(self, photos: int, settings: LoopSettings) -> tuple[int, int]:
        """The steps in one epoch, and in the whole stage."""
        epoch = math.ceil(photos * settings.views / settings.batch_size)
        steps = min(epoch * settings.epochs, settings.max_steps or math.inf)
        return epoch, max(1, round(self.share * steps))


def place(network: Network) -> Network:
    return network.to(devices.device(), memory_format=torch.channels_last)  # type: ignore[call-overload]


class Stepper:
    def __init__(self, network: Network, settings: LoopSettings, stage: Stage) -> None:
        self.network, self.settings, self.stage = network, settings, stage
        network.requires_grad_(True)
        for module in stage.frozen:
            module.requires_grad_(False)
        self.optimizer = make_optimizer(
            (each for each in network.parameters() if each.requires_grad), settings
        )
        self.norms = [module for module in network.modules() if isinstance(module, nn.BatchNorm2d)]
        self.begin()

    def begin(self) -> None:
        """Enter training mode, which validation leaves."""
        self.network.train()
        for module in self.stage.frozen:
            module.eval()

    def prepare(self, step: int, steps: int) -> None:
        """Set what depends on how far the stage has come."""
        set_rate(self.optimizer, self.settings.schedule, step, steps)
        # A plain mean at first, or a short run would be judged by statistics that no photo has shaped.
        for norm in self.norms:
            norm.momentum = max(0.1, 1 / (step + 1))

    def step(self, pixels: Tensor, targets: Tensor) -> Tensor:
        """Learn from one batch. Its loss and accuracy stay on the device, so a GPU need not wait."""
        figures = self.passes(*self.stage.augmentation(pixels, targets, self.network.side))
        self.optimizer.step()
        return figures

    def passes(self, pixels: Tensor, targets: Tensor) -> Tensor:
        self.optimizer.zero_grad()
        with devices.autocast():
            logits = self.network(pixels)
        loss = self.network.loss(logits, targets, self.settings.label_smoothing)
        loss.backward()
        return torch.stack([loss.detach(), (logits.argmax(1) == targets).float().mean()])
