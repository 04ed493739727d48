"""The settings that the methods of the shared training loop have in common."""

from typing import Annotated, Literal

from pydantic import Field

from mlcore.catalogue.entry import Settings
from mlcore.i18n import gettext_noop

Epochs = Annotated[
    int, Field(ge=1, le=5000, description=gettext_noop("Most passes over the training photos."))
]
BatchSize = Annotated[int, Field(ge=4, le=512, description=gettext_noop("Most photos in one step."))]
LearningRate = Annotated[
    float, Field(gt=0, le=1, description=gettext_noop("The optimiser's largest step size."))
]
Optimizer = Annotated[
    Literal["sgd", "adam", "adamw", "scaled-adamw", "rmsprop"],
    Field(
        description=gettext_noop(
            "sgd has momentum 0.9; scaled-adamw takes smaller steps in layers with many inputs."
        )
    ),
]
Initialisation = Annotated[
    Literal["glorot", "he", "data"],
    Field(
        description=gettext_noop("First weights; data scales each layer to unit variance on training photos.")
    ),
]
Dropout = Annotated[
    float, Field(ge=0, le=0.9, description=gettext_noop("Share of inputs dropped while training."))
]
RemoveBackground = Annotated[
    bool,
    Field(
        description=gettext_noop(
            "Blacken what surrounds the leaf, in training and in diagnosis. Rules out ONNX."
        )
    ),
]


class LoopSettings(Settings):
    """The defaults are those of the preset `tuned`."""

    epochs: Epochs = 30
    batch_size: BatchSize = 32
    learning_rate: LearningRate = 2e-3
    optimizer: Optimizer = "scaled-adamw"
    schedule: Literal["constant", "cosine"] = Field(
        "cosine",
        description=gettext_noop(
            "cosine raises the learning rate for a tenth of the run, then lowers it to 0."
        ),
    )
    weight_decay: float = Field(
        0.05, ge=0, le=1, description=gettext_noop("How strongly weights are drawn toward 0.")
    )
    label_smoothing: float = Field(
        0.1,
        ge=0,
        le=0.5,
        description=gettext_noop("Share of each target spread over all labels, in cross-entropy."),
    )
    initialisation: Initialisation = "data"
    augmentation: Literal["none", "paper", "tuned"] = Field(
        "tuned", description=gettext_noop("Which random changes are made to training photos.")
    )
    views: int = Field(1, ge=1, le=20, description=gettext_noop("How many times an epoch shows each photo."))
    max_steps: int = Field(
        0, ge=0, le=10**7, description=gettext_noop("Stop after this many steps; 0 sets no limit.")
    )
    patience: int = Field(
        0,
        ge=0,
        le=1000,
        description=gettext_noop("Stop after this many epochs without a lower validation loss; 0 never."),
    )
    remove_background: RemoveBackground = False


PUBLISHED = {
    "schedule": "constant",
    "weight_decay": 0.0,
    "label_smoothing": 0.0,
    "initialisation": "glorot",
    "augmentation": "paper",
}
"""What every preset `paper` starts from: none of the papers uses the refinements of `tuned`."""
