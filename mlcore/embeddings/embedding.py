"""What a backbone makes of a photo, and the order in which its parts are stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

Array = TypeVar("Array", np.ndarray, Tensor)

STORED_TYPE = "<f2"
WINDOW_WIDTH = 3


@dataclass(frozen=True, slots=True)
class Embedding(Generic[Array]):
    """One photo's as a NumPy vector, or a batch's as a tensor's rows. The parts are views of `values`."""

    values: Array
    summary_width: int

    @property
    def window(self) -> Array:
        """The left, top and size of a square around the photo's subject, as shares of the photo."""
        return self.values[..., :WINDOW_WIDTH]

    @property
    def details(self) -> Array:
        """All that comes before the summary: the window, and the statistics of the feature maps."""
        return self.values[..., : -self.summary_width]

    @property
    def summary(self) -> Array:
        """From the network's last layer, which tells what the photo shows."""
        return self.values[..., -self.summary_width :]


def join_parts(window: Tensor, statistics: Sequence[Tensor], summaries: Sequence[Tensor]) -> Tensor:
    """The `values` of a batch. The last of `summaries` becomes the summary."""
    return torch.cat([window, *statistics, *summaries], 1)


def stack_embeddings(embeddings: Sequence[Embedding[np.ndarray]]) -> Embedding[Tensor]:
    """At least one photo's embeddings as a batch, still in float16."""
    values = torch.from_numpy(np.stack([embedding.values for embedding in embeddings]))
    return Embedding(values, embeddings[0].summary_width)
