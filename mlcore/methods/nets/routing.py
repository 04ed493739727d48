"""Routing by agreement between capsules: Sabour, Frosst and Hinton's, and Zhang, Han, Zhang and Cao's.

Primary capsules `u` are (photos, 8, capsules) and `weights` are (labels, 16, 8, capsules). The predictions
û = W·u are never formed: both sums that use them factor into products of half their size.
"""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

ALPHA, BETA, EPSILON = 0.9, 0.999, 1e-8
TINY = 1e-12


def length(vectors: Tensor, dim: int = -1) -> Tensor:
    return ((vectors * vectors).sum(dim, keepdim=True) + TINY).sqrt()


def squash(vectors: Tensor, dim: int = -1) -> Tensor:
    norm = length(vectors, dim)
    return vectors * (norm / (1 + norm * norm))


def _shifted_sigmoid(vectors: Tensor) -> Tensor:
    norm = length(vectors)
    return vectors * (torch.sigmoid(norm - 5) / norm)


def _weighted_sum(u: Tensor, weights: Tensor, couplings: Tensor) -> Tensor:
    """s = Σ c·û as (labels, photos, 16), from couplings (labels, photos, capsules)."""
    return (couplings[:, :, None] * u).flatten(2) @ weights.flatten(2).transpose(1, 2)


def _agreement(u: Tensor, weights: Tensor, v: Tensor) -> Tensor:
    """g = û·v as (labels, photos, capsules)."""
    return (v @ weights.flatten(2)).unflatten(2, weights.shape[2:]).mul_(u).sum(2)


@dataclass(frozen=True)
class Routing:
    kind: Literal["plain", "adam", "adam-sigmoid"]
    rounds: int = 3
    rate: float = 1e-3
    literal_squash: bool = False

    def __call__(self, u: Tensor, weights: Tensor) -> Tensor:
        """Each label's vector before the last squash, as (photos, labels, 16)."""
        s = _weighted_sum(u, weights, self.couplings(u.detach(), weights.detach()))
        return (self.activate(s) if self.literal_squash else s).transpose(0, 1)

    def activate(self, s: Tensor) -> Tensor:
        return _shifted_sigmoid(s) if self.kind == "adam-sigmoid" else squash(s)

    def couplings(self, u: Tensor, weights: Tensor) -> Tensor:
        """The couplings of the last round. They are found anew for each photo, so no gradient passes them."""
        b = first = second = torch.zeros_like(u[:, 0]).expand(weights.shape[0], -1, -1)
        for step in range(1, self.rounds):
            g = _agreement(u, weights, self.activate(_weighted_sum(u, weights, b.softmax(0))))
            if self.kind == "plain":
                b = b + g
            else:
                first = ALPHA * first + (1 - ALPHA) * g
                second = BETA * second + (1 - BETA) * g * g
                scale = (second / (1 - BETA**step)).sqrt() + EPSILON
                b = b + self.rate / (1 - ALPHA**step) * first / scale
        return b.softmax(0)
