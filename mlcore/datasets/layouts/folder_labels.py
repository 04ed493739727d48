"""Labels and splits from the folders that photos lie in."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from mlcore.datasets import names
from mlcore.datasets.labels import label_key, tidy
from mlcore.datasets.layouts.levels import Branch, Folders, Fork, total
from mlcore.i18n import gettext_noop
from mlcore.samples import Split

OUTSIDE_LABELS = gettext_noop("It has no label: it is not in a label's folder.")
OUTSIDE_SPLITS = gettext_noop("It has no label: it is outside the split folders.")
TWO_LEVELS = gettext_noop(
    "Either of two levels of folders could be the labels. Keep one folder for each label, or add a table "
    "with columns headed file and label."
)
ALTERED_COPY = gettext_noop(
    "Its folder holds altered copies of the originals beside it, which would inflate the score."
)


@dataclass(frozen=True, slots=True)
class Placement:
    """What the dataset says of a photo. One without a label is left out, for the reason in `problem`."""

    label: str = ""
    split: Split | None = None
    group: str = ""
    organ: str = ""
    problem: str = OUTSIDE_LABELS
    exact: bool = False
    """It is from one of Leafscout's own exports, whose splits are final."""


def place_folders(photos: Mapping[Folders, int]) -> dict[Folders, Placement]:
    """From the count of photos directly in each folder."""
    splits = split_folders({name for folders in photos for name in folders})
    named = len({names.split_in(name)[1] for name in splits} - {()}) > 1
    placements = _left_out(photos)
    branches = {
        folders: _read_branch(folders, splits, named, count)
        for folders, count in photos.items()
        if folders not in placements
    }
    # Where train folders hold the dataset, a folder beside them cannot bring labels of its own.
    inside = [branch for branch in branches.values() if branch.split]
    in_splits = any(branch.split == "train" and branch.parts for branch in inside) and (
        2 * total(inside) > total(branches.values())
    )
    fork = Fork(inside if in_splits else list(branches.values()))
    for folders, branch in branches.items():
        if fork.ambiguous:
            placements[folders] = Placement(split=branch.split, problem=TWO_LEVELS)
        elif branch.split or not in_splits:
            placements[folders] = _place(branch, fork.label_span(branch, fork.level))
        elif levels := [level for level, part in enumerate(branch.parts) if label_key(part) in fork.sizes]:
            placements[folders] = _place(branch, fork.label_span(branch, levels[0]))
        else:
            placements[folders] = Placement(problem=OUTSIDE_SPLITS)
    return _without_stand_in({folders: placements[folders] for folders in photos})


def _without_stand_in(placements: dict[Folders, Placement]) -> dict[Folders, Placement]:
    """Some tools want a label's folder even for unlabelled test photos, and get test/unknown."""
    real = {label_key(place.label) for place in placements.values() if place.split != "test"}
    return {
        folders: Placement() if label_key(place.label) in names.STAND_INS - real else place
        for folders, place in placements.items()
    }


def split_folders(folder_names: set[str]) -> dict[str, Split]:
    """A name such as "rice_train" counts only beside a partner such as "rice_test"."""
    families: defaultdict[Folders, dict[str, Split]] = defaultdict(dict)
    for name in folder_names:
        split, others = names.split_in(name)
        if split:
            families[others][name] = split
    return {
        name: split
        for others, family in families.items()
        if not others or len(set(family.values())) > 1
        for name, split in family.items()
    }


def _left_out(photos: Mapping[Folders, int]) -> dict[Folders, Placement]:
    """Masks, figures, unsorted photos, and altered copies that lie beside their originals."""
    uses: Counter[str] = Counter()
    for folders, count in photos.items():
        uses.update(dict.fromkeys(folders, count))
    everything = sum(photos.values())
    asides = {name for name, count in uses.items() if _is_aside(name, count / everything)}
    originals = {name for name in uses if names.is_original(name)}
    altered = {name for name in uses.keys() - originals if not names.ALTERED.isdisjoint(names.words(name))}
    holding_originals = {path[:at] for path in photos for at, name in enumerate(path) if name in originals}
    placements = {}
    for folders in photos:
        if any(name in altered and folders[:at] in holding_originals for at, name in enumerate(folders)):
            placements[folders] = Placement(problem=ALTERED_COPY)
        elif not asides.isdisjoint(folders):
            placements[folders] = Placement()
    return placements


def _is_aside(name: str, share: float) -> bool:
    """Around the whole dataset, such a folder is only a wrapper."""
    telling = "".join(word for word in names.words(name) if word not in names.CONTAINERS)
    return (telling in names.ASIDES and share < 1) or (telling in names.EXTRAS and share <= 0.5)


def _read_branch(folders: Folders, splits: Mapping[str, Split], named: bool, photos: int) -> Branch:
    """With `named`, split folders such as train_rust and train_scab say more than their split."""
    parts: list[str] = []
    split, above_split = None, 0
    for name in folders:
        own, others = names.split_in(name)
        part = tidy(name)
        if name in splits or (split and own == split):
            part = names.without_split(part) if others and (named or name not in splits) else ""
        if part and not names.is_container(part):
            parts.append(part)
        if name in splits:
            split, above_split = own, len(parts)
    return Branch(tuple(parts), split, above_split, photos)


def _place(branch: Branch, span: slice) -> Placement:
    label = "/".join(branch.parts[span])
    others = [" ".join(names.words(part)) for part in branch.parts[: span.start] + branch.parts[span.stop :]]
    plant = next((spaced for spaced in others if names.PLANT.fullmatch(spaced)), "")
    organ = next((spaced for spaced in others if spaced in names.ORGANS), "")
    return Placement(label, branch.split, plant and f"{label_key(label)}/{plant}", organ)
