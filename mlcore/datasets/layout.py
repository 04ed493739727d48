"""Labels and splits from the folders that photos lie in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from mlcore.datasets import names
from mlcore.datasets.labels import label_key, tidy
from mlcore.language import gettext_noop
from mlcore.samples import Split

Folders = tuple[str, ...]


OUTSIDE_LABELS = gettext_noop("It has no label: it is not in a label's folder.")
OUTSIDE_SPLITS = gettext_noop("It has no label: it is outside the split folders.")


@dataclass(frozen=True, slots=True)
class Placement:
    """What the dataset says of a photo. One without a label is left out, for the reason in `problem`."""

    label: str = ""
    split: Split | None = None
    group: str = ""
    organ: str = ""
    problem: str = OUTSIDE_LABELS


@dataclass(frozen=True, slots=True)
class Branch:
    """A folder of photos, by those parts of its path that could be a label."""

    parts: Folders
    split: Split | None
    photos: int


def place_folders(photos: Mapping[Folders, int]) -> dict[Folders, Placement]:
    """From the count of photos directly in each folder."""
    splits = split_folders({name for folders in photos for name in folders})
    asides = aside_folders(photos)
    branches = {
        folders: read_branch(folders, splits, count)
        for folders, count in photos.items()
        if asides.isdisjoint(folders)
    }
    # Where train folders hold the dataset, a folder beside them cannot bring labels of its own.
    inside = [branch for branch in branches.values() if branch.split]
    in_splits = any(branch.split == "train" and branch.parts for branch in inside) and (
        2 * total(inside) > total(branches.values())
    )
    deciding = inside if in_splits else list(branches.values())
    start, end = label_levels(deciding)
    known = {label_key(branch.parts[start]) for branch in deciding if len(branch.parts) > start}
    placements = dict.fromkeys(photos, Placement())
    for folders, branch in branches.items():
        if branch.split or not in_splits:
            placements[folders] = place(branch, start, end)
        elif levels := [level for level, part in enumerate(branch.parts) if label_key(part) in known]:
            placements[folders] = place(branch, levels[0], levels[0] + end - start)
        else:
            placements[folders] = Placement(problem=OUTSIDE_SPLITS)
    return without_stand_in(placements)


def without_stand_in(placements: dict[Folders, Placement]) -> dict[Folders, Placement]:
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


def aside_folders(photos: Mapping[Folders, int]) -> set[str]:
    """Masks, figures and unsorted photos. Around the whole dataset, such a folder is only a wrapper."""
    uses = Counter(name for folders in photos for name in set(folders))
    return {
        name for name, count in uses.items() if count < len(photos) and names.squeezed(name) in names.ASIDES
    }


def read_branch(folders: Folders, splits: Mapping[str, Split], photos: int) -> Branch:
    split = next((splits[name] for name in reversed(folders) if name in splits), None)
    parts = tuple(tidy(name) for name in folders if name not in splits and not names.is_container(name))
    return Branch(tuple(part for part in parts if part), split, photos)


def total(branches: Iterable[Branch]) -> int:
    return sum(branch.photos for branch in branches)


def label_levels(branches: list[Branch]) -> tuple[int, int]:
    """The slice of a branch's parts that is its label: the first level where the tree forks by meaning."""
    level = 0
    while branches := [branch for branch in branches if len(branch.parts) > level]:
        here = {label_key(branch.parts[level]) for branch in branches}
        deeper = [branch for branch in branches if len(branch.parts) > level + 1]
        # An unlabelled test folder lies directly in a wrapper, and may be the larger part of a dataset.
        direct = total(b for b in branches if len(b.parts) == level + 1 and (b.split != "test" or not deeper))
        wrapper = len(here) == 1 and total(deeper) > direct
        if not wrapper and (direct or not all(map(is_batch, here))):
            below = {branch.parts[level + 1] for branch in deeper}
            crops = not direct and mentions_health(below) and not mentions_health(here)
            return level, level + (2 if crops else 1)
        level += 1
    return level, level + 1


def is_batch(name: str) -> bool:
    spaced = " ".join(names.words(name))
    return spaced in names.ORGANS or bool(names.BATCH.fullmatch(spaced))


def mentions_health(folder_names: Iterable[str]) -> bool:
    return any(word in names.HEALTHY for name in folder_names for word in names.words(name))


def place(branch: Branch, start: int, end: int) -> Placement:
    label = "/".join(branch.parts[start:end])
    others = [" ".join(names.words(part)) for part in branch.parts[:start] + branch.parts[end:]]
    plant = next((spaced for spaced in others if names.PLANT.fullmatch(spaced)), "")
    organ = next((spaced for spaced in others if spaced in names.ORGANS), "")
    return Placement(label, branch.split, plant and f"{label_key(label)}/{plant}", organ)
