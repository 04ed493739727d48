"""Labels, splits, plants and organs from a dataset's tables, laid over what its folders say."""

import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, islice

from mlcore.datasets import names
from mlcore.datasets.columns import Columns, cell, is_crop, read_columns
from mlcore.datasets.finder import PHOTO_SUFFIX, Finder
from mlcore.datasets.labels import label_key
from mlcore.datasets.layout import Placement
from mlcore.datasets.members import UNREADABLE, Member, Skipped, check_count, needs_encoding
from mlcore.datasets.sheets import Rows, read_sheets
from mlcore.errors import DatasetError, Refusal
from mlcore.language import gettext as _
from mlcore.language import gettext_noop
from mlcore.progress import Progress
from mlcore.samples import Split

SAMPLE_ROWS = 1000
NO_SUCH_PHOTO = gettext_noop("names it, but the dataset has no such photo.")
SEVERAL_LABELS = gettext_noop("The table gives it more than one label:")
NO_LABEL = gettext_noop("It has no label in the table.")
NO_ROW = gettext_noop("It has no label: no row of the table names it.")


class Tables:
    """Collects what the tables say of each photo."""

    def __init__(self, photos: list[Member], folders_have_labels: bool, progress: Progress) -> None:
        self.finder = Finder(photos)
        self.folders_have_labels = folders_have_labels
        self.progress = progress
        self.rows: dict[Member, Placement] = {}
        self.skipped: list[Skipped] = []
        self.garbled = False

    def read(self, table: Member, encoding: str | None) -> None:
        if "submission" in names.words(table.name):
            self.skipped.append(Skipped(table.path, _("It is a competition's sample answer, not labels.")))
            return
        listed = len(self.rows)
        try:
            used = [self.read_sheet(table, title, rows) for title, rows in read_sheets(table, encoding)]
        except (Refusal, OSError) as error:
            # Where folders give the labels, a stray table that cannot be read is one bad file among many.
            if len(self.rows) > listed or (not self.folders_have_labels and names_labels(table)):
                raise DatasetError(
                    _("{table} cannot be used. {error}").format(table=table.path, error=error)
                ) from error
            self.skipped.append(Skipped(table.path, str(error)))
            return
        if not any(used):
            reason = _(
                "It is not a table of labels, which has columns headed file and label and names these photos."
            )
            self.skipped.append(Skipped(table.path, reason))

    def read_sheet(self, table: Member, title: str, rows: Rows) -> bool:
        sample = list(islice(rows, SAMPLE_ROWS))
        if not (columns := read_columns(sample, self.finder)):
            return False
        if columns.guessed and self.folders_have_labels:
            del columns.roles["label"]
        elif "label" in columns.roles and (columns.guessed or columns.rival_labels):
            column = columns.roles["label"]
            name = cell(columns.headings, column) or column + 1
            self.progress.notice(
                _("Labels are from column {name!r} of {table}. To use another, head it label.").format(
                    name=name, table=table.path
                )
            )
        split = names.split_named(title) or names.split_in(table.name.rpartition(".")[0])[0]
        if len(columns.roles) == 1 and not columns.one_hot and not split:
            return False
        self.garbled |= UNREADABLE in "".join(columns.headings)
        for number, row in islice(enumerate(chain(sample, rows), 1), columns.first_row, None):
            if row != columns.headings and cell(row, columns.roles["file"]):
                self.add_row(table, number, cell(row, columns.roles["file"]), read_row(row, columns, split))
            self.progress.advance()
        return True

    def add_row(self, table: Member, number: int, written: str, row: Placement) -> None:
        found = self.finder.find(written, table, row.label, row.split)
        self.garbled |= UNREADABLE in row.problem + row.group
        where = _("Row {number} of {table}").format(number=number, table=table.path)
        if len(found) == 1:
            self.rows[found[0]] = combine(self.rows[found[0]], row) if found[0] in self.rows else row
        elif found:
            problem = _("{where} fits {count} photos of this name. Give the folder there too.").format(
                where=where, count=len(found)
            )
            for photo in found:
                self.rows.setdefault(photo, Placement(problem=problem))
        elif row.label or PHOTO_SUFFIX.search(written):
            self.garbled |= UNREADABLE in written
            check_count(len(self.skipped))
            self.skipped.append(Skipped(written, f"{where} {_(NO_SUCH_PHOTO)}"))

    def place(self, by_folder: Callable[[Member], Placement]) -> Callable[[Member], Placement]:
        if self.garbled:
            raise needs_encoding(_("Names in the table"))
        labels = {label_key(label) for label in {row.label for row in self.rows.values()} if label}
        plants = {row.group for row in self.rows.values() if row.group}
        # A whole crop cannot be kept to one split.
        crops = len(plants) <= len(labels) and all(map(is_crop, plants))

        def placed(photo: Member) -> Placement:
            folder = by_folder(photo)
            row = self.rows.get(photo, Placement(problem=NO_ROW))
            folder_counts = not labels or (self.folders_have_labels and label_key(folder.label) in labels)
            undecided = photo not in self.rows or row.problem == NO_LABEL
            return Placement(
                row.label or (folder.label if folder_counts and undecided else ""),
                row.split or folder.split,
                ("" if crops and labels else row.group) or folder.group,
                row.organ or folder.organ,
                row.problem if labels or not undecided else folder.problem,
            )

        return placed


def names_labels(table: Member) -> bool:
    return not table.name.lower().endswith(".txt") and (
        "label" in table.name.lower() or names.split_in(table.name.rpartition(".")[0])[0] is not None
    )


def read_row(row: list[str], columns: Columns, split: Split | None) -> Placement:
    labels = columns.labels(row)
    if len(labels) > 1:
        return several_labels(labels)
    if (written := columns.value(row, "split")) and not (split := names.split_named(written)):
        return Placement(
            problem=_("Its split in the table, {written!r}, is not train, validation or test.").format(
                written=written
            )
        )
    label, plant, organ = "".join(labels), columns.value(row, "plant"), columns.value(row, "organ")
    return Placement(sys.intern(label), split, label_key(plant), sys.intern(label_key(organ)), NO_LABEL)


def several_labels(labels: list[str]) -> Placement:
    return Placement(problem=f"{_(SEVERAL_LABELS)} {', '.join(labels)}.")


def combine(first: Placement, second: Placement) -> Placement:
    """Two rows about one photo, from one table or from two."""
    for row in (first, second):
        if row.problem.startswith(_(SEVERAL_LABELS)):
            return row
    if first.label and second.label and label_key(first.label) != label_key(second.label):
        return several_labels([first.label, second.label])
    return replace(
        first if first.label else second,
        split=min(first.split, second.split, key=names.SPLIT_ORDER.index),
        group=first.group or second.group,
        organ=first.organ or second.organ,
    )
