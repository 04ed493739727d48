"""Scoring a candidate beside the live model. Workers call this, since only they can run a model."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from mlcore.errors import ModelError
from mlcore.evaluation.comparison import Comparison, compare, unseen
from mlcore.evaluation.tallies import Pair
from mlcore.inference.predictions import Prediction
from mlcore.progress import Progress
from mlcore.samples import Sample
from webapp.datasets.models import Version
from webapp.photos.cache import StoredResults
from webapp.subjects.todays_labels import TodaysLabels
from webapp.training.models import TrainedModel, live_model
from webapp.training.promotion_decisions import Verdict

if TYPE_CHECKING:
    from mlcore.inference.model import Model


def judge(
    candidate: "Model", version: Version, load: Callable[[TrainedModel], "Model"], progress: Progress
) -> Verdict | None:
    """None where the subject has no live model."""
    if (live := live_model(version.subject)) is None:
        return None
    try:
        return Verdict(live, _compare_models(load(live), candidate, version, progress))
    except ModelError as error:
        # A live model that cannot run is no reason to throw away its replacement.
        reasons = [_("It could not be compared with the live model. {error}").format(error=error)]
        return Verdict(live, compare([]).model_copy(update={"reasons": reasons, "objections": []}))


def _compare_models(live: "Model", candidate: "Model", version: Version, progress: Progress) -> Comparison:
    today = TodaysLabels(version.subject)
    old, new = ({today.name(label) for label in model.card.labels} for model in (live, candidate))
    # Photos of a label that neither model knows would only pad the count.
    samples = [
        sample
        for sample in unseen(version.samples(), live.trained_on | candidate.trained_on)
        if today.name(sample.label) in old | new
    ]
    progress.stage(_("Comparing with the live model"), 2 * len(samples))
    before, after = (_answers(model, samples, today, progress) for model in (live, candidate))
    return compare(
        _pairs(samples, before, after, today, version.field_digests()),
        notifiable={label.name for label in today.labels if label.notifiable},
        # A label that has been deleted is no loss.
        unknown=(old - new) & {label.name for label in today.labels},
    )


def _answers(
    model: "Model", samples: Sequence[Sample], today: TodaysLabels, progress: Progress
) -> dict[str, Prediction]:
    """By digest, in today's labels, for the photos that can be read."""
    return {
        sample.digest: today.renamed(answer)
        for sample, answer in zip(samples, model.predict(samples, StoredResults(), progress), strict=True)
        if isinstance(answer, Prediction)
    }


def _pairs(
    samples: Sequence[Sample],
    live: dict[str, Prediction],
    candidate: dict[str, Prediction],
    today: TodaysLabels,
    from_field: Collection[str],
) -> list[Pair]:
    return [
        Pair(
            digest=sample.digest,
            origin="field" if sample.digest in from_field else "imported",
            truth=today.name(sample.label),
            live=old.label,
            candidate=new.label,
            live_sure=old.sure,
            candidate_sure=new.sure,
        )
        for sample in samples
        if (old := live.get(sample.digest)) and (new := candidate.get(sample.digest))
    ]
