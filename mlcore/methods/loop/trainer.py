"""The training loop."""

import hashlib
import math
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from mlcore import devices
from mlcore.catalogue.networks.common import LoopSettings
from mlcore.errors import TrainingError
from mlcore.i18n import gettext as _
from mlcore.methods.base import Run
from mlcore.methods.loop.checkpoints import Checkpoint, TrainingState, weights_of
from mlcore.methods.loop.initialisation import initialise
from mlcore.methods.loop.memory import check_memory
from mlcore.methods.loop.pixels import Photos
from mlcore.methods.loop.steps import Stage, Stepper, place
from mlcore.methods.nets.base import Network

RECORD_STEPS = 10
DIVERGED_LOSS = 1e5
INITIALISING_PHOTOS = 64


class Trainer:
    """Takes networks through the stages of one run.

    Every draw is seeded by the run's seed and its place in the run, so a resumed run ends as an unbroken one.
    """

    def __init__(self, run: Run, train: Photos, validation: Photos) -> None:
        self.run, self.train, self.validation = run, train, validation
        self.stages_done = 0
        self.steps_done = 0

    def seed(self, *place: object) -> int:
        return int.from_bytes(
            hashlib.sha256(repr((self.run.seed, self.stages_done, place)).encode()).digest()[:7]
        )

    def initialise(self, network: Network, settings: LoopSettings) -> None:
        torch.manual_seed(self.seed("weights"))
        pixels, _ = self.train.batch(torch.randperm(len(self.train))[:INITIALISING_PHOTOS])
        resized = torch.nn.functional.interpolate(pixels.float(), network.side, mode="area")
        initialise(place(network), settings.initialisation, resized)

    def fit(self, network: Network, settings: LoopSettings, stage: Stage) -> TrainingState:
        """Leave the network with the stage's best weights on the validation photos."""
        stepper = Stepper(place(network), settings, stage)
        checkpoint = Checkpoint(self.checkpoint_path(settings), network, stepper.optimizer)
        checkpoint.resume()
        if step := checkpoint.training_state.step:
            self.run.progress.notice(
                _("Resumed from a checkpoint at step {step}.").format(step=self.steps_done + step)
            )
        if not checkpoint.training_state.finished:
            check_memory(network, min(settings.batch_size, len(self.train) * settings.views))
            self.learn(stepper, checkpoint)
        network.load_state_dict(checkpoint.best)
        network.eval().zero_grad()
        self.stages_done += 1
        self.steps_done += checkpoint.training_state.step
        return checkpoint.training_state

    def learn(self, stepper: Stepper, checkpoint: Checkpoint) -> None:
        settings, stage, training_state = stepper.settings, stepper.stage, checkpoint.training_state
        rows = torch.arange(len(self.train)) if stage.rows is None else torch.tensor(stage.rows)
        epoch_steps, steps = stage.length(len(rows), settings)
        self.run.progress.stage(stage.name or _("Training"), steps)
        self.run.progress.advance(training_state.step)
        batches: list[Tensor] = []
        recent: list[Tensor] = []
        while not training_state.finished:
            if not batches:
                epoch, done = divmod(training_state.step, epoch_steps)
                batches = self.shuffle(rows.repeat(settings.views), epoch, epoch_steps)[done:]
                stepper.begin()
            torch.manual_seed(self.seed("step", training_state.step))
            stepper.prepare(training_state.step, steps)
            recent.append(stepper.step(*self.train.batch(batches.pop(0))))
            training_state.step += 1
            training_state.finished = training_state.step == steps
            if training_state.step % RECORD_STEPS == 0 or training_state.finished:
                loss, accuracy = torch.stack(recent).mean(0).tolist()
                self.record(training_state, loss=loss, accuracy=accuracy)
                recent.clear()
            if not batches or training_state.finished:
                self.validate(stepper.network, checkpoint)
                training_state.finished |= 0 < settings.patience <= training_state.stale_epochs
            if checkpoint.due or training_state.finished:
                checkpoint.save()
            self.run.progress.advance()

    def shuffle(self, rows: Tensor, epoch: int, batches: int) -> list[Tensor]:
        """Batches of like size: a last one of a photo or two would upset batch normalisation."""
        order = torch.randperm(len(rows), generator=torch.Generator().manual_seed(self.seed("epoch", epoch)))
        return list(rows[order].tensor_split(batches))

    def validate(self, network: Network, checkpoint: Checkpoint) -> None:
        network.eval()
        with torch.no_grad(), devices.autocast():
            logits = torch.cat([network(pixels) for pixels, _ in self.validation.in_order()]).cpu()
        loss = network.loss(logits, self.validation.targets).item()
        accuracy = (logits.argmax(1) == self.validation.targets).float().mean().item()
        self.record(checkpoint.training_state, validation_loss=loss, validation_accuracy=accuracy)
        if checkpoint.training_state.judge(accuracy, loss):
            checkpoint.best = weights_of(network)

    def record(self, training_state: TrainingState, **values: float) -> None:
        step = self.steps_done + training_state.step
        for name, value in values.items():
            if not value < (DIVERGED_LOSS if name == "loss" else math.inf):
                raise TrainingError(
                    _(
                        "Training diverged: the loss was {loss:.3g} at step {step}. Lower learning_rate."
                    ).format(loss=value, step=step)
                )
        self.run.progress.record(step, **values)

    def checkpoint_path(self, settings: LoopSettings) -> Path:
        """Differs between any two stages that must not take up each other's checkpoints."""
        photos = [
            [(sample.digest, sample.label, sample.organ) for sample in part.samples]
            for part in (self.train, self.validation)
        ]
        return (
            self.run.workspace
            / f"{self.seed(replace(self.run.spec, settings=settings), photos):x}.safetensors"
        )
