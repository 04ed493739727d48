"""The promotion rule: whether a candidate may replace the live model without anyone looking.

Two equally good models still differ on some photos, so most objections ask for more than chance explains.
`benchmarks.promotion` measures how often the rule errs either way.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from mlcore.evaluation.tallies import Pair, SureTally, Tally, mcnemar
from mlcore.i18n import gettext as _
from mlcore.i18n import gettext_noop

MIN_PHOTOS = 30
SIGNIFICANCE = 0.05
MAX_POINTS_LOST = 1
"""Among few photos a real loss of accuracy is seldom significant, so a larger one needs no test."""
LOST_LABEL_PHOTOS = 4
"""A label on which the live model gets this many right, and the candidate none, needs no test."""
SURE_ERROR_SHARE = 0.05
"""A candidate that is sure more often may be wrong on this share of the sure answers that it adds."""
F_SCORE_MARGIN = 0.05
"""Every retraining moves the borders between labels a little, to the cost of one and the gain of another."""
NOTIFIABLE_BETA = 2
"""Of the F-score: a missed notifiable case counts for more than a false alarm."""

Ground = Literal["few_photos", "unknown_label", "notifiable", "label", "sure", "accuracy", "field"]

WORDING: dict[Ground, str] = {
    "few_photos": gettext_noop(
        "There are too few photos to judge by: {photos} that neither model has learnt from, "
        "where {min_photos} are needed."
    ),
    "unknown_label": gettext_noop("It has not learnt {label}, which the live model knows."),
    "notifiable": gettext_noop(
        "It is worse on {label}, which is notifiable: right on {candidate} of {photos} photos, "
        "where the live model is right on {live}."
    ),
    "label": gettext_noop(
        "It is worse on {label} photos: right on {candidate} of {photos}, "
        "where the live model is right on {live}."
    ),
    "sure": gettext_noop(
        "It gives more wrong sure answers: {candidate_wrong} of its {candidate_sure} sure answers are wrong, "
        "against {live_wrong} of the live model's {live_sure}."
    ),
    "accuracy": gettext_noop(
        "It is less accurate: right on {candidate} of {photos} photos, "
        "where the live model is right on {live}."
    ),
    "field": gettext_noop(
        "It is worse on field photos: right on {candidate} of {photos}, "
        "where the live model is right on {live}."
    ),
}


class Objection(BaseModel):
    """One reason to hold a candidate back, kept as figures so that each reader gets it in their language."""

    ground: Ground
    label: str = ""
    figures: dict[str, int] = {}

    def in_words(self, label: str = "") -> str:
        """`label` is what to call its label, if not by its name."""
        return _(WORDING[self.ground]).format(label=label or self.label, **self.figures)


def objections_to_totals(overall: Tally, field: Tally | None, sure: SureTally) -> Iterator[Objection]:
    if overall.photos < MIN_PHOTOS and mcnemar(overall.gained, overall.lost) >= SIGNIFICANCE:
        yield Objection(ground="few_photos", figures={"photos": overall.photos, "min_photos": MIN_PHOTOS})
    net_loss = overall.lost - overall.gained
    is_large = net_loss > 1 and 100 * net_loss > MAX_POINTS_LOST * overall.photos
    if is_large or overall.p_value < SIGNIFICANCE:
        yield _objection("accuracy", overall)
    # Many imported photos could hide a loss on the few that show what scouts send.
    if field and field.photos < overall.photos and field.p_value < SIGNIFICANCE:
        yield _objection("field", field)
    added_errors, added_sure = sure.candidate_wrong - sure.live_wrong, sure.candidate_sure - sure.live_sure
    if sure.p_value < SIGNIFICANCE and added_errors > SURE_ERROR_SHARE * added_sure:
        yield Objection(ground="sure", figures=sure.model_dump())


def objections_to_labels(
    pairs: Sequence[Pair], overall: Tally, by_label: Mapping[str, Tally], notifiable: Collection[str]
) -> Iterator[Objection]:
    """Notifiable labels come first. They share a significance level of their own, so less is enough.

    A model that gives one name to most photos finds all of that label's, and a better one finds fewer.
    So a loss counts only where the label's F-score, which also weighs false alarms, falls with it.
    """
    live_named = Counter(pair.live for pair in pairs)
    candidate_named = Counter(pair.candidate for pair in pairs)
    losing = {label: tally for label, tally in by_label.items() if tally.lost > tally.gained}
    for label in sorted(losing.keys() & notifiable):
        drop = _f_score_drop(losing[label], live_named[label], candidate_named[label], NOTIFIABLE_BETA)
        level = SIGNIFICANCE / len(by_label.keys() & notifiable)
        if drop > 0 and _misses_more(losing[label], overall, level):
            yield _objection("notifiable", losing[label], label)
    for label in sorted(losing.keys() - set(notifiable)):
        drop = _f_score_drop(losing[label], live_named[label], candidate_named[label])
        matters = drop > F_SCORE_MARGIN or not losing[label].candidate_right
        if matters and _loses_label(losing[label], overall, SIGNIFICANCE / len(by_label)):
            yield _objection("label", losing[label], label)


def _objection(ground: Ground, tally: Tally, label: str = "") -> Objection:
    figures = {"photos": tally.photos, "live": tally.live_right, "candidate": tally.candidate_right}
    return Objection(ground=ground, label=label, figures=figures)


def _f_score_drop(tally: Tally, live_named: int, candidate_named: int, beta: int = 1) -> float:
    """Given how many photos, of any label, each model gave this label's name."""
    weighted = beta**2 * tally.photos
    live = tally.live_right / (weighted + live_named)
    candidate = tally.candidate_right / (weighted + candidate_named)
    return (1 + beta**2) * (live - candidate)


def _misses_more(tally: Tally, overall: Tally, level: float) -> bool:
    return _loses_label(tally, overall, level) or _concentration(tally, overall) < level


def _loses_label(tally: Tally, overall: Tally, level: float) -> bool:
    if tally.p_value < level or (tally.candidate_right == 0 and tally.live_right >= LOST_LABEL_PHOTOS):
        return True
    halved = 2 * tally.candidate_right <= tally.live_right
    return halved and _concentration(tally, overall) < level


def _concentration(tally: Tally, overall: Tally) -> float:
    """Fisher's exact p-value: how often chance would put this many of the lost photos in one given label.

    McNemar's test looks at the label alone, and can tell nothing from fewer than five photos.
    """
    from scipy.stats import hypergeom  # Slow to import, and the pages that show an objection do not need it.

    net_loss = tally.lost - tally.gained
    return float(hypergeom.sf(net_loss - 1, overall.live_right, overall.lost, tally.live_right))
