"""Robustness: the same photos diagnosed again after each change."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from mlcore.batches import batched
from mlcore.errors import DatasetError, PhotoError
from mlcore.evaluation.scoring import Result
from mlcore.evaluation.studies.breakdowns import summary
from mlcore.evaluation.studies.corruptions import CHANGES, Change
from mlcore.i18n import gettext as _
from mlcore.images.decoding import read_photo
from mlcore.inference.model import Model
from mlcore.inference.predictions import Prediction
from mlcore.progress import SILENT, Progress
from mlcore.samples import Sample

MOST_PHOTOS = 200
LONGEST_SIDE = 384
UNTOUCHED = ("", 0.0)


def measure_robustness(
    model: Model, samples: Sequence[Sample], progress: Progress = SILENT
) -> list[dict[str, Any]]:
    """For each change its `change`, `unit` and `levels`: a `summary` with its `level`, the untouched first.

    Of more than MOST_PHOTOS, those with the lowest digests are used, so that two models meet the same ones.
    """
    chosen = sorted(samples, key=lambda sample: sample.digest)[:MOST_PHOTOS]
    levels = {change: _levels_for(change, model) for change in CHANGES}
    progress.stage(_("Testing robustness"), len(chosen) * (1 + sum(map(len, levels.values()))))
    results = defaultdict(list)
    for chunk in batched(chosen, 4):
        versions = [version for sample in chunk for version in _versions_of(sample, levels)]
        answers = model.predict([sample for _, sample in versions], progress=progress)
        for (key, sample), answer in zip(versions, answers, strict=True):
            if isinstance(answer, Prediction):
                # Without its opener the result holds no pixels.
                results[key].append(Result(replace(sample, open=io.BytesIO), answer))
    if not results:
        raise DatasetError(_("There is nothing to study: none of the photos can be read."))
    return [
        {
            "change": change.name,
            "unit": change.unit,
            "levels": [{"level": change.untouched} | summary(results[UNTOUCHED])]
            + [{"level": level} | summary(results[change.name, level]) for level in levels[change]],
        }
        for change in CHANGES
    ]


def _levels_for(change: Change, model: Model) -> tuple[float, ...]:
    """A tilt that takes an object on its label's axis into the next label's sector is left out."""
    angles = sorted(set(model.card.angles.values()))
    if change.name != "tilt" or not angles:
        return change.levels
    narrowest = np.diff([*angles, angles[0] + 360]).min()
    return tuple(level for level in change.levels if level < narrowest / 2)


def _versions_of(
    sample: Sample, levels: dict[Change, tuple[float, ...]]
) -> Iterator[tuple[tuple[str, float], Sample]]:
    try:
        with sample.open() as stream:
            image = read_photo(stream, side=LONGEST_SIDE).image
    except (PhotoError, OSError):
        return
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    yield UNTOUCHED, as_sample(image, sample.label)
    for change, values in levels.items():
        for level in values:
            draw = np.random.default_rng(int(sample.digest[:16], 16))
            yield (change.name, level), as_sample(change.apply(image, level, draw), sample.label)


def as_sample(image: Image.Image, label: str) -> Sample:
    file = io.BytesIO()
    image.save(file, "BMP")
    return Sample.from_bytes(file.getvalue(), label)
