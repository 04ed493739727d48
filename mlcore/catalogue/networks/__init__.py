"""The methods that train a whole network: the published ones, their baselines, and fine-tuning."""

from typing import Any

from mlcore.catalogue.entry import Method, Settings
from mlcore.catalogue.networks import settings
from mlcore.catalogue.networks.common import PUBLISHED
from mlcore.i18n import gettext_noop


def _entry(name: str, purpose: str, module: str, kind: type[Settings], paper: dict[str, Any]) -> Method:
    return Method(name, purpose, f"mlcore.methods.{module}", kind, {"tuned": {}, "paper": paper})


SUCCULENT = PUBLISHED | {"optimizer": "sgd", "max_steps": 2000, "epochs": 2000}
CAPSULES = PUBLISHED | {
    "optimizer": "adam",
    "learning_rate": 1e-3,
    "batch_size": 100,
    "epochs": 50,
    "views": 5,
}
ALEXNET = PUBLISHED | {
    "optimizer": "rmsprop",
    "learning_rate": 1e-4,
    "batch_size": 33,
    "epochs": 6,
    "remove_background": True,
}
SEARCH = PUBLISHED | {
    "optimizer": "adam",
    "learning_rate": 1e-3,
    "batch_size": 32,
    "patience": 1,
    "trials": 8,
    "centre": False,
}
FUSION = PUBLISHED | {"optimizer": "sgd", "learning_rate": 0.01, "batch_size": 32, "epochs": 30}

METHODS = [
    _entry(
        "finetune",
        gettext_noop("Retrains any timm network whole. Slow; try it when standard is not accurate enough."),
        "finetune",
        settings.FinetuneSettings,
        FUSION | {"initialisation": "scratch", "network": "densenet121"},
    ),
    _entry(
        "succulent-m1",
        gettext_noop("A published two-layer network for similar varieties; the smaller of a pair."),
        "succulent",
        settings.SucculentSettings,
        SUCCULENT | {"learning_rate": 1e-4},
    ),
    _entry(
        "succulent-m2",
        gettext_noop("A published four-layer network for telling similar varieties apart."),
        "succulent",
        settings.SucculentSettings,
        SUCCULENT | {"learning_rate": 1e-3},
    ),
    _entry(
        "e-capsnet",
        gettext_noop("A published capsule network for tree species, from one leaf on a plain background."),
        "capsules",
        settings.EnhancedCapsuleSettings,
        CAPSULES,
    ),
    _entry(
        "cnn-svm",
        gettext_noop(
            "A published small network with an SVM, for which way an object such as a garlic clove points."
        ),
        "cnn_svm",
        settings.CnnSvmSettings,
        SEARCH,
    ),
    _entry(
        "improved-alexnet",
        gettext_noop("A published AlexNet with five pools, for diseases on single leaves."),
        "alexnet",
        settings.ImprovedAlexNetSettings,
        ALEXNET,
    ),
    _entry(
        "hdf-cnn",
        gettext_noop(
            "A published two-branch network for species from any organ or the whole plant. Needs many photos."
        ),
        "fusion",
        settings.FusionSettings,
        FUSION,
    ),
    _entry(
        "alexnet",
        gettext_noop("A baseline for comparisons: plain AlexNet."),
        "alexnet",
        settings.AlexNetSettings,
        ALEXNET,
    ),
    _entry(
        "capsnet",
        gettext_noop("A baseline for e-capsnet: the original capsule network, on 28-pixel photos."),
        "capsules",
        settings.CapsuleSettings,
        CAPSULES,
    ),
    _entry(
        "silhouette-svm",
        gettext_noop("A baseline for cnn-svm: an SVM on the object's silhouette alone."),
        "silhouette_svm",
        settings.SilhouetteSettings,
        {"centre": False},
    ),
    _entry(
        "twin-alexnet",
        gettext_noop("A baseline for hdf-cnn: the same fusion of two AlexNets."),
        "fusion",
        settings.FusionSettings,
        FUSION,
    ),
    _entry(
        "twin-densenet",
        gettext_noop("A baseline for hdf-cnn: the same fusion of two DenseNets."),
        "fusion",
        settings.FusionSettings,
        FUSION,
    ),
]
