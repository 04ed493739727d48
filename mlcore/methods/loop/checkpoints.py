"""What a stage of training needs in order to go on after a crash. Nothing is pickled."""

import json
import math
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn, optim

from mlcore.errors import TrainingError
from mlcore.i18n import gettext as _

LEAST_INTERVAL = 15
"""Seconds between checkpoints; more where saving would take over SAVING_SHARE of the run."""
SAVING_SHARE = 0.02


@dataclass
class TrainingState:
    step: int = 0
    finished: bool = False
    accuracy: float = -1
    """Of the best weights so far on the validation photos, like `loss`."""
    loss: float = math.inf
    lowest_loss: float = math.inf
    stale_epochs: int = 0

    @property
    def merit(self) -> tuple[float, float]:
        return self.accuracy, -self.loss

    def judge(self, accuracy: float, loss: float) -> bool:
        """Take in one validation, and tell whether its weights are the best so far."""
        self.stale_epochs = 0 if loss < self.lowest_loss else self.stale_epochs + 1
        self.lowest_loss = min(loss, self.lowest_loss)
        if better := (accuracy, -loss) > self.merit:
            self.accuracy, self.loss = accuracy, loss
        return better


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    """A copy in the plain layout that safetensors asks for."""
    return {
        name: tensor.to("cpu", copy=True, memory_format=torch.contiguous_format)
        for name, tensor in network.state_dict().items()
    }


class Checkpoint:
    def __init__(self, path: Path, network: nn.Module, optimizer: optim.Optimizer) -> None:
        self.path, self.network, self.optimizer = path, network, optimizer
        self.parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
        self.training_state = TrainingState()
        self.best: dict[str, Tensor] = {}
        self.next_at = time.monotonic() + LEAST_INTERVAL

    @property
    def due(self) -> bool:
        return time.monotonic() >= self.next_at

    def save(self) -> None:
        started = time.monotonic()
        tensors = {f"best/{name}": tensor for name, tensor in self.best.items()}
        if not self.training_state.finished:
            tensors |= {f"now/{name}": tensor for name, tensor in weights_of(self.network).items()}
            for number, parameter in enumerate(self.parameters):
                state = self.optimizer.state[parameter]
                tensors |= {f"{number}/{name}": tensor.contiguous() for name, tensor in state.items()}
        draft = self.path.with_suffix(".part")
        try:
            save_file(tensors, draft, metadata={"training_state": json.dumps(asdict(self.training_state))})
        except (OSError, SafetensorError) as error:
            raise TrainingError(_("Cannot write a checkpoint; is the disk full? %s") % error) from error
        draft.replace(self.path)
        self.next_at = started + max(LEAST_INTERVAL, (time.monotonic() - started) / SAVING_SHARE)

    def resume(self) -> None:
        """Take up the saved state, if there is one that a power cut has not spoilt."""
        parts: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(self.path, "pt") as file:
                for key in file.keys():  # noqa: SIM118 (it is not a dict)
                    part, _, name = key.partition("/")
                    parts.setdefault(part, {})[name] = file.get_tensor(key).clone()
                self.training_state = TrainingState(**json.loads(file.metadata()["training_state"]))
        except (OSError, SafetensorError):
            return
        self.best = parts.get("best", {})
        if self.training_state.finished:
            return
        self.network.load_state_dict(parts["now"])
        saved = self.optimizer.state_dict()
        for number, parameter in enumerate(self.parameters):
            # Fused optimisers walk a weight and its state in step, so both must have one layout.
            saved["state"][number] = {
                name: torch.empty_like(parameter).copy_(tensor) if tensor.dim() else tensor
                for name, tensor in parts.get(str(number), {}).items()
            }
        self.optimizer.load_state_dict(saved)
