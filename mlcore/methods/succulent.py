"""`succulent-m1` and `succulent-m2`."""

from mlcore.catalogue.networks.settings import SucculentSettings
from mlcore.methods.base import ModelSpec
from mlcore.methods.loop.augmentation import Augmentation
from mlcore.methods.loop.method import NetworkMethod
from mlcore.methods.nets import succulent
from mlcore.methods.nets.base import Network


class Succulent(NetworkMethod):
    paper = Augmentation(mirror=True, upend=True, brightness=0.4)
    tuned = Augmentation(
        mirror=True, rotation=30, zooms=(1, 1.15, 1.3, 1.5, 1.75), brightness=0.1, contrast=0.3, tint=0.05
    )

    def build(self, spec: ModelSpec, settings: SucculentSettings) -> Network:
        return (succulent.m1 if spec.method == "succulent-m1" else succulent.m2)(len(spec.labels))


METHOD = Succulent()
fit, restore, estimate = METHOD.fit, METHOD.restore, METHOD.estimate
