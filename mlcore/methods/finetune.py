"""`finetune`: any timm network, trained whole."""

from mlcore.catalogue.networks.settings import FinetuneSettings
from mlcore.loop.augmentation import THREE_SCALES
from mlcore.loop.method import NetworkMethod, settings_of
from mlcore.methods.base import Blueprint
from mlcore.nets.base import Network
from mlcore.nets.registry import RegistryNetwork


class Finetune(NetworkMethod):
    sharp_crops = True
    paper = THREE_SCALES

    def build(self, blueprint: Blueprint, settings: FinetuneSettings, pretrained: bool = False) -> Network:
        return RegistryNetwork(settings.network, len(blueprint.labels), settings.side, pretrained)

    def start(self, blueprint: Blueprint) -> Network:
        settings = settings_of(blueprint)
        return self.build(blueprint, settings, pretrained=settings.initialisation == "pretrained")


METHOD = Finetune()
fit, restore, estimate = METHOD.fit, METHOD.restore, METHOD.estimate
