"""Which photos of a dataset `train` and `evaluate` use."""

from dataclasses import replace

from mlcore.datasets.reading import Dataset
from mlcore.datasets.splits import find_leaks
from mlcore.progress import Progress
from mlcore.samples import Sample, Split


def photos_to_train(dataset: Dataset, seed: int, progress: Progress) -> list[Sample]:
    _report_skipped(dataset, progress)
    if _scored_split(dataset) == "validation":
        progress.notice("There is no test split, so the validation photos are held out for the score.")
        photos = [
            replace(entry, sample=replace(entry.sample, split="test"))
            if entry.sample.split == "validation"
            else entry
            for entry in dataset.photos
        ]
        dataset = replace(dataset, photos=photos)
    return dataset.split_samples(seed, progress)


def photos_to_score(dataset: Dataset, progress: Progress) -> list[Sample]:
    _report_skipped(dataset, progress)
    if (split := _scored_split(dataset)) is None:
        return dataset.samples
    held_out = [sample for sample in dataset.samples if sample.split == split]
    leaking = {leak.sample.digest for leak in find_leaks(dataset.samples, dataset.fingerprints)}
    kept = [sample for sample in held_out if sample.digest not in leaking]
    if len(kept) < len(held_out):
        progress.notice(
            f"Left out as near-copies of training photos or their plants: {len(held_out) - len(kept):,}."
        )
    return kept


def _scored_split(dataset: Dataset) -> Split | None:
    given = {entry.sample.split for entry in dataset.photos}
    return "test" if "test" in given else "validation" if "validation" in given else None


def _report_skipped(dataset: Dataset, progress: Progress) -> None:
    if dataset.skipped:
        progress.notice(f"Files left out: {len(dataset.skipped):,}. `leafscout inspect` gives the reasons.")
