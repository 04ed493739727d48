"""Whether there are enough photos to train."""

from collections.abc import Mapping

from mlcore.errors import TrainingError

ADVISED_PHOTOS = 10
"""What to ask of users for each label. Some of these are held out to score the model."""
MIN_PHOTOS = 5
"""The fewest photos of a label, test photos aside, that a run can learn from."""
NAMED_LABELS = 8


def check_counts(counts: Mapping[str, int]) -> list[str]:
    """The labels that can train, sorted, given each label's count of photos outside the test split."""
    ready = sorted(label for label, count in counts.items() if count >= MIN_PHOTOS)
    if len(ready) >= 2:
        return ready
    if not counts:
        raise TrainingError(
            f"There are no photos to train on: add {ADVISED_PHOTOS} each of two labels or more."
        )
    if len(counts) == 1:
        raise TrainingError(
            f"There is only one label, {next(iter(counts))}, and a model needs at least two to tell apart: "
            f"add {ADVISED_PHOTOS} photos of another, such as healthy plants."
        )
    thin = {label: count for label, count in counts.items() if label not in ready}
    raise TrainingError(
        f"Too few photos to train on: {list_counts(thin)}. "
        f"Add photos until at least two labels have {ADVISED_PHOTOS} each."
    )


def list_counts(counts: Mapping[str, int]) -> str:
    """Such as "rust has 4, blight has 2", fullest first."""
    ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    text = ", ".join(f"{label} has {count}" for label, count in ranked[:NAMED_LABELS])
    return text if len(ranked) <= NAMED_LABELS else f"{text} and {len(ranked) - NAMED_LABELS} more labels"
