"""An old model, answering with the subject's present labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mlcore.embeddings.cache import NO_CACHE, PhotoCache
from mlcore.errors import PhotoError
from mlcore.inference.model import Model
from mlcore.inference.predictions import Prediction
from mlcore.progress import SILENT, Progress
from mlcore.samples import Sample
from webapp.subjects.todays_labels import TodaysLabels


@dataclass(frozen=True)
class Renamed(Model):
    original: Model
    today: TodaysLabels

    @classmethod
    def of(cls, model: Model, today: TodaysLabels) -> Self:
        labels = list(dict.fromkeys(map(today.name, model.card.labels)))
        left_out = {
            today.name(name): count
            for name, count in model.card.left_out.items()
            if today.name(name) not in labels
        }
        card = model.card.model_copy(update={"labels": labels, "left_out": left_out})
        return cls(card, model.classifier, model.references, model.trained_on, model, today)

    def predict(
        self, samples: Sequence[Sample], cache: PhotoCache = NO_CACHE, progress: Progress = SILENT
    ) -> list[Prediction | PhotoError]:
        answers = self.original.predict(samples, cache, progress)
        return [
            self.today.renamed(answer) if isinstance(answer, Prediction) else answer for answer in answers
        ]
