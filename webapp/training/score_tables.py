"""A model's scores, arranged for its page."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple
from urllib.parse import urlencode

from webapp.subjects.todays_labels import TodaysLabels

MATRIX_LABELS = 40
COMMON_MISTAKES = 6
SHADES = 4


class Cell(NamedTuple):
    truth: str
    guess: str
    photos: int
    shade: int
    """From 0 for none of the true label's photos to `SHADES` for all."""
    right: bool
    query: str


@dataclass(frozen=True)
class Matrix:
    scores: Mapping[str, Any]
    today: TodaysLabels

    def cell(self, truth: str, guess: str) -> Cell:
        row = self.scores["confusion"].get(truth, {})
        photos = row.get(guess, 0)
        shade = ceil(SHADES * photos / max(1, sum(row.values())))
        query = urlencode({"truth": truth, "guess": guess}) if photos else ""
        return Cell(self.today.shown(truth), self.today.shown(guess), photos, shade, truth == guess, query)

    def errors(self) -> Counter[tuple[str, str]]:
        rows = self.scores["confusion"].items()
        return Counter(
            {(truth, guess): count for truth, row in rows for guess, count in row.items() if truth != guess}
        )

    def mistakes(self) -> list[Cell]:
        return [self.cell(*pair) for pair, _ in self.errors().most_common(COMMON_MISTAKES)]

    def rows(self) -> list[list[Cell]]:
        """Of more than `MATRIX_LABELS` labels, those in the most common mistakes."""
        confused = [label for pair, _ in self.errors().most_common() for label in pair]
        labels = sorted(list(dict.fromkeys([*confused, *self.scores["by_label"]]))[:MATRIX_LABELS])
        return [[self.cell(truth, guess) for guess in labels] for truth in labels]


def label_rows(card: Mapping[str, Any], today: TodaysLabels) -> list[dict[str, Any]]:
    scored = card["scores"]["by_label"]
    return [
        {
            "name": name,
            "shown": today.shown(name),
            "learnt": card["photos"].get(name, 0),
            **scored.get(name, {}),
        }
        for name in sorted({*card["labels"], *scored})
    ]
