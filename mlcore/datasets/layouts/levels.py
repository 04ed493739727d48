"""Which level of a folder tree names the labels, once splits and folders such as "images" are set aside."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from mlcore.datasets import names
from mlcore.datasets.labels import label_key
from mlcore.samples import Split

Folders = tuple[str, ...]

NEARLY_ALL = 0.9


@dataclass(frozen=True, slots=True)
class Branch:
    """A folder of photos, by those parts of its path that could be a label."""

    parts: Folders
    split: Split | None
    above_split: int
    """How many of the parts come before the split's folder."""
    photos: int


class Fork:
    """The first level at which the tree forks by meaning. Its folders are labels, or hold them."""

    def __init__(self, branches: list[Branch]) -> None:
        self.level = level = _first_fork(branches)
        branches = [branch for branch in branches if len(branch.parts) > level]
        self.sizes = sizes = Counter[str]()
        plain = {label_key(branch.parts[level]) for branch in branches if len(branch.parts) == level + 1}
        inside: defaultdict[str, set[str]] = defaultdict(set)
        holds_labels = False
        for branch in branches:
            key = label_key(branch.parts[level])
            sizes[key] += branch.photos
            if key in plain or names.is_condition(branch.parts[level]):
                continue
            if not _is_detail(below := branch.parts[level + 1]):
                inside[key].add(label_key(below))
                holds_labels |= names.is_condition(below) or branch.above_split == level + 1
        self.additions = {key for key, below in inside.items() if below <= plain or len(below & plain) > 1}
        """Such as "more" in more/rust, beside rust."""
        self.crops = set(inside) if holds_labels else set()
        """Such as "bean" in bean/rust."""
        repeats = Counter(key for below in inside.values() for key in below)
        grid = len(inside) == len(sizes) and sum(count > 1 for count in repeats.values()) > 1
        lopsided = any(
            len(inside[key]) > 1 and sizes[key] >= NEARLY_ALL * sizes.total()
            for key in inside.keys() - self.additions
        )
        self.ambiguous = not holds_labels and (grid or lopsided)
        """As with oak and ash in both Gulu and Lira, or in a wrapper that has a stray folder beside it."""

    def label_span(self, branch: Branch, start: int) -> slice:
        """The parts that make up the label, given where the branch meets this level."""
        key = label_key("".join(branch.parts[start : start + 1]))
        if key in self.additions:
            return slice(start + 1, start + 2)
        return slice(start, start + (2 if key in self.crops else 1))


def _first_fork(branches: list[Branch]) -> int:
    level = 0
    while branches := [branch for branch in branches if len(branch.parts) > level]:
        here = {label_key(branch.parts[level]) for branch in branches}
        deeper = [branch for branch in branches if len(branch.parts) > level + 1]
        # An unlabelled test folder lies directly in a wrapper, and may be the larger part of a dataset.
        direct = total(b for b in branches if len(b.parts) == level + 1 and (b.split != "test" or not deeper))
        wrapper = len(here) == 1 and total(deeper) > direct
        if not wrapper and (direct or not all(map(names.is_batch, here))):
            break
        level += 1
    return level


def _is_detail(name: str) -> bool:
    """Whether a subfolder's name is of a kind that divides a label's photos."""
    found = names.words(name)
    numbered = all(word.isdigit() or (word.isascii() and len(word) == 1) for word in found)
    plant = bool(names.PLANT.fullmatch(" ".join(found)))
    return not names.is_condition(name) and (
        numbered or plant or names.is_batch(name) or not names.VIEWS.isdisjoint(found)
    )


def total(branches: Iterable[Branch]) -> int:
    return sum(branch.photos for branch in branches)
