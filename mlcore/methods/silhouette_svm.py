"""`silhouette-svm`: the baseline of `cnn-svm`, which learns no features."""

from mlcore.catalogue.networks.settings import SilhouetteSettings
from mlcore.loop.method import NetworkMethod, settings_of
from mlcore.loop.svm import fit_svm, svm_seconds
from mlcore.loop.trainer import Trainer
from mlcore.methods.base import Blueprint
from mlcore.nets.base import Network
from mlcore.nets.orientation import SilhouetteNetwork


class SilhouetteSvm(NetworkMethod):
    def build(self, blueprint: Blueprint, settings: SilhouetteSettings) -> Network:
        return SilhouetteNetwork(len(blueprint.labels), settings.threshold, settings.centre)

    def teach(self, network: Network, trainer: Trainer) -> Network:
        assert isinstance(network, SilhouetteNetwork)
        fit_svm(network, trainer, passes=settings_of(trainer.run.blueprint).epochs)
        return network

    def teaching_seconds(self, network: Network, blueprint: Blueprint, photos: int) -> float:
        assert isinstance(network, SilhouetteNetwork)
        return svm_seconds(network, photos)


METHOD = SilhouetteSvm()
fit, restore, estimate = METHOD.fit, METHOD.restore, METHOD.estimate
