"""From held-out scores to honest confidence and the thresholds of "not sure"."""

import math

import torch
from torch import Tensor

from mlcore.inference.model_card import Thresholds
from mlcore.inference.ood import margins, with_margin_penalty

TEMPERATURES = torch.logspace(-2, 2, 321)
SURE_ACCURACY = 0.995
CONFIDENCE_RANGE = (0.8, 0.95)
FIRM_PHOTOS = 100
LEAST_UNPROVEN = 0.9
"""Fewer than `FIRM_PHOTOS` held-out photos, even all right, do not prove a lower confidence safe."""
FAMILIAR_SHARES = (0.985, 0.935)
"""Of the subject's own photos, by aspect. An untaught disease differs only in detail: that cut is closer."""
STANDARD_ERRORS = 3
"""The shares are lowered by this many, or one odd photo among a few would let any other subject in."""
MARGIN_SHARE = 0.6
"""How much a small margin counts beside the distance in detail, each in units of its interquartile range."""
TINY = 1e-3


def calibrate(logits: Tensor, truths: Tensor, distances: Tensor) -> Thresholds:
    temperature = fit_temperature(logits, truths)
    confidence, guesses = (logits / temperature).softmax(1).max(1)
    usual_margin, has_detail = float(margins(logits).median()), distances.shape[1] > 1
    margin_weight = (
        MARGIN_SHARE * _interquartile_range(distances[:, -1]) / _interquartile_range(margins(logits))
        if has_detail
        else 0
    )
    lengthened = with_margin_penalty(distances, logits, usual_margin, margin_weight)
    limits = list(map(_distance_limit, lengthened.T, FAMILIAR_SHARES))
    familiar = (lengthened <= torch.tensor(limits)).all(1)
    return Thresholds(
        temperature=temperature,
        confidence=least_confidence(confidence[familiar], (guesses == truths)[familiar]),
        distances=limits,
        usual_margin=usual_margin,
        margin_weight=margin_weight,
    )


def _interquartile_range(values: Tensor) -> float:
    return max(float(values.quantile(0.75) - values.quantile(0.25)), TINY)


def _distance_limit(distances: Tensor, share: float) -> float:
    share -= STANDARD_ERRORS * math.sqrt(share * (1 - share) / len(distances))
    return max(float(distances.quantile(share)), TINY)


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
    if len(hits) < FIRM_PHOTOS:
        lowest = LEAST_UNPROVEN
    return min(max(float(ranked[enough].min()), lowest), highest) if enough.any() else highest
