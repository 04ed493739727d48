"""A new model's way in: scored beside the live one, stored, and promoted if the rule allows."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from mlcore.comparison import Pair, compare
from mlcore.errors import ModelError
from mlcore.predictions import Prediction
from mlcore.progress import Progress
from mlcore.samples import Sample
from webapp.datasets.models import Version
from webapp.photos.cache import StoredVectors
from webapp.subjects.naming import TodaysLabels
from webapp.training.files import ModelFiles
from webapp.training.models import live_model
from webapp.training.trials import Verdict
from worker.loaded import load_model

if TYPE_CHECKING:
    from mlcore.model import Model


def judge(candidate: "Model", version: Version, progress: Progress) -> Verdict | None:
    """None where the subject has no live model."""
    if (live := live_model(version.subject)) is None:
        return None
    try:
        return Verdict(live, compare(answer_pairs(load_model(live), candidate, version, progress)))
    except ModelError as error:
        # A live model that cannot run is no reason to throw away its replacement.
        reasons = [_("It could not be compared with the live model. {error}").format(error=error)]
        return Verdict(live, compare([]).model_copy(update={"reasons": reasons}))


def answer_pairs(live: "Model", candidate: "Model", version: Version, progress: Progress) -> list[Pair]:
    from worker.renamed import Renamed

    today = TodaysLabels(version.subject)
    models = [Renamed.of(model, today.name) for model in (live, candidate)]
    known = {label for model in models for label in model.card.labels}
    # Photos of a label that neither model knows would only pad the count.
    samples = [
        sample
        for sample in unseen(version.samples(), live.trained_on | candidate.trained_on)
        if today.name(sample.label) in known
    ]
    progress.stage(_("Comparing with the live model"), 2 * len(samples))
    answers = (model.predict(samples, StoredVectors(), progress) for model in models)
    from_field = version.field_digests()
    return [
        Pair(
            sample.digest,
            "field" if sample.digest in from_field else "imported",
            today.name(sample.label),
            old.label,
            new.label,
        )
        for sample, old, new in zip(samples, *answers, strict=True)
        if isinstance(old, Prediction) and isinstance(new, Prediction)
    ]


def unseen(samples: Sequence[Sample], learnt: Collection[str]) -> list[Sample]:
    """Leaves out the learnt photos, and those of the same plant or nearly the same picture."""
    groups = {sample.group for sample in samples if sample.group and sample.digest in learnt}
    return [sample for sample in samples if sample.digest not in learnt and sample.group not in groups]


@contextmanager
def stored(folder: Path, names: Iterable[str]) -> Iterator[ModelFiles]:
    """The folder's files in storage, where they stay only if the block, which makes their row, succeeds."""
    files = ModelFiles()
    try:
        files.store(folder, names)
        yield files
    except Exception:
        files.delete()
        raise
