"""A model keeps the label names that it was trained with; the subject's labels move on."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from mlcore.inference.predictions import Prediction


def renamed(prediction: Prediction, names: Mapping[str, str]) -> Prediction:
    """Given today's name for each of the model's. Labels that have been merged add up."""
    probabilities: dict[str, float] = defaultdict(float)
    for name, probability in prediction.probabilities.items():
        probabilities[names[name]] += probability
    return replace(prediction, probabilities={name: min(1.0, p) for name, p in probabilities.items()})
