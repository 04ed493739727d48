"""What the text in a table's cell stands for."""

import ast
import math
import re
from collections import Counter
from contextlib import suppress
from functools import lru_cache

from mlcore.datasets.labels import tidy
from mlcore.datasets.names import vocabulary

TICKS = vocabulary("true yes y x ✓ ✔ √")
NO_TICKS = vocabulary("false no n") | {""}
BLANKS = vocabulary("na n/a #n/a nan null - – — ?")
FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]")
WHOLE_NUMBER = re.compile(r"-?\d{1,15}([.,]0|(\.\d+)?[eE]\+\d\d)")
NUMBER = re.compile(r"-?\d+([.,]\d+)?")
MEASUREMENT = re.compile(r"-?\d+([.,:/-]\d+)+(?<![.,]0)([ T][\d:.+Z-]+)?")
"""A fraction, a date or a time."""
LIST = re.compile(r"""(?:\{"choices": ?)?(\[(?:"[^"]*"|'[^']*'|, ?)*\])\}?""")


def cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def plain(text: str) -> str:
    """Undoes what a data frame or a spreadsheet makes of 12 (12.0 or 1.2e+01) and of nothing."""
    if WHOLE_NUMBER.fullmatch(text):
        return f"{float(text.replace(',', '.')):.15g}"
    return "" if text.lower() in BLANKS or FORMULA_ERROR.fullmatch(text) else text


def items(text: str) -> list[str]:
    """A data frame writes a list as ['rust'], and Label Studio as {"choices": ["rust", "scab"]}."""
    if listed := LIST.fullmatch(text):
        with suppress(SyntaxError, ValueError):
            return [tidy(item) for item in ast.literal_eval(listed[1])]
    return [text] if text else []


@lru_cache(maxsize=256)
def mark(text: str) -> float | None:
    """1 for a tick, 0 for none, the value of a number, and None for anything else."""
    with suppress(ValueError):
        if math.isfinite(number := float(text.replace(",", "."))):
            return number
    return 1 if text.lower() in TICKS else 0 if text.lower() in NO_TICKS else None


def are_flags(cells: list[str]) -> bool:
    """A few spoiled cells cost their own photos, and not the whole label."""
    marks = Counter(map(mark, cells))
    return marks.keys() <= {0, 1, None} and marks[None] <= len(cells) / 5
