"""How far a photo lies from those that a model learnt from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

NEIGHBOURS = 3
SIMILAR = 12
"""More than a page shows, since the viewer may not be allowed to see them all."""


@dataclass(frozen=True)
class Known:
    digests: Sequence[str]
    features: Tensor
    """One row of unit length for each digest."""

    def nearest(self, features: Tensor, hidden: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """For each row, its distance and the indices of the most similar photos that are not `hidden`."""
        likeness = functional.normalize(features) @ self.features.T
        if hidden is not None:
            likeness.masked_fill_(hidden, -1)
        closest = likeness.topk(min(SIMILAR, len(self.digests)))
        return distance(closest.values), closest.indices


def distance(likeness: Tensor) -> Tensor:
    """The mean cosine distance to the nearest few, given likenesses in falling order."""
    return (1 - likeness[:, :NEIGHBOURS].mean(1)).clamp_min(0)


def pack(digests: Sequence[str]) -> Tensor:
    return torch.tensor(np.frombuffer(bytes.fromhex("".join(digests)), np.uint8)).view(-1, 32)


def unpack(rows: Tensor) -> list[str]:
    return [row.tobytes().hex() for row in rows.numpy()]
