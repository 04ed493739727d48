"""Labels, splits, plants and organs from a dataset's tables, laid over what its folders say."""

from collections.abc import Callable, Mapping
from itertools import chain, islice

from mlcore.datasets import names
from mlcore.datasets.archives.members import UNREADABLE, Skipped, SourceFile, check_count, needs_encoding
from mlcore.datasets.labels import label_key
from mlcore.datasets.layouts.folder_labels import Placement, split_folders
from mlcore.datasets.layouts.levels import Folders
from mlcore.datasets.tables.cells import cell
from mlcore.datasets.tables.columns import Columns, is_crop, read_columns
from mlcore.datasets.tables.photo_lookup import PHOTO_SUFFIX, Finder
from mlcore.datasets.tables.rows import (
    NO_LABEL,
    TOO_MANY_CELLS,
    combine,
    listed_labels,
    read_row,
    several_labels,
)
from mlcore.datasets.tables.sheets import Rows, read_sheets
from mlcore.errors import DatasetError, Refusal
from mlcore.i18n import gettext as _
from mlcore.i18n import gettext_noop
from mlcore.progress import Progress
from mlcore.samples import Split

SAMPLE_ROWS = 1000
NO_SUCH_PHOTO = gettext_noop("names it, but the dataset has no such photo.")
NO_ROW = gettext_noop("It has no label: no row of the table names it.")


class Tables:
    """Collects what the tables say of each photo."""

    def __init__(
        self, photos: list[SourceFile], folders: Mapping[Folders, Placement], progress: Progress
    ) -> None:
        self.photos, self.folders, self.progress = photos, folders, progress
        self.finder = Finder(photos)
        labels = {label_key(placement.label) for placement in folders.values() if placement.label}
        telling = (len(labels) > 1 and not all(map(names.is_batch, labels))) or any(
            map(names.is_condition, labels)
        )
        self.folder_labels = labels if telling else set()
        self.rows: dict[SourceFile, Placement] = {}
        self.skipped: list[Skipped] = []
        self.exact = self.garbled = False

    def read(self, tables: list[SourceFile], encoding: str | None) -> None:
        splits = split_folders({_stem(table) for table in tables})
        for table in tables:
            if reason := self.read_table(table, splits.get(_stem(table)), encoding):
                self.skipped.append(Skipped(table.path, reason))
        if self.garbled:
            raise needs_encoding(_("Names in the table"))
        if (
            self.skipped
            and self.rows
            and any(UNREADABLE in m.name and m not in self.rows for m in self.photos)
        ):
            raise needs_encoding(_("The names of the photos"))

    def read_table(self, table: SourceFile, split: Split | None, encoding: str | None) -> str:
        """Returns the reason if the table is not used."""
        if not {"submission", "predictions"}.isdisjoint(names.words(table.name)):
            return _("It holds a model's answers, going by its name, and not labels.")
        listed = len(self.rows)
        try:
            sheets = read_sheets(table, encoding, self.finder)
            used = [self.read_sheet(table, title, rows, split) for title, rows in sheets]
        except (Refusal, OSError) as error:
            # Where folders give the labels, a stray table that cannot be read is one bad file among many.
            named = (split or "label" in table.name.lower()) and not table.name.lower().endswith(".txt")
            if (
                isinstance(error, RivalLabels)
                or len(self.rows) > listed
                or (named and not self.folder_labels)
            ):
                raise DatasetError(
                    _("{table} cannot be used. {error}").format(table=table.path, error=error)
                ) from error
            return str(error)
        if any(used):
            return ""
        return _(
            "It is not a table of labels, which has columns headed file and label and names these photos."
        )

    def read_sheet(self, table: SourceFile, title: str, rows: Rows, split: Split | None) -> bool:
        sample = list(islice(rows, SAMPLE_ROWS))
        if not (columns := read_columns(sample, self.finder)):
            return False
        if "label" in columns.roles or columns.one_hot:
            self.choose_labels(table, columns, sample[columns.first_row :])
        split = names.split_named(title) or split
        telling = len(columns.roles) > 1 or columns.one_hot or split
        if telling or not self.folder_labels:
            self.garbled |= UNREADABLE in "".join(columns.headings)
        if not telling:
            return False
        self.exact |= columns.exact
        # In text, a stray delimiter shifts the cells that follow it.
        width = None if title or not columns.headings else len(columns.headings)
        for number, row in islice(enumerate(chain(sample, rows), 1), columns.first_row, None):
            if row != columns.headings and (written := cell(row, columns.roles["file"])):
                shifted = width and any(row[width:])
                said = Placement(problem=TOO_MANY_CELLS) if shifted else read_row(row, columns, split)
                self.add_row(table, number, written, said)
            self.progress.advance()
        return True

    def choose_labels(self, table: SourceFile, columns: Columns, sample: list[list[str]]) -> None:
        if self.folder_labels and (columns.guessed or self.folders_prevail(table, columns, sample)):
            columns.roles.pop("label", None)
            columns.one_hot = []
        elif columns.guessed or columns.rival_labels:
            self.progress.notice(
                _("Labels are from column {name!r} of {table}. To use another, head it label.").format(
                    name=columns.label_heading, table=table.path
                )
            )

    def folders_prevail(self, table: SourceFile, columns: Columns, sample: list[list[str]]) -> bool:
        """Over a column such as "variety" or "blurred", which may be the labels or only a remark on them."""
        if not columns.one_hot and names.heading_key(columns.label_heading) not in names.ATTRIBUTES:
            return False
        pairs = {
            (label_key(self.folders[found[0].folders].label), label_key(value))
            for row in sample
            for value in columns.labels(row)
            if len(found := self.finder.find(cell(row, columns.roles["file"]), table, value, None)) == 1
        }
        values = {value for _folder, value in pairs}
        if not values.isdisjoint(self.folder_labels):
            return False
        folders_name_diseases = any(map(names.is_condition, self.folder_labels))
        if folders_name_diseases != any(map(names.is_condition, values)):
            return folders_name_diseases
        if len(dict(pairs)) == len(pairs):  # It has one value for each folder.
            return True
        raise RivalLabels(
            _(
                "Either the folders or its column {name!r} could be the labels. Add a column headed label, "
                "or remove the table."
            ).format(name=columns.label_heading)
        )

    def add_row(self, table: SourceFile, number: int, written: str, row: Placement) -> None:
        found = self.finder.find(written, table, row.label, row.split)
        self.garbled |= UNREADABLE in row.problem + row.group
        where = _("Row {number} of {table}").format(number=number, table=table.path)
        if len(found) == 1:
            self.rows[found[0]] = combine(self.rows[found[0]], row) if found[0] in self.rows else row
        elif found:
            problem = _("{where} fits {count} photos of this name. Give the folder there too.").format(
                where=where, count=len(found)
            )
            if found[0] not in self.rows or found[-1] not in self.rows:
                self.rows |= {photo: Placement(problem=problem) for photo in found if photo not in self.rows}
        elif row.label or PHOTO_SUFFIX.search(written):
            self.garbled |= UNREADABLE in written
            check_count(len(self.skipped))
            self.skipped.append(Skipped(written, f"{where} {_(NO_SUCH_PHOTO)}"))

    def placer(self) -> Callable[[SourceFile], Placement]:
        written = {row.label for row in self.rows.values() if row.label}
        labels = set(map(label_key, written))
        several = {} if self.exact else {text: listed_labels(text, labels) for text in written}
        plants = {row.group for row in self.rows.values() if row.group}
        # A whole crop cannot be kept to one split.
        crops = len(plants) <= len(labels) and all(map(is_crop, plants))

        def place(photo: SourceFile) -> Placement:
            folder = self.folders[photo.folders]
            row = self.rows.get(photo, Placement(problem=NO_ROW))
            if several.get(row.label):
                return several_labels(several[row.label])
            folder_counts = not labels or (self.folder_labels and label_key(folder.label) in labels)
            undecided = photo not in self.rows or row.problem == NO_LABEL
            return Placement(
                row.label or (folder.label if folder_counts and undecided else ""),
                row.split or folder.split,
                ("" if crops and labels else row.group) or folder.group,
                row.organ or folder.organ,
                row.problem if labels or not undecided else folder.problem,
                self.exact,
            )

        return place


class RivalLabels(DatasetError):
    """Folders and a table offer different labels."""


def _stem(table: SourceFile) -> str:
    """Its name without the extension and words such as "labels": train_labels.csv gives train."""
    return " ".join(word for word in names.words(table.name)[:-1] if word not in names.TABLE_WORDS)
