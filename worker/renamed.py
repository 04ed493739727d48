"""An old model, answering with the subject's present labels."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from mlcore.cache import NO_CACHE, VectorCache
from mlcore.errors import PhotoError
from mlcore.model import Model
from mlcore.predictions import Prediction
from mlcore.progress import SILENT, Progress
from mlcore.samples import Sample


@dataclass(frozen=True)
class Renamed(Model):
    """Labels that have been merged add up their probabilities."""

    original: Model
    names: dict[str, str]

    @classmethod
    def of(cls, model: Model, rename: Callable[[str], str]) -> Self:
        names = {label: rename(label) for label in model.card.labels}
        labels = list(dict.fromkeys(names.values()))
        left_out = {
            rename(name): count for name, count in model.card.left_out.items() if rename(name) not in labels
        }
        card = model.card.model_copy(update={"labels": labels, "left_out": left_out})
        return cls(card, model.classifier, model.known, model.trained_on, model, names)

    def predict(
        self, samples: Sequence[Sample], cache: VectorCache = NO_CACHE, progress: Progress = SILENT
    ) -> list[Prediction | PhotoError]:
        answers = self.original.predict(samples, cache, progress)
        return [self.rename(answer) if isinstance(answer, Prediction) else answer for answer in answers]

    def rename(self, prediction: Prediction) -> Prediction:
        probabilities: dict[str, float] = defaultdict(float)
        for label, probability in prediction.probabilities.items():
            probabilities[self.names[label]] += probability
        return replace(prediction, probabilities=dict(probabilities))
