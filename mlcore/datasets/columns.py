"""Which row of a table holds its headings, and what each column is for."""

import ast
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from mlcore.datasets import names
from mlcore.datasets.finder import PHOTO_SUFFIX, Finder
from mlcore.datasets.labels import tidy
from mlcore.datasets.names import heading_key, role_of

TITLE_ROWS = 100
YES = names.vocabulary("1 1.0 1,0 true yes y x")
NO = names.vocabulary("0 0.0 0,0 false no n") | {""}
BLANKS = names.vocabulary("na n/a #n/a nan null - – — ?") | {""}
FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]")
WHOLE_NUMBER = re.compile(r"-?\d{1,15}([.,]0|(\.\d+)?[eE]\+\d\d)")
NUMBER = re.compile(r"-?\d+([.,]\d+)?")
# As a data frame writes ['rust'], and Label Studio {"choices": ["rust", "scab"]}.
LIST = re.compile(r"""(?:\{"choices": ?)?(\[(?:"[^"]*"|'[^']*'|, ?)*\])\}?""")
EXACT_LABEL = "label (exact)"
"""Heads a column in which "N/A" and "1.0" are labels as written, as in Leafscout's own exports."""


@dataclass(slots=True)
class Columns:
    headings: list[str]
    first_row: int
    roles: dict[str, int]
    one_hot: list[int] = field(default_factory=list)
    guessed: bool = False
    """No heading names the labels, so the table may be about something else, such as photographers."""

    @property
    def exact(self) -> bool:
        return EXACT_LABEL in self.headings

    @property
    def label_heading(self) -> str:
        return cell(self.headings, self.roles["label"]) or str(self.roles["label"] + 1)

    @property
    def rival_labels(self) -> bool:
        """Whether several columns could be the labels, such as species and disease, and none is headed so."""
        offered = [heading_key(heading) for heading in self.headings if role_of(heading) == "label"]
        return len(offered) > 1 and "label" not in offered

    def value(self, row: list[str], role: str) -> str:
        text = cell(row, self.roles[role]) if role in self.roles else ""
        if WHOLE_NUMBER.fullmatch(text):  # As a data frame or a spreadsheet writes it: 12.0 or 1.2e+01.
            return f"{float(text.replace(',', '.')):.15g}"
        return "" if text.lower() in BLANKS or FORMULA_ERROR.fullmatch(text) else text

    def labels(self, row: list[str]) -> list[str]:
        if self.one_hot:
            marked = (self.headings[column] for column in self.one_hot if cell(row, column).lower() in YES)
            return [heading for heading in marked if names.squeezed(heading) not in names.ASIDES]
        if self.exact:
            return list(filter(None, [cell(row, self.headings.index(EXACT_LABEL))]))
        label = self.value(row, "label")
        if listed := LIST.fullmatch(label):
            with suppress(SyntaxError, ValueError):
                return [tidy(item) for item in ast.literal_eval(listed[1])]
        return [label] if label else []


def cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def read_columns(rows: list[list[str]], finder: Finder) -> Columns | None:
    """From a table's first rows; None for a table that is not about photos."""
    found = Counter(column for row in rows for column, text in enumerate(row) if finder.knows(text))
    top = heading_row(rows, finder)
    headings = rows[top] if top is not None else []
    first_row = top + 1 if top is not None else 0
    body = [row for row in rows[first_row:] if any(row) and row != headings]
    offered: dict[str, list[int]] = {role: [] for role in names.HEADINGS}
    for column, heading in enumerate(headings):
        if (role := role_of(heading)) and any(cell(row, column) for row in body):
            offered[role].append(column)
    for role, usual in names.HEADINGS.items():
        offered[role].sort(key=lambda column: usual.index(heading_key(headings[column])))

    def file_rank(column: int) -> tuple[bool, bool, bool, int]:
        # Row numbers and numbered labels also match photos called 1.jpg.
        suffixed = any(PHOTO_SUFFIX.search(cell(row, column)) for row in body)
        distinct = len({cell(row, column) for row in body})
        return column in found, suffixed, column in offered["file"], distinct

    if not (candidates := [*offered["file"], *found]):
        return None
    file = max(candidates, key=file_rank)
    if file not in found and not offered["label"]:
        return None
    body = [row for row in body if finder.knows(cell(row, file))] or body
    offered["label"].sort(key=lambda column: all(NUMBER.fullmatch(cell(row, column) or "0") for row in body))
    offered["split"] = [  # "Set" or "dataset" may as well say where a photo came from.
        column
        for column in offered["split"]
        if "split" in heading_key(headings[column])
        or any(names.split_named(cell(row, column)) for row in body)
    ]
    roles = {role: others[0] for role in offered if (others := [c for c in offered[role] if c != file])}
    columns = Columns(headings, first_row, roles | {"file": file})
    find_one_hot(columns, body)
    if not columns.one_hot and "label" not in map(role_of, headings):
        guess_labels(columns, body, found)
    return columns


def heading_row(rows: list[list[str]], finder: Finder) -> int | None:
    """The row with the most usual headings above the first photo, else the last row there that is no data."""
    above = []
    for index, row in enumerate(rows[:TITLE_ROWS]):
        roles = {role_of(text) for text in row} - {None}
        if "file" not in roles and any(finder.knows(text) or PHOTO_SUFFIX.search(text) for text in row):
            break
        if sum(map(bool, row)) > 1 or roles:
            above.append(((sum(map(bool, row)) > 1, len(roles)), index))
    return max(above)[1] if above else None


def find_one_hot(columns: Columns, body: list[list[str]]) -> None:
    """One column of 0 and 1 for each label. One of those may itself be headed "disease"."""
    named = columns.roles.get("label")
    taken = set(columns.roles.values()) - {named}
    flags = [
        column
        for column, heading in enumerate(columns.headings)
        if heading and column not in taken and all(cell(row, column).lower() in YES | NO for row in body)
    ]
    if named is not None and (named not in flags or "label" in heading_key(columns.headings[named])):
        return
    marks = [sum(cell(row, column).lower() in YES for column in flags) for row in body]
    if len(flags) > 1 and 2 * marks.count(1) > len(marks):
        columns.roles.pop("label", None)
        columns.one_hot = flags


def guess_labels(columns: Columns, body: list[list[str]], naming_photos: Collection[int]) -> None:
    """Where no heading names them, labels are the only column left that could hold any."""
    roles = columns.roles
    values = {
        column: {cell(row, column) for row in body} - {""}
        for column in range(max(map(len, body), default=0))
        if column not in roles.values()
    }
    for column, texts in values.items():
        if texts and all(map(names.split_named, texts)):
            roles.setdefault("split", column)
    spare = [
        column
        for column, texts in values.items()
        if 0 < len(texts) < max(3, len(body))
        and column != roles.get("split")
        and not (column in naming_photos and any(map(PHOTO_SUFFIX.search, texts)))
        and names.NOT_LABEL_WORDS.isdisjoint(names.words(cell(columns.headings, column)))
    ]
    if not spare and "plant" in roles and all(is_crop(cell(row, roles["plant"])) for row in body):
        spare = [roles.pop("plant")]
    if len(spare) == 1:
        roles["label"], columns.guessed = spare[0], True


def is_crop(plant: str) -> bool:
    """A column headed "plant" may say "tomato" rather than which tomato."""
    return len(plant) > 2 and not any(character.isdigit() for character in plant)
