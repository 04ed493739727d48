"""From held-out scores to honest confidence and the thresholds of "not sure"."""

import torch
from torch import Tensor

from mlcore.card import Thresholds
from mlcore.familiarity import strangeness

TEMPERATURES = torch.logspace(-2, 2, 321)
SURE_ACCURACY = 0.995
CONFIDENCE_RANGE = (0.8, 0.95)
FAMILIAR_SHARES = (0.975, 0.93)
"""Of the subject's own photos, by aspect. An untaught disease differs only in detail: that cut is closer."""
LEAST_DISTANCE = 1e-3


def calibrate(logits: Tensor, truths: Tensor, distances: Tensor) -> Thresholds:
    temperature = fit_temperature(logits, truths)
    confidence, guesses = (logits / temperature).softmax(1).max(1)
    limits = [
        max(float(aspect.quantile(share)), LEAST_DISTANCE)
        for aspect, share in zip(distances.T, FAMILIAR_SHARES, strict=False)
    ]
    familiar = strangeness(distances, limits) <= 1
    least = least_confidence(confidence[familiar], (guesses == truths)[familiar])
    return Thresholds(temperature=temperature, confidence=least, distances=limits)


def fit_temperature(logits: Tensor, truths: Tensor) -> float:
    """The likeliest one, with Platt's softened targets: n right answers prove only (n + 1) / (n + 2)."""
    doubt = 1 / (len(truths) + 2)
    right = logits.gather(1, truths[:, None])[:, 0]
    rival = logits.scatter(1, truths[:, None], -torch.inf).amax(1)
    expected = (1 - doubt) * right + doubt * rival
    losses = [((logits / each).logsumexp(1) - expected / each).mean() for each in TEMPERATURES]
    return float(TEMPERATURES[torch.stack(losses).argmin()])


def least_confidence(confidence: Tensor, hits: Tensor) -> float:
    """The lowest confidence above which the held-out answers are right often enough."""
    ranked, order = confidence.sort(descending=True)
    enough = hits[order].cumsum(0) / torch.arange(1, len(hits) + 1) >= SURE_ACCURACY
    lowest, highest = CONFIDENCE_RANGE
    return min(max(float(ranked[enough].min()), lowest), highest) if enough.any() else highest
