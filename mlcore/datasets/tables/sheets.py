"""The cells of a CSV, TSV or XLSX file, as text."""

import codecs
import csv
import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice

import webencodings

from mlcore import limits
from mlcore.datasets import names
from mlcore.datasets.archives.members import SourceFile
from mlcore.datasets.labels import tidy
from mlcore.datasets.tables.photo_lookup import PHOTO_SUFFIX, Finder
from mlcore.errors import DatasetError
from mlcore.i18n import gettext as _

Rows = Iterator[list[str]]

DELIMITERS = ",;\t|"
MAX_COLUMNS = 16_384
TABLE_NAME = re.compile(r"\.(csv|tsv|tab|xlsx|xlsm|xls|ods|numbers)$", re.IGNORECASE)
LISTED_NUMBER = re.compile(r"(\.(?:jpe?g|png)) (?=\d+\s*$)", re.IGNORECASE | re.MULTILINE)
"""Research datasets list a photo and its label's number with only a space between."""
TEXT_TABLE_WORDS = names.TABLE_WORDS.union(*names.SPLITS.values())
PROSE_WORDS = {"readme", "read", "licence", "license", "credits", "notes"}


def find_tables(members: list[SourceFile]) -> set[SourceFile]:
    """Excel saves tab-separated text as .txt, but so is many a licence and bounding box."""
    if tables := set(filter(_is_table, members)):
        return tables
    texts = {member for member in members if member.name.lower().endswith(".txt")}
    return {text for text in texts if len(texts) == 1 and PROSE_WORDS.isdisjoint(names.words(text.name))}


def _is_table(member: SourceFile) -> bool:
    stem, _, suffix = member.name.rpartition(".")
    if suffix.lower() == "txt":
        found = set(names.words(stem))
        return bool(found & TEXT_TABLE_WORDS) and not any(word.isdigit() for word in found)
    return bool(TABLE_NAME.search(member.name))


def read_sheets(member: SourceFile, encoding: str | None, finder: Finder) -> Iterator[tuple[str, Rows]]:
    """Each sheet's title (none for text) and rows. Raises `DatasetError`, here or while the rows are read."""
    _check_size(member.size)
    with member() as stream:
        content = stream.read()
    if content.startswith(b"PK\x03\x04"):
        yield from _workbook_sheets(content)
    elif content.startswith(b"\xd0\xcf\x11\xe0"):
        raise DatasetError(_("It is an old or password-protected Excel file. Save it as XLSX or CSV."))
    else:
        codec = codecs.lookup(encoding or "utf-8")
        text = webencodings.decode(content, webencodings.Encoding(codec.name, codec))[0]
        yield "", _text_rows(LISTED_NUMBER.sub("\\1\t", text), finder)


def _check_size(size: int) -> None:
    if size > limits.MAX_TABLE_BYTES:
        raise DatasetError(
            _("It is over the size limit of {limit} MB for a table.").format(
                limit=limits.MAX_TABLE_BYTES // limits.MB
            )
        )


def _text_rows(text: str, finder: Finder) -> Rows:
    delimiter = max(DELIMITERS, key=lambda candidate: _cells_known(text, candidate, finder))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            # A note may run over several lines, but not over the rows that follow it.
            if reader.line_num > line and any(_swallows_rows(cell, delimiter, text) for cell in row):
                raise csv.Error
            line = reader.line_num + 1
            yield [tidy(cell) for cell in row]
    except csv.Error:
        raise DatasetError(
            _("Line {line} opens a quotation mark that is never closed, or is far too long.").format(
                line=line
            )
        ) from None


def _swallows_rows(cell: str, delimiter: str, text: str) -> bool:
    later = cell.splitlines()[1:]
    parts = (part.strip('" ') for line in later if delimiter in line for part in line.split(delimiter))
    return bool(later) and (text.endswith(cell) or any(map(PHOTO_SUFFIX.search, parts)))


def _cells_known(text: str, delimiter: str, finder: Finder) -> tuple[int, int]:
    """How many photos and headings the delimiter uncovers: all, and those with other cells beside them."""
    rows = islice(csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter), 200)
    known = [len(row) for row in rows for cell in map(tidy, row) if finder.knows(cell) or names.role_of(cell)]
    return len(known), sum(width > 1 for width in known)


def _workbook_sheets(content: bytes) -> Iterator[tuple[str, Rows]]:
    import openpyxl  # Slow to import, and most datasets have no workbook.

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as parts:
            _check_size(sum(part.file_size for part in parts.infolist()))
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except DatasetError:
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML parsers raise.
        raise _damaged_workbook() from error
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # Some programs declare the wrong extent.
            yield sheet.title, _sheet_rows(sheet.iter_rows(values_only=True))


def _sheet_rows(rows: Iterator[tuple[object, ...]]) -> Rows:
    try:
        for row in islice(rows, limits.MAX_DATASET_FILES):
            yield [_cell_text(value) for value in row[:MAX_COLUMNS]]
    except Exception as error:
        raise _damaged_workbook() from error


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else tidy(str(value))


def _damaged_workbook() -> DatasetError:
    return DatasetError(_("It is not a readable XLSX workbook. Save it again as XLSX or CSV."))
