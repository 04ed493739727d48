"""The promotion rule: whether a candidate may replace the live model without anyone looking."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import comb
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, computed_field

from mlcore.language import gettext as _

MIN_PHOTOS = 30
SIGNIFICANCE = 0.05
MAX_POINTS_LOST = 1

Origin = Literal["field", "imported"]


class Pair(NamedTuple):
    """Both models' answers for one photo that neither has learnt from."""

    digest: str
    origin: Origin
    truth: str
    live: str
    candidate: str


def mcnemar(lost: int, gained: int) -> float:
    """The exact one-sided p-value: how often an equally good model would lose this many of the photos."""
    differing = lost + gained
    term = tail = comb(differing, lost)
    for count in range(lost, differing):
        term = term * (differing - count) // (count + 1)
        tail += term
    return tail / 2**differing


class Tally(BaseModel):
    photos: int
    both_right: int
    lost: int
    """Photos that only the live model gets right."""
    gained: int
    """Photos that only the candidate gets right."""

    @classmethod
    def of(cls, pairs: Sequence[Pair]) -> Self:
        hits = [(pair.live == pair.truth, pair.candidate == pair.truth) for pair in pairs]
        return cls(
            photos=len(pairs),
            both_right=hits.count((True, True)),
            lost=hits.count((True, False)),
            gained=hits.count((False, True)),
        )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def live_accuracy(self) -> float | None:
        return (self.both_right + self.lost) / self.photos if self.photos else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def candidate_accuracy(self) -> float | None:
        return (self.both_right + self.gained) / self.photos if self.photos else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def p_value(self) -> float:
        return mcnemar(self.lost, self.gained)

    @property
    def worse(self) -> bool:
        return self.p_value < SIGNIFICANCE


class Comparison(BaseModel):
    overall: Tally
    by_origin: dict[str, Tally]
    by_label: dict[str, Tally]
    reasons: list[str]
    """Why the candidate must wait; empty where it may go live."""
    differences: list[Pair]
    """The photos on which the two disagree, the candidate's losses first."""


def compare(pairs: Sequence[Pair]) -> Comparison:
    overall = Tally.of(pairs)
    by_origin = tallies(pairs, lambda pair: pair.origin)
    by_label = tallies(pairs, lambda pair: pair.truth)
    differences = [pair for pair in pairs if pair.live != pair.candidate]
    differences.sort(key=lambda pair: (pair.live != pair.truth, pair.candidate != pair.truth, pair.truth))
    return Comparison(
        overall=overall,
        by_origin=by_origin,
        by_label=by_label,
        reasons=list(objections(overall, by_origin, by_label)),
        differences=differences,
    )


def tallies(pairs: Sequence[Pair], key: Callable[[Pair], str]) -> dict[str, Tally]:
    parts = defaultdict(list)
    for pair in pairs:
        parts[key(pair)].append(pair)
    return {name: Tally.of(parts[name]) for name in sorted(parts)}


def objections(overall: Tally, by_origin: dict[str, Tally], by_label: dict[str, Tally]) -> Iterable[str]:
    if overall.photos < MIN_PHOTOS:
        yield (
            _(
                "There are too few photos to judge by: {photos} that neither model has learnt from, "
                "where {min_photos} are needed."
            ).format(photos=overall.photos, min_photos=MIN_PHOTOS)
        )
    # In whole numbers, so that a loss of exactly one point is not rounded over the line.
    if (points := 100 * (overall.lost - overall.gained)) > MAX_POINTS_LOST * overall.photos:
        yield _("Its accuracy is {points:.3g} points lower than the live model's.").format(
            points=points / overall.photos
        )
    for name, tally in (*by_origin.items(), *by_label.items()):
        if tally.worse:
            yield (
                _(
                    "It is worse on {name} photos: wrong on {lost} that the live model gets right, "
                    "and right on {gained} that it gets wrong."
                ).format(name=name, lost=tally.lost, gained=tally.gained)
            )
