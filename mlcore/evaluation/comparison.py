"""A candidate beside the live model, on photos that neither has learnt from."""

from collections.abc import Collection, Sequence

from pydantic import BaseModel

from mlcore.evaluation.promotion import Objection, objections_to_labels, objections_to_totals
from mlcore.evaluation.tallies import Pair, SureTally, Tally, tallies
from mlcore.samples import Sample


class Comparison(BaseModel):
    overall: Tally
    by_origin: dict[str, Tally]
    by_label: dict[str, Tally]
    sure: SureTally | None = None
    objections: list[Objection] = []
    reasons: list[str]
    """Why the candidate must wait; empty where it may go live."""
    differences: list[Pair]
    """The photos on which the two disagree, the candidate's losses first."""


def compare(
    pairs: Sequence[Pair], *, notifiable: Collection[str] = (), unknown: Collection[str] = ()
) -> Comparison:
    """`unknown` are the labels that the live model knows and the candidate does not."""
    overall, sure = Tally.of(pairs), SureTally.of(pairs)
    by_origin = tallies(pairs, lambda pair: pair.origin)
    by_label = tallies(pairs, lambda pair: pair.truth)
    objections = [
        *(Objection(ground="unknown_label", label=label) for label in sorted(unknown)),
        *(
            objection
            for objection in objections_to_labels(pairs, overall, by_label, notifiable)
            if objection.label not in unknown
        ),
        *objections_to_totals(overall, by_origin.get("field"), sure),
    ]
    return Comparison(
        overall=overall,
        by_origin=by_origin,
        by_label=by_label,
        sure=sure,
        objections=objections,
        reasons=[objection.in_words() for objection in objections],
        differences=_differences(pairs),
    )


def _differences(pairs: Sequence[Pair]) -> list[Pair]:
    """Where the two name different labels, or only one is sure of the same wrong label."""
    found = (
        pair for pair in pairs if pair.live != pair.candidate or pair.live_misleads != pair.candidate_misleads
    )
    return sorted(found, key=lambda pair: (pair.live != pair.truth, pair.candidate != pair.truth, pair.truth))


def unseen(samples: Sequence[Sample], learnt: Collection[str]) -> list[Sample]:
    """Leaves out the learnt photos, and those of the same plant or nearly the same picture."""
    groups = {sample.group for sample in samples if sample.group and sample.digest in learnt}
    return [sample for sample in samples if sample.digest not in learnt and sample.group not in groups]
