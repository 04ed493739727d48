"""Labels that the photos' borders give away, which means that a model may learn the background instead."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlcore.images.fingerprints import COLOUR_GRID, GRID, unpack

FEWEST_PHOTOS = 10
MOST_PHOTOS = 300
"""Of each label: enough to judge by, however large the dataset."""
FOLDS = 4
TELLING_AUC = 0.9


@dataclass(frozen=True, slots=True)
class Giveaway:
    label: str
    auc: float
    """How often its photo's border outscores another label's, cross-validated: 0.5 is chance."""
    examples: list[int]
    """Positions of its photos, the most telling border first."""


def predictable_labels(
    labels: Sequence[str], fingerprints: Sequence[bytes], groups: Sequence[str] | None = None
) -> list[Giveaway]:
    """The most predictable first. The arguments run in step; photos of one group stay in one fold."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.metrics import roc_auc_score

    random = np.random.default_rng(0)
    chosen = _choose(labels, random)
    truths = np.array([labels[index] for index in chosen])
    known = np.unique(truths)
    if len(known) < 2:
        return []
    features = _border_features([fingerprints[index] for index in chosen])
    # A trace of noise keeps the covariance invertible where borders are all alike, as on a scanner.
    features += random.normal(0, 0.1, features.shape)
    folds = _deal(truths, [groups[index] if groups else "" for index in chosen])
    scores = np.zeros((len(chosen), len(known)))
    for fold in np.unique(folds):
        held = folds == fold
        usable = [label for label, count in Counter(truths[~held].tolist()).items() if count > 1]
        if len(usable) > 1:
            fit = ~held & np.isin(truths, usable)
            model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto").fit(
                features[fit], truths[fit]
            )
            scores[np.ix_(held, np.searchsorted(known, model.classes_))] = model.predict_proba(features[held])
    found = []
    for column, label in enumerate(known.tolist()):
        own = truths == label
        if (auc := float(roc_auc_score(own, scores[:, column]))) >= TELLING_AUC:
            found.append(Giveaway(label, auc, chosen[own][np.argsort(-scores[own, column])].tolist()))
    return sorted(found, key=lambda giveaway: -giveaway.auc)


def _choose(labels: Sequence[str], random: np.random.Generator) -> np.ndarray:
    counts = Counter(labels)
    taken: Counter[str] = Counter()
    chosen = []
    for index in random.permutation(len(labels)).tolist():
        taken[labels[index]] += 1
        if counts[labels[index]] >= FEWEST_PHOTOS and taken[labels[index]] <= MOST_PHOTOS:
            chosen.append(index)
    return np.array(chosen, np.intp)


def _deal(truths: np.ndarray, groups: list[str]) -> np.ndarray:
    """A fold for each photo: each label's groups are dealt out in turn."""
    turns: Counter[str] = Counter()
    folds: dict[str | int, int] = {}
    keys = [group or index for index, group in enumerate(groups)]
    for label, key in zip(truths.tolist(), keys, strict=True):
        if key not in folds:
            folds[key] = turns[label] % FOLDS
            turns[label] += 1
    return np.array([folds[key] for key in keys])


def _border_features(fingerprints: list[bytes]) -> np.ndarray:
    """Brightness and roughness along the outermost cells, and the colour of the corners."""
    brightness, colour = unpack(fingerprints)
    sides = np.stack([brightness[:, 0], brightness[:, -1], brightness[:, :, 0], brightness[:, :, -1]], axis=1)
    stretches = sides.reshape(len(sides), -1, GRID // 4)
    # Colour cells are large, and those between the corners would see the leaf.
    corners = colour[:, :, :: COLOUR_GRID - 1, :: COLOUR_GRID - 1].reshape(len(colour), -1)
    roughness = np.abs(np.diff(sides)).mean(axis=2)
    return np.hstack([np.median(stretches, axis=2), roughness, corners]).astype(np.float64)
