"""The Horsfall-Barratt scale, whose classes are narrow near 0% and 100%, where the eye judges best."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from webapp.subjects.models import Label

# Each class's range, in percent of the area that is diseased.
CLASSES = dict(
    enumerate(
        [
            *((0, 0), (0, 3), (3, 6), (6, 12), (12, 25), (25, 50)),
            *((50, 75), (75, 87), (87, 94), (94, 97), (97, 100), (100, 100)),
        ],
        start=1,
    )
)


class Rating(NamedTuple):
    severity: float | None
    """In percent."""
    severity_class: int | None


def class_choices() -> list[tuple[int, str]]:
    return [
        (number, f"{number} ({low}%)" if low == high else f"{number} ({low}–{high}%)")
        for number, (low, high) in CLASSES.items()
    ]


def midpoint(number: int) -> float:
    """The percentage that stands for a class: the classes are uneven, so their numbers cannot be averaged."""
    return sum(CLASSES[number]) / 2


def check_rating_fits(severity: float | None, labels: Iterable[Label]) -> None:
    if severity and any(label.healthy for label in labels):
        raise Refusal(_("A healthy plant has no severity. Clear the severity, or choose a disease."))


def shown_rating(stored: Rating, found: Sequence[Label]) -> Rating:
    """A healthy plant shows no severity. Its rating stays stored, as its label can be unmarked again."""
    if stored.severity and found and all(label.healthy for label in found):
        return Rating(None, None)
    return stored
