"""`finetune`: any timm network, trained whole."""

from mlcore.catalogue.networks.settings import FinetuneSettings
from mlcore.methods.base import ModelSpec
from mlcore.methods.loop.augmentation import THREE_SCALES
from mlcore.methods.loop.method import NetworkMethod, settings_of
from mlcore.methods.nets.base import Network
from mlcore.methods.nets.registry import RegistryNetwork


class Finetune(NetworkMethod):
    sharp_crops = True
    paper = THREE_SCALES

    def build(self, spec: ModelSpec, settings: FinetuneSettings, pretrained: bool = False) -> Network:
        return RegistryNetwork(settings.network, len(spec.labels), settings.side, pretrained)

    def start(self, spec: ModelSpec) -> Network:
        settings = settings_of(spec)
        return self.build(spec, settings, pretrained=settings.initialisation == "pretrained")


METHOD = Finetune()
fit, restore, estimate = METHOD.fit, METHOD.restore, METHOD.estimate
