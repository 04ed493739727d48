"""Which row of a table holds its headings, and what each column is for."""

import re
from collections import Counter
from dataclasses import dataclass, field

from mlcore.datasets import names
from mlcore.datasets.finder import PHOTO_SUFFIX, Finder

TITLE_ROWS = 100
YES = names.vocabulary("1 1.0 1,0 true yes y x")
NO = names.vocabulary("0 0.0 0,0 false no n") | {""}
BLANKS = names.vocabulary("na n/a #n/a nan null - – — ? #ref! #value! #name?") | {""}
NUMBER = re.compile(r"-?\d+([.,]\d+)?")
ROLES = {heading: role for role, usual in names.HEADINGS.items() for heading in usual}


@dataclass(slots=True)
class Columns:
    headings: list[str]
    first_row: int
    roles: dict[str, int]
    one_hot: list[int] = field(default_factory=list)
    guessed: bool = False
    """No heading names the labels, so the table may be about something else, such as photographers."""

    def value(self, row: list[str], role: str) -> str:
        text = cell(row, self.roles[role]) if role in self.roles else ""
        return "" if text.lower() in BLANKS else text

    def labels(self, row: list[str]) -> list[str]:
        if self.one_hot:
            marked = (self.headings[column] for column in self.one_hot if cell(row, column).lower() in YES)
            return [heading for heading in marked if names.squeezed(heading) not in names.ASIDES]
        label = re.sub(r"^(-?\d+)\.0$", r"\1", self.value(row, "label"))
        return [label] if label else []


def cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def role_of(heading: str) -> str | None:
    return ROLES.get(heading_key(heading))


def heading_key(heading: str) -> str:
    return names.squeezed(re.sub(r"\(.*\)|\[.*\]", "", heading[:100]))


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
    offered["split"] = [c for c in offered["split"] if any(names.split_named(cell(row, c)) for row in body)]
    roles = {role: others[0] for role in offered if (others := [c for c in offered[role] if c != file])}
    columns = Columns(headings, first_row, roles | {"file": file})
    find_labels(columns, body)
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


def find_labels(columns: Columns, body: list[list[str]]) -> None:
    """Without a heading for them, labels are a set of 0/1 columns, or the only column left."""
    roles = columns.roles
    width = max(map(len, body), default=0)
    spare = [c for c in range(width) if c not in roles.values() and any(cell(row, c) for row in body)]
    taken = {column for role, column in roles.items() if role != "label"}
    flags = [
        column
        for column, heading in enumerate(columns.headings)
        if heading and column not in taken and all(cell(row, column).lower() in YES | NO for row in body)
    ]
    if "label" in roles and (
        roles["label"] not in flags or "label" in heading_key(columns.headings[roles["label"]])
    ):
        return
    marks = [sum(cell(row, column).lower() in YES for column in flags) for row in body]
    if len(flags) > 1 and 2 * marks.count(1) > len(marks):
        roles.pop("label", None)
        columns.one_hot, columns.guessed = flags, True
    elif "label" not in roles:
        if "split" not in roles and (splits := [c for c in spare if all_splits(body, c)]):
            roles["split"] = splits[0]
            spare.remove(splits[0])
        repeating = [c for c in spare if len({cell(row, c) for row in body}) < len(body)] or spare
        if len(repeating) == 1:
            roles["label"], columns.guessed = repeating[0], True
        elif not spare and "plant" in roles:
            roles["label"], columns.guessed = roles["plant"], True


def all_splits(body: list[list[str]], column: int) -> bool:
    return all(names.split_named(cell(row, column)) for row in body)
