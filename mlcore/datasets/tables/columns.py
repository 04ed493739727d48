"""Which row of a table holds its headings, and what each column is for."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from mlcore.datasets import names
from mlcore.datasets.names import heading_key, role_of
from mlcore.datasets.tables.cells import MEASUREMENT, NUMBER, are_flags, cell, items, mark, plain
from mlcore.datasets.tables.photo_lookup import PHOTO_SUFFIX, Finder

TITLE_ROWS = 100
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
        column = self.one_hot[0] if self.one_hot else self.roles["label"]
        return cell(self.headings, column) or str(column + 1)

    @property
    def rival_labels(self) -> bool:
        """Whether several columns could be the labels, such as species and disease, and none is headed so."""
        offered = [heading_key(heading) for heading in self.headings if role_of(heading) == "label"]
        return len(offered) > 1 and "label" not in offered

    def value(self, row: list[str], role: str) -> str:
        return plain(cell(row, self.roles[role])) if role in self.roles else ""

    def labels(self, row: list[str]) -> list[str]:
        if self.one_hot:
            marked = (self.headings[column] for column in self.one_hot if mark(cell(row, column)) == 1)
            return [heading for heading in marked if names.compacted(heading) not in names.ASIDES]
        if self.exact:
            return list(filter(None, [cell(row, self.headings.index(EXACT_LABEL))]))
        return items(self.value(row, "label"))


def read_columns(rows: list[list[str]], finder: Finder) -> Columns | None:
    """From a table's first rows; None for a table that is not about photos."""
    found = Counter(column for row in rows for column, text in enumerate(row) if finder.knows(text))
    top = _heading_row(rows, finder)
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
    if offered["label"] and _lists_labels(body, cell(headings, file), file, offered["label"][0]):
        return None
    body = [row for row in body if finder.knows(cell(row, file))] or body
    offered["label"] = _names_before_numbers(offered["label"], body)
    offered["split"] = [  # "Set" or "dataset" may as well say where a photo came from.
        column
        for column in offered["split"]
        if "split" in heading_key(headings[column])
        or any(names.split_named(cell(row, column)) for row in body)
    ]
    roles = {role: others[0] for role in offered if (others := [c for c in offered[role] if c != file])}
    columns = Columns(headings, first_row, roles | {"file": file})
    _find_one_hot(columns, body)
    if not columns.one_hot and "label" not in map(role_of, headings):
        _guess_labels(columns, body, found)
    return columns


def _names_before_numbers(offered: list[int], body: list[list[str]]) -> list[int]:
    """Without a column of numbers that another column spells out."""

    def distinct(*columns: int) -> int:
        return len({tuple(cell(row, column) for column in columns) for row in body})

    numbered = [
        column for column in offered if all(NUMBER.fullmatch(cell(row, column) or "0") for row in body)
    ]
    named = [column for column in offered if column not in numbered]
    return [
        column
        for column in offered
        if column in named or not any(distinct(column) == distinct(column, n) == distinct(n) for n in named)
    ]


def _lists_labels(body: list[list[str]], heading: str, file: int, label: int) -> bool:
    """Whether the table gives each label a number, which only by chance is also the name of a photo."""
    return (
        (heading_key(heading) == "id" or role_of(heading) != "file")
        and all(cell(row, file).isdigit() for row in body)
        and len({cell(row, label) for row in body}) == len(body)
    )


def _heading_row(rows: list[list[str]], finder: Finder) -> int | None:
    """The row with the most usual headings above the first photo, else the last row there that is no data."""
    above = []
    for index, row in enumerate(rows[:TITLE_ROWS]):
        roles = {role_of(text) for text in row} - {None}
        if "file" not in roles and any(finder.knows(text) or PHOTO_SUFFIX.search(text) for text in row):
            break
        if sum(map(bool, row)) > 1 or roles:
            above.append(((sum(map(bool, row)) > 1, len(roles)), index))
    return max(above)[1] if above else None


def _find_one_hot(columns: Columns, body: list[list[str]]) -> None:
    """One column of 0 and 1 for each label. One of those may itself be headed "disease" or "plant"."""
    named = columns.roles.get("label")
    taken = {columns.roles["file"], columns.roles.get("split")}
    flags = [
        column
        for column, heading in enumerate(columns.headings)
        if heading and column not in taken and are_flags([cell(row, column) for row in body])
    ]
    if named is not None and (named not in flags or "label" in heading_key(columns.headings[named])):
        return
    marks = [sum(mark(cell(row, column)) == 1 for column in flags) for row in body]
    if len(flags) > 1 and 2 * marks.count(1) > len(marks):
        columns.roles = {role: column for role, column in columns.roles.items() if column not in flags}
        columns.one_hot = flags


def _guess_labels(columns: Columns, body: list[list[str]], naming_photos: Collection[int]) -> None:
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
        and not any(map(MEASUREMENT.fullmatch, texts))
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
