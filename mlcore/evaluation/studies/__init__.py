"""Studies of any trained model. Their results are plain lists and dicts, ready for JSON."""

from collections.abc import Sequence
from typing import Any

from mlcore.embeddings.cache import NO_CACHE, PhotoCache
from mlcore.evaluation.scoring import evaluate
from mlcore.evaluation.studies.breakdowns import by_organ, precision_recall
from mlcore.evaluation.studies.robustness import measure_robustness
from mlcore.inference.model import Model
from mlcore.progress import SILENT, Progress
from mlcore.samples import Sample

__all__ = ["by_organ", "measure_robustness", "precision_recall", "study"]


def study(
    model: Model, samples: Sequence[Sample], cache: PhotoCache = NO_CACHE, progress: Progress = SILENT
) -> dict[str, Any]:
    """All three studies, on those of the labelled photos that the model was not trained on."""
    results = evaluate(model, samples, cache, progress).results
    return {
        "photos": len(results),
        "by_organ": by_organ(results),
        "precision_recall": precision_recall(results),
        "robustness": measure_robustness(model, [result.sample for result in results], progress),
    }
