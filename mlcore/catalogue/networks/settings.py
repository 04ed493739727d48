"""Each network's own settings, among them every ablation that its paper reports."""

from typing import Annotated, Literal

from pydantic import Field

from mlcore.catalogue.entry import TIMM_NAME, Settings
from mlcore.catalogue.networks.common import (
    BatchSize,
    Dropout,
    Epochs,
    Initialisation,
    LearningRate,
    LoopSettings,
    Optimizer,
    RemoveBackground,
)
from mlcore.i18n import gettext_noop

Width = Annotated[int, Field(ge=4, le=512, description=gettext_noop("Channels of this convolution."))]
DenseWidth = Annotated[
    int, Field(ge=16, le=4096, description=gettext_noop("Units in each hidden dense layer."))
]
Centre = Annotated[
    bool,
    Field(description=gettext_noop("Crop to the object first, where it stands out from a plain background.")),
]
Pools = Annotated[int, Field(ge=3, le=5, description=gettext_noop("Max pools; AlexNet has 3."))]
DenseLayers = Annotated[
    int, Field(ge=1, le=4, description=gettext_noop("Dense layers, counting the output."))
]
Activation = Annotated[
    Literal["relu", "leaky-relu"], Field(description=gettext_noop("The layers' nonlinearity."))
]
Routing = Annotated[
    Literal["plain", "adam", "adam-sigmoid"],
    Field(
        description=gettext_noop(
            "adam updates couplings by an Adam step; adam-sigmoid adds the shifted sigmoid."
        )
    ),
]


class SucculentSettings(LoopSettings):
    epochs: Epochs = 80


class CapsuleSettings(LoopSettings):
    capsule_types: int = Field(
        32, ge=1, le=64, description=gettext_noop("Types of primary capsule, of 8 dimensions each.")
    )
    routing: Routing = "plain"
    rounds: int = Field(3, ge=1, le=10, description=gettext_noop("Rounds of routing."))
    routing_rate: float = Field(
        1e-3, gt=0, le=10, description=gettext_noop("Size of the Adam step in routing (η).")
    )
    literal_squash: bool = Field(
        False,
        description=gettext_noop("Squash the last v as the paper's text has it, which caps lengths at 0.5."),
    )


class EnhancedCapsuleSettings(CapsuleSettings):
    epochs: Epochs = 20
    batch_size: BatchSize = 16
    routing: Routing = "adam-sigmoid"
    first_width: Width = 32
    second_width: Width = 64
    third_width: Width = 128


class CnnSvmSettings(LoopSettings):
    epochs: Epochs = 40
    batch_size: BatchSize = 16
    trials: int = Field(
        1,
        ge=1,
        le=100,
        description=gettext_noop(
            "Networks to try, never more than epochs. The first has the settings given here; the "
            "others draw width, kernel, dropout, learning rate and batch size at random."
        ),
    )
    width: int = Field(
        16, ge=4, le=64, description=gettext_noop("Channels of the first convolution; the next double it.")
    )
    kernel: int = Field(5, ge=3, le=7, description=gettext_noop("Side of the convolutions' kernels."))
    dropout: Dropout = 0.2
    head: Literal["svm", "dense"] = Field(
        "svm", description=gettext_noop("dense keeps the network's own last layer.")
    )
    centre: Centre = True


class SilhouetteSettings(Settings):
    epochs: Epochs = 100
    threshold: float = Field(
        0.15,
        ge=0.01,
        le=0.9,
        description=gettext_noop("How far from the border's colour a pixel of the object is."),
    )
    centre: Centre = True
    remove_background: RemoveBackground = False


class ImprovedAlexNetSettings(LoopSettings):
    epochs: Epochs = 20
    batch_size: BatchSize = 16
    learning_rate: LearningRate = 1e-3
    pools: Pools = 5
    dense_layers: DenseLayers = 2
    dense_width: DenseWidth = 4096
    dropout: Dropout = 0.1
    activation: Activation = "leaky-relu"


class AlexNetSettings(ImprovedAlexNetSettings):
    pools: Pools = 3
    dense_layers: DenseLayers = 3
    dropout: Dropout = 0.5
    activation: Activation = "relu"


class FusionSettings(LoopSettings):
    batch_size: BatchSize = 16
    initialisation: Initialisation = "he"
    dense_width: DenseWidth = 4096
    second_stage: float = Field(
        1 / 3,
        ge=0,
        le=0.9,
        description=gettext_noop("Share of the epochs that train the macro branch; 0 trains all at once."),
    )


class FinetuneSettings(LoopSettings):
    epochs: Epochs = 10
    learning_rate: LearningRate = 5e-4
    optimizer: Optimizer = "adamw"
    initialisation: Literal["pretrained", "scratch"] = Field(  # type: ignore[assignment]
        "pretrained", description=gettext_noop("pretrained downloads the network's weights once.")
    )
    network: str = Field(
        "mobilenetv3_large_100.ra_in1k",
        pattern=TIMM_NAME,
        max_length=100,
        description=gettext_noop(
            "A name in timm's registry, such as resnet50, vgg16, densenet121 or inception_v3."
        ),
    )
    side: int = Field(
        224, ge=32, le=640, description=gettext_noop("Pixels along each side of the network's input.")
    )
