"""`e-capsnet` and its baseline `capsnet`."""

from mlcore.catalogue.networks.settings import CapsuleSettings, EnhancedCapsuleSettings
from mlcore.methods.base import ModelSpec
from mlcore.methods.loop.augmentation import Augmentation
from mlcore.methods.loop.method import NetworkMethod
from mlcore.methods.nets import capsules
from mlcore.methods.nets.base import Network
from mlcore.methods.nets.routing import Routing


class Capsules(NetworkMethod):
    paper = Augmentation(rotation=180, shift=(10 / 147, 20 / 147), blur=1, noise=0.03)
    tuned = Augmentation(
        mirror=True, rotation=10, shift=(0, 0.04), zooms=(0.92, 1, 1.08), brightness=0.03, contrast=0.1
    )

    def build(self, spec: ModelSpec, settings: CapsuleSettings) -> Network:
        routing = Routing(settings.routing, settings.rounds, settings.routing_rate, settings.literal_squash)
        if isinstance(settings, EnhancedCapsuleSettings):
            widths = [settings.first_width, settings.second_width, settings.third_width]
            return capsules.enhanced(len(spec.labels), widths, settings.capsule_types, routing)
        return capsules.original(len(spec.labels), settings.capsule_types, routing)


METHOD = Capsules()
fit, restore, estimate = METHOD.fit, METHOD.restore, METHOD.estimate
