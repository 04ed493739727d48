"""A model keeps the label names that it was trained with; the subject's labels move on."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from django.utils.translation import gettext as _

from mlcore.datasets.labels import label_key
from mlcore.predictions import Prediction
from webapp.subjects.models import Subject


def renamed(prediction: Prediction, names: Mapping[str, str]) -> Prediction:
    """Given today's name for each of the model's. Labels that have been merged add up."""
    probabilities: dict[str, float] = defaultdict(float)
    for name, probability in prediction.probabilities.items():
        probabilities[names[name]] += probability
    return replace(prediction, probabilities={name: min(1.0, p) for name, p in probabilities.items()})


class TodaysLabels:
    def __init__(self, subject: Subject) -> None:
        self.labels = subject.labels_by_key()

    def name(self, former: str) -> str:
        label = self.labels.get(label_key(former))
        return label.name if label else former

    def shown(self, former: str) -> str:
        """The former name follows where it differs, which tells apart labels that have been merged."""
        label = self.labels.get(label_key(former))
        if label is None or label_key(label.name) == label_key(former):
            return str(label or former)
        return _("%(label)s (was %(former)s)") % {"label": label, "former": former}
