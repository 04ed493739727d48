"""`improved-alexnet` and its baseline `alexnet`, which differ only in their settings."""

from torch import nn

from mlcore.catalogue.networks.settings import ImprovedAlexNetSettings
from mlcore.methods.base import ModelSpec
from mlcore.methods.loop.augmentation import Augmentation
from mlcore.methods.loop.method import NetworkMethod
from mlcore.methods.nets.alexnet import alexnet
from mlcore.methods.nets.base import Network


class AlexNet(NetworkMethod):
    # No crops: the one lesion on a leaf may lie at its edge.
    tuned = Augmentation(mirror=True, upend=True, brightness=0.05, contrast=0.15)

    def build(self, spec: ModelSpec, settings: ImprovedAlexNetSettings) -> Network:
        hidden = [settings.dense_width] * (settings.dense_layers - 1)
        activation = nn.ReLU if settings.activation == "relu" else nn.LeakyReLU
        return alexnet(len(spec.labels), settings.pools, hidden, settings.dropout, activation)


METHOD = AlexNet()
fit, restore, estimate = METHOD.fit, METHOD.restore, METHOD.estimate
