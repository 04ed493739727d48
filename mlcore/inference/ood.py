"""How far a photo lies from those that a model learnt from."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mlcore.inference.model_card import Thresholds

NEIGHBOURS = 3
SIMILAR = 12
"""More than a page shows, since the viewer may not be allowed to see them all."""


class ReferenceSet:
    """Training photos' features, in one or more aspects that are compared apart."""

    def __init__(self, digests: Sequence[str], features: Tensor, cuts: Sequence[int]) -> None:
        self.digests, self.cuts, self.width = digests, list(cuts), features.shape[1]
        self.aspects = self.split(features.float())

    def split(self, features: Tensor) -> list[Tensor]:
        edges = pairwise([0, *self.cuts, self.width])
        return [functional.normalize(features[:, start:end]) for start, end in edges]

    def similarity(self, features: Tensor) -> Tensor:
        """Cosines, as (photos, aspects, known photos)."""
        return torch.stack(
            [ours @ theirs.T for ours, theirs in zip(self.split(features), self.aspects, strict=True)], 1
        )

    def similar(self, similarity: Tensor) -> list[tuple[str, ...]]:
        nearest = similarity.sum(1).topk(min(SIMILAR, len(self.digests))).indices
        return [tuple(self.digests[index] for index in row) for row in nearest.tolist()]


def distances(similarity: Tensor) -> Tensor:
    """The mean cosine distance to the nearest few known photos, as (photos, aspects)."""
    return 1 - similarity.topk(min(NEIGHBOURS, similarity.shape[2])).values.mean(2)


def leads(logits: Tensor) -> Tensor:
    best, second = logits.topk(2).values.unbind(1)
    return best - second


def weighed(apart: Tensor, logits: Tensor, usual_lead: float, lead_weight: float) -> Tensor:
    """`distances`, the last of them lengthened where no label is clearly ahead.

    A disease that was never taught is often a little far off and a little undecided, and neither alone tells.
    """
    shortfall = (usual_lead - leads(logits)).relu()
    return apart + functional.pad(lead_weight * shortfall[:, None], (apart.shape[1] - 1, 0))


def ood_score(apart: Tensor, logits: Tensor, thresholds: Thresholds) -> Tensor:
    """Given `distances`, above 1 for a photo that is unfamiliar in any aspect."""
    lengthened = weighed(apart, logits, thresholds.usual_lead, thresholds.lead_weight)
    return (lengthened / torch.tensor(thresholds.distances)).amax(1)


def pack(digests: Sequence[str]) -> Tensor:
    return torch.tensor(np.frombuffer(bytes.fromhex("".join(digests)), np.uint8)).view(-1, 32)


def unpack(rows: Tensor) -> list[str]:
    return [row.tobytes().hex() for row in rows.numpy()]
