"""Scoring a model on labelled photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from mlcore.datasets.labels import label_key
from mlcore.embeddings.cache import NO_CACHE, PhotoCache
from mlcore.errors import DatasetError
from mlcore.evaluation.metrics import score
from mlcore.i18n import gettext as _
from mlcore.inference.model import Model
from mlcore.inference.predictions import Prediction
from mlcore.inference.scores import Scores
from mlcore.progress import SILENT, Progress
from mlcore.samples import Sample


class Result(NamedTuple):
    sample: Sample
    prediction: Prediction


@dataclass(frozen=True)
class Evaluation:
    scores: Scores
    results: list[Result]

    @classmethod
    def of(cls, results: list[Result], **details: object) -> Self:
        scores = score([each.sample.label for each in results], [each.prediction for each in results])
        return cls(scores.model_copy(update=details), results)

    @property
    def labels(self) -> set[str]:
        """The true labels of the photos that were scored."""
        return {result.sample.label for result in self.results}


def evaluate(
    model: Model, samples: Sequence[Sample], cache: PhotoCache = NO_CACHE, progress: Progress = SILENT
) -> Evaluation:
    """Score the samples, whatever their split, but for those that the model was trained on."""
    unseen = [sample for sample in samples if sample.digest not in model.trained_on]
    trained_on = len(samples) - len(unseen)
    if not unseen:
        raise DatasetError(
            _("There is nothing to score: the model was trained on all {trained_on} photos.").format(
                trained_on=trained_on
            )
        )
    scored = _match_labels(model, unseen, progress)
    progress.stage(_("Scoring"), len(scored))
    answers = zip(scored, model.predict(scored, cache, progress), strict=True)
    results = [Result(sample, answer) for sample, answer in answers if isinstance(answer, Prediction)]
    if not results:
        raise DatasetError(_("There is nothing to score: none of the photos can be read."))
    evaluation = Evaluation.of(results, trained_on=trained_on, unreadable=len(scored) - len(results))
    if unscored := sorted(set(model.card.labels) - evaluation.labels):
        progress.notice(
            _("The score says nothing of these labels, which have no photos to score: {labels}.").format(
                labels=", ".join(unscored)
            )
        )
    return evaluation


def _match_labels(model: Model, samples: Sequence[Sample], progress: Progress) -> list[Sample]:
    """The samples with labels spelt as the model spells them, less the labels that its run left out."""
    card = model.card
    spellings = {label_key(label): label for label in (*card.left_out, *card.labels)}
    names = {
        name: name if name in card.labels else spellings.get(label_key(name), name)
        for name in {sample.label for sample in samples}
    }
    unknown = sorted(set(names.values()).difference(card.labels, card.left_out))
    if set(names.values()).isdisjoint(card.labels):
        raise DatasetError(
            _("No photo to score has one of the model's labels: {labels}.").format(
                labels=", ".join(card.labels)
            )
        )
    if unknown:
        progress.notice(
            _("The model does not know {labels}; those photos count as errors.").format(
                labels=", ".join(unknown)
            )
        )
    return [
        replace(each, label=names[each.label]) for each in samples if names[each.label] not in card.left_out
    ]
