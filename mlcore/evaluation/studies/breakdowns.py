"""Studies that need only the predictions already made."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, precision_recall_curve

from mlcore.evaluation.scoring import Evaluation, Result

CURVE_POINTS = 50


def summary(results: list[Result]) -> dict[str, Any]:
    """`photos`, `accuracy`, `accuracy_interval`, `sure_share`, `sure_accuracy`, and `confidence`.

    The last is the mean confidence in the true label.
    """
    keys = {"photos", "accuracy", "accuracy_interval", "sure_share", "sure_accuracy"}
    confidence = fmean(prediction.probabilities.get(sample.label, 0) for sample, prediction in results)
    return Evaluation.of(results).scores.model_dump(mode="json", include=keys) | {"confidence": confidence}


def by_organ(results: Sequence[Result]) -> list[dict[str, Any]]:
    """A `summary` with its `organ` for each tag, "" standing for none. Empty where no photo is tagged."""
    groups = defaultdict(list)
    for result in results:
        groups[result.sample.organ.strip().casefold()].append(result)
    if not any(groups):
        return []
    return [{"organ": organ} | summary(group) for organ, group in sorted(groups.items())]


def precision_recall(results: Sequence[Result]) -> dict[str, Any]:
    """`mean_average_precision`, and `curves`: `label`, `average_precision`, [recall, precision] `points`."""
    curves: list[dict[str, Any]] = []
    for label in sorted({result.sample.label for result in results}):
        truths = [result.sample.label == label for result in results]
        scores = [result.prediction.probabilities.get(label, 0) for result in results]
        precision, recall, _ = precision_recall_curve(truths, scores, drop_intermediate=True)
        points = np.stack([recall, precision], axis=1)[::-1]
        shown = np.unique(np.linspace(0, len(points) - 1, CURVE_POINTS).round().astype(int))
        curves.append(
            {
                "label": label,
                "average_precision": float(average_precision_score(truths, scores)),
                "points": points[shown].round(4).tolist(),
            }
        )
    return {"mean_average_precision": fmean(curve["average_precision"] for curve in curves), "curves": curves}
