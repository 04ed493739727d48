"""A method made from a network and the training loop."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from mlcore.loop.augmentation import NONE, Augmentation
from mlcore.loop.classifier import NetworkClassifier
from mlcore.loop.memory import explained_memory_errors
from mlcore.loop.pixels import Preparation, load_photos
from mlcore.loop.steps import Stage
from mlcore.loop.timing import preparing_seconds, stage_seconds
from mlcore.loop.trainer import Trainer
from mlcore.methods.base import Blueprint, Classifier, Fitted, Run
from mlcore.nets.base import Network
from mlcore.orientation import label_poses
from mlcore.samples import Sample

GENTLE = Augmentation(
    mirror=True, rotation=15, zooms=(1, 1.1, 1.2, 1.3, 1.45), brightness=0.08, contrast=0.2, tint=0.04
)


class NetworkMethod(ABC):
    """A subclass builds the network; its module offers `fit`, `restore` and `estimate` of one instance."""

    paper = NONE
    tuned = GENTLE
    sharp_crops = False
    """Whether to keep training photos large enough for the closest crop, which costs memory and time."""

    @abstractmethod
    def build(self, blueprint: Blueprint, settings: Any) -> Network:
        """The network before training. `settings` is the blueprint's, for a subclass to give its type."""

    def stages(self, network: Network, blueprint: Blueprint, samples: Sequence[Sample]) -> list[Stage]:
        return [Stage(self.augmentation(blueprint))]

    def augmentation(self, blueprint: Blueprint) -> Augmentation:
        choice = settings_of(blueprint).augmentation
        chosen = {"none": NONE, "paper": self.paper, "tuned": self.tuned}[choice]
        if blueprint.kind == "orientation":
            poses = label_poses(blueprint.labels, blueprint.angles) if choice == "tuned" else ()
            return chosen.for_orientation(poses)
        return chosen

    def stored_side(self, network: Network, blueprint: Blueprint) -> int:
        return (
            round(network.side * max(self.augmentation(blueprint).zooms))
            if self.sharp_crops
            else network.side
        )

    def start(self, blueprint: Blueprint) -> Network:
        """The network that training begins with."""
        return self.build(blueprint, blueprint.settings)

    def teach(self, network: Network, trainer: Trainer) -> Network:
        blueprint = trainer.run.blueprint
        trainer.initialise(network, settings_of(blueprint))
        for stage in self.stages(network, blueprint, trainer.train.samples):
            trainer.fit(network, settings_of(blueprint), stage)
        return network

    def fit(self, run: Run) -> Fitted:
        run.workspace.mkdir(parents=True, exist_ok=True)
        remove_background = settings_of(run.blueprint).remove_background
        with explained_memory_errors():
            torch.manual_seed(run.seed)
            network = self.start(run.blueprint)
            train = load_photos(
                run, run.train, Preparation(self.stored_side(network, run.blueprint), remove_background)
            )
            validation = load_photos(run, run.validation, Preparation(network.side, remove_background))
            network = self.teach(network, Trainer(run, train, validation))
            classifier = NetworkClassifier(network, remove_background)
            logits = torch.cat([classifier.network(pixels) for pixels, _ in validation.in_order()])
        return Fitted(
            classifier, train.samples, list(zip(validation.samples, logits.cpu().numpy(), strict=True))
        )

    def restore(self, blueprint: Blueprint, tensors: dict[str, Tensor]) -> Classifier:
        network = self.build(blueprint, blueprint.settings)
        network.load_state_dict(tensors)
        return NetworkClassifier(network, settings_of(blueprint).remove_background)

    def estimate(self, blueprint: Blueprint, photos: int) -> float:
        with explained_memory_errors():
            network = self.build(blueprint, blueprint.settings)
            preparation = Preparation(
                self.stored_side(network, blueprint), settings_of(blueprint).remove_background
            )
            return preparing_seconds(preparation, photos) + self.teaching_seconds(network, blueprint, photos)

    def teaching_seconds(self, network: Network, blueprint: Blueprint, photos: int) -> float:
        side = self.stored_side(network, blueprint)
        stages = self.stages(network, blueprint, [])
        return sum(stage_seconds(network, settings_of(blueprint), stage, side, photos) for stage in stages)


def settings_of(blueprint: Blueprint) -> Any:
    """The blueprint's settings, whose class only the catalogue knows."""
    return blueprint.settings
