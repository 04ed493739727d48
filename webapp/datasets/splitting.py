"""Giving each photo its split, once and for good."""

import io
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.conf import settings
from django.db.models import Q

from mlcore.batches import batched
from mlcore.datasets import splits
from mlcore.datasets.reading import FingerprintFile
from mlcore.samples import Sample
from webapp.datasets.models import Assignment, Import, Item, ItemQuerySet
from webapp.photos.models import Photo
from webapp.subjects.models import Subject


@dataclass(frozen=True)
class Splitting:
    """Its samples say where photos belong; they hold no bytes."""

    kept: dict[str, Sample]
    """By digest, with the group that joins a plant and its near-copies."""
    leaks: dict[str, splits.Leak]
    """By digest: the held-out photos that are kept out of training and of the score."""


@contextmanager
def fingerprints_of(items: ItemQuerySet) -> Iterator[FingerprintFile]:
    photos = Photo.objects.filter(pk__in=items.values("photo")).values_list("pk", "fingerprint")
    with tempfile.TemporaryFile(dir=settings.SCRATCH) as file:
        store = FingerprintFile(file)
        for digest, fingerprint in photos.iterator():
            store.add(digest, bytes(fingerprint))
        yield store


def settle_splits(subject: Subject, arriving: Import | None = None, *, carve: bool = True) -> Splitting:
    """Store a split for every photo that lacks one, those of an unfinished import included.

    With `carve`, new photos that come with a train split but no validation give a share to validation.
    """
    wanted = ~Q(state=Item.State.ARRIVING) | (Q(source=arriving) if arriving else Q())
    items = Item.objects.filter(wanted, subject=subject)
    while True:
        samples, unsettled = _read_samples(items)
        with fingerprints_of(items) as fingerprints:
            splitting = split(samples, unsettled if carve else set(), fingerprints)
        if _store(subject, splitting, unsettled):
            return splitting


def _read_samples(items: ItemQuerySet) -> tuple[list[Sample], set[str]]:
    """Also the digests that have no stored split."""
    samples, unsettled = [], set()
    rows = items.with_split().values_list("photo", "label", "state", "group", "given_split", "split")
    for digest, label, state, group, given, settled in rows.order_by("pk").iterator():
        if state == Item.State.REMOVED:
            if not settled:
                continue
            # A model may have learned from it, so it still draws its near-copies to its own split.
            label = ""
        if not settled:
            unsettled.add(digest)
        side = sys.intern(settled or given) or None
        samples.append(Sample(digest, io.BytesIO, sys.intern(str(label)), side, group))  # type: ignore[arg-type]
    # Removed photos go last, so that a leak names a twin that is still in the dataset wherever it has one.
    return sorted(samples, key=lambda sample: not sample.label), unsettled


def split(samples: list[Sample], carvable: set[str], fingerprints: FingerprintFile) -> Splitting:
    given = {sample.digest for sample in samples if sample.split and sample.digest in carvable}
    placed = splits.assign_splits(samples, fingerprints)
    leaks = splits.find_leaks(samples, fingerprints) if len(placed) < len(samples) else []
    if given:
        placed = splits.carve_validation(placed, {}, new=given)
    kept = {sample.digest: sample for sample in placed}
    return Splitting(kept, {leak.sample.digest: leak for leak in leaks if leak.sample.digest not in kept})


def _store(subject: Subject, splitting: Splitting, unsettled: set[str]) -> bool:
    """False if another worker has meanwhile given some photo another split."""
    for batch in batched(unsettled):
        sides = {d: (splitting.kept.get(d) or splitting.leaks[d].sample).split or "" for d in batch}
        rows = [Assignment(subject=subject, digest=digest, split=side) for digest, side in sides.items()]
        Assignment.objects.bulk_create(rows, ignore_conflicts=True)
        stored = Assignment.objects.filter(subject=subject, digest__in=batch)
        if dict(stored.values_list("digest", "split")) != sides:
            return False
    return True
