"""An old model, answering with the subject's present labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from mlcore.embeddings.cache import NO_CACHE, PhotoCache
from mlcore.errors import PhotoError
from mlcore.inference.model import Model
from mlcore.inference.predictions import Prediction
from mlcore.progress import SILENT, Progress
from mlcore.samples import Sample
from webapp.training.labels import renamed


@dataclass(frozen=True)
class Renamed(Model):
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
        return cls(card, model.classifier, model.references, model.trained_on, model, names)

    def predict(
        self, samples: Sequence[Sample], cache: PhotoCache = NO_CACHE, progress: Progress = SILENT
    ) -> list[Prediction | PhotoError]:
        answers = self.original.predict(samples, cache, progress)
        return [
            renamed(answer, self.names) if isinstance(answer, Prediction) else answer for answer in answers
        ]
