"""Train, validation and test: stratified by label, with each plant and its near-copies in one split."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from mlcore.datasets.duplicates import connected, near_duplicates
from mlcore.datasets.names import SPLIT_ORDER
from mlcore.samples import Sample, Split

HELD_OUT_SHARE = 0.15
"""For validation, and as much again for test."""
FEW_PHOTOS = 20
"""A label with fewer trains on them all."""

Family = list[int]
"""The positions of samples that must share a split."""


@dataclass(frozen=True, slots=True)
class Leak:
    sample: Sample
    """The held-out photo."""
    twin: Sample
    """A photo that the model learns from: a near-copy, or of the same plant."""


def assign_splits(
    samples: Sequence[Sample], fingerprints: Mapping[str, bytes], seed: int = 0
) -> list[Sample]:
    """Fill the missing splits, keep the given ones, and leave out the photos that `find_leaks` lists.

    A new photo follows its plant or near-copy. Otherwise new photos are shared out by themselves, so that
    those added later still reach every split. Near-copies come back sharing a `group`.
    """
    families = _find_families(samples, fingerprints)
    splits = [sample.split for sample in samples]
    groups = [sample.group for sample in samples]
    free = []
    for family in families:
        if (split := samples[_leader(samples, family)].split) is None:
            free.append(family)
        group = min((groups[i] for i in family if groups[i]), default=min(samples[i].digest for i in family))
        for index in family:
            splits[index] = split
            groups[index] = group if len(family) > 1 else groups[index]
    _hold_out(samples, splits, free, ("test", "validation"), seed, FEW_PHOTOS)
    return [
        replace(sample, split=split or "train", group=group)
        for sample, split, group in zip(samples, splits, groups, strict=True)
        if sample.split in (None, split)
    ]


def carve_validation(
    samples: Sequence[Sample],
    fingerprints: Mapping[str, bytes],
    seed: int = 0,
    new: Collection[str] | None = None,
    fewest: int = FEW_PHOTOS,
) -> list[Sample]:
    """For a source with a train split but no validation: move a share of its training photos there.

    Only the digests in `new` (by default all) are that source's. No other photo changes its split.
    A label with under `fewest` photos trains on them all.
    """
    own = [new is None or sample.digest in new for sample in samples]
    given = {sample.split for sample, is_own in zip(samples, own, strict=True) if is_own}
    if "validation" in given or "train" not in given:
        return list(samples)
    splits = [sample.split for sample in samples]
    families = _find_families(samples, fingerprints)
    free = [family for family in families if all(own[i] and splits[i] == "train" for i in family)]
    _hold_out(samples, splits, free, ("validation",), seed, fewest)
    return [replace(sample, split=split) for sample, split in zip(samples, splits, strict=True)]


def tests_one_label_only(samples: Sequence[Sample]) -> bool:
    """Whether only one label could spare test photos, so that a model which always names it would score 100%.

    Cross-validation, which covers the rare labels too, then says more.
    """
    counts = Counter(sample.label for sample in samples)
    common = {label for label, count in counts.items() if count >= FEW_PHOTOS}
    return len(common) == 1 and {sample.label for sample in samples if sample.split == "test"} == common


def find_leaks(samples: Sequence[Sample], fingerprints: Mapping[str, bytes]) -> list[Leak]:
    """Held-out photos whose plant or near-copy is in train, and test photos whose is in validation."""
    leaks = []
    for family in _find_families(samples, fingerprints):
        twin = samples[_leader(samples, family)]
        leaks += [Leak(samples[i], twin) for i in family if samples[i].split not in (None, twin.split)]
    return leaks


def _leader(samples: Sequence[Sample], family: Family) -> int:
    return min(family, key=lambda index: SPLIT_ORDER.index(samples[index].split))


def _find_families(samples: Sequence[Sample], fingerprints: Mapping[str, bytes]) -> list[Family]:
    by_digest: dict[str, int] = {}
    by_group: dict[str, int] = {}
    links = []
    for index, sample in enumerate(samples):
        first = by_digest.setdefault(sample.digest, index)
        mate = by_group.setdefault(sample.group, index) if sample.group else index
        links += [(other, index) for other in (first, mate) if other != index]
    for copies in near_duplicates(fingerprints):
        links += pairwise(by_digest[digest] for digest in copies if digest in by_digest)
    families = [sorted(family) for family in connected(links)]
    joined = {index for family in families for index in family}
    return families + [[index] for index in range(len(samples)) if index not in joined]


def _hold_out(
    samples: Sequence[Sample],
    splits: list[Split | None],
    free: list[Family],
    into: Iterable[Split],
    seed: int,
    fewest: int,
) -> None:
    """Move a share of each label's free photos into each split, writing to `splits`."""

    def chance(family: Family, purpose: str) -> float:
        key = f"{seed} {purpose} {min(samples[index].digest for index in family)}"
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:6]) / 2**48

    def labels_of(family: Family) -> Counter[str]:
        return tallies.get(family[0]) or Counter([samples[family[0]].label])

    def can_spare(family: Family) -> bool:
        untouched = splits[family[0]] in (None, "train")
        return untouched and all(count <= room[label] for label, count in labels_of(family).items())

    def move(family: Family, split: Split) -> None:
        for index in family:
            splits[index] = split
            label = samples[index].label
            wanted[label] -= 1
            room[label] -= 1
            present.add((label, split))

    tallies = {family[0]: Counter(samples[i].label for i in family) for family in free if len(family) > 1}
    # At least half of what a label has for training stays there, however large its plants are.
    trainable = Counter(s.label for s, split in zip(samples, splits, strict=True) if split in (None, "train"))
    room = Counter({label: count // 2 for label, count in trainable.items() if count >= fewest})
    present = {(sample.label, split) for sample, split in zip(samples, splits, strict=True)}
    offered = Counter(samples[index].label for family in free for index in family)
    by_label = defaultdict(list)
    for family in sorted(free, key=lambda family: chance(family, "order")):
        for label in labels_of(family):
            by_label[label].append(family)
    for split in into:
        wanted = {label: HELD_OUT_SHARE * count for label, count in offered.items()}
        for label in sorted(offered, key=lambda label: (offered[label], label)):
            for family in by_label[label]:
                if wanted[label] >= 1 and labels_of(family)[label] <= wanted[label] and can_spare(family):
                    move(family, split)
            # The remainder is settled by lot, so that photos which arrive one at a time are held out too.
            spare = min(filter(can_spare, by_label[label]), key=len, default=None)
            if spare and ((label, split) not in present or chance(spare, split) * len(spare) < wanted[label]):
                move(spare, split)
