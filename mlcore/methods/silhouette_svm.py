"""`silhouette-svm`: the baseline of `cnn-svm`, which learns no features."""

from mlcore.catalogue.networks.settings import SilhouetteSettings
from mlcore.methods.base import ModelSpec
from mlcore.methods.loop.method import NetworkMethod, settings_of
from mlcore.methods.loop.svm import fit_svm, svm_seconds
from mlcore.methods.loop.trainer import Trainer
from mlcore.methods.nets.base import Network
from mlcore.methods.nets.orientation import SilhouetteNetwork


class SilhouetteSvm(NetworkMethod):
    def build(self, spec: ModelSpec, settings: SilhouetteSettings) -> Network:
        return SilhouetteNetwork(len(spec.labels), settings.threshold, settings.centre)

    def teach(self, network: Network, trainer: Trainer) -> Network:
        assert isinstance(network, SilhouetteNetwork)
        fit_svm(network, trainer, passes=settings_of(trainer.run.spec).epochs)
        return network

    def teaching_seconds(self, network: Network, spec: ModelSpec, photos: int) -> float:
        assert isinstance(network, SilhouetteNetwork)
        return svm_seconds(network, photos)


METHOD = SilhouetteSvm()
fit, restore, estimate = METHOD.fit, METHOD.restore, METHOD.estimate
