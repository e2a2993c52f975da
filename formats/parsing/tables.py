"""Reads and writes small tables: CSV with any separator, or a workbook's sheet.

The header may stand below title rows, and headings match in any case. ``rows`` builds on this
module to stream large tables.
"""

import contextlib
import csv
import functools
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any, NamedTuple

from samehand.formats.parsing.decoding import (
    ENCRYPTED_OFFICE_MARKER,
    OLE_SIGNATURE,
    ZIP_SIGNATURE,
    NotTextError,
    decode_text,
)
from samehand.formats.parsing.limited_process import run_parser
from samehand.formats.storage import limits
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import WORKBOOK_SUFFIXES, as_id
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.text.lines import unix_lines

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", *WORKBOOK_SUFFIXES)
ID_HEADINGS = ("id", "problem", "problemid", "case", "caseid", "pairid", "name", "problemname")
PATH_HEADINGS = ("path", "file", "filename", "filepath", "document", "doc", "textfile")
LANGUAGE_HEADINGS = ("language", "lang", "languagecode")

_SEPARATORS = ",;\t|"
_HEADER_SEARCH_ROWS = 30
PADDING = " \t\n\xa0\u200b\ufeff"
_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)

Headings = Mapping[str, tuple[str, ...]]
"""Each column's accepted headings, the best first. One that ends in ``#`` may be numbered."""
IsEnough = Callable[[Collection[str]], bool]
"""Whether a table that has these columns is of the kind that is looked for."""


class TooWideError(InputError):
    """A table has more columns than any but a feature table needs."""


class Header(NamedTuple):
    """A table's row of headings."""

    separator: str
    line: int
    cells: list[str]
    places: dict[str, list[int]]
    """Where in a row each column that was looked for is."""


@dataclass(frozen=True, slots=True)
class TableRow:
    """One row below the headings, and the line on which it begins."""

    line: int
    cells: dict[str, list[str]]
    """By column, without the empty ones. Only a numbered column has more than one."""

    def get(self, column: str) -> str:
        """The column's cell; empty if the row has none."""
        return self.cells[column][0] if column in self.cells else ""

    def label(self, column: str) -> str:
        """A cell that is compared with others, such as an id or an author."""
        return as_id(self.get(column))


@dataclass(frozen=True, slots=True)
class Table:
    """The rows of a table, and which of the wanted columns it has."""

    columns: frozenset[str]
    rows: list[TableRow]


def read_text(
    storage: Storage, path: str, headings: Headings | None = None, is_enough: IsEnough = bool
) -> str:
    """Reads a table's file as text with ``\\n`` line ends. A workbook is converted to CSV.

    Of several sheets, the one whose ``headings`` are enough is taken.
    """
    data = limits.read_limited(storage, path, limits.TABLE_BYTES)
    if data.startswith(WORKBOOK_SIGNATURES):
        return find_sheet(data, path, headings or {}, is_enough)[1]
    text = unix_lines(decode_text(data, path).text)
    return _CODE_FENCE.sub("", text) if "```" in text else text


def read_if_text(storage: Storage, path: str, headings: Headings, is_enough: IsEnough) -> str:
    """Like `read_text`, but returns an empty string for a file that is not text."""
    try:
        return read_text(storage, path, headings, is_enough)
    except InputError:
        return ""


def find_header(text: str, name: str, headings: Headings, is_enough: IsEnough) -> Header | None:
    """Finds the separator and the first row whose headings are enough; None if none is."""
    for separator in _SEPARATORS:
        with contextlib.suppress(csv.Error):
            for line, cells in islice(split_rows(text, separator), _HEADER_SEARCH_ROWS):
                places = column_places(cells, headings)
                if is_enough(places):
                    # A sheet may be saved with thousands of empty columns.
                    if any(cells[limits.COLUMNS :]):
                        cause = f"has over {limits.COLUMNS:,} columns; drop some"
                        raise TooWideError(f"{name}: {cause}")
                    refuse_repeated_headings(cells, places, name)
                    return Header(separator, line, cells[: limits.COLUMNS], places)
    return None


def parse_table(text: str, name: str, headings: Headings, is_enough: IsEnough) -> Table | None:
    """Parses the rows below the header that `find_header` finds; None if it finds none."""
    header = find_header(text, name, headings, is_enough)
    if header is None:
        return None
    body = dropwhile(lambda row: row[0] <= header.line, split_rows(text, header.separator))
    rows, line = [], 0
    try:
        for line, cells in body:
            if cells == header.cells or (cells[0].startswith("# ") and not any(cells[2:])):
                continue
            if any(cells[len(header.cells) :]):
                raise InputError(
                    f"{name}, line {line}: has more cells than there are headings; "
                    "put quotation marks round a cell that holds the separator"
                )
            found = cells_by_column(cells, header.places)
            if any("\n" in found[column][0] for column in found if column != "known"):
                raise InputError(f"{name}, line {line}: a cell runs over lines; check its quotes")
            if found:
                rows.append(TableRow(line, found))
    except csv.Error as error:
        raise InputError(f"{name}, after line {line}: {error}; check its quotes") from error
    return Table(frozenset(header.places), rows)


def cells_by_column(values: Sequence[Any], places: dict[str, list[int]]) -> dict[str, list[Any]]:
    """Sorts a row's non-empty values into columns. ``places`` is from `column_places`."""
    cells = {}
    for column, positions in places.items():
        found = [values[at] for at in positions if at < len(values) and not _is_empty(values[at])]
        if found:
            cells[column] = found
    return cells


def _is_empty(value: Any) -> bool:
    if isinstance(value, float):
        return value != value  # NaN, which is how pandas writes a gap.
    return value is None or value == ""


def is_filler(cells: list[str], header: list[str]) -> bool:
    """Whether a row is blank, a comment, a pasted code fence, or the headings again."""
    if not any(cells) or cells == header:
        return True
    return cells[0].startswith(("# ", "```")) and not any(cells[1:])


def allow_long_cells() -> None:
    """Lifts the ``csv`` module's limit of 128 KB a cell, for the whole process."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_BYTES))


def heading_key(heading: str) -> str:
    """Drops a heading's case, spaces and punctuation, so that ``File name`` is ``filename``."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


def split_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yields the line number and the cells of each row that is not blank."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        cells = [cell.strip(PADDING) for cell in cells]
        if any(cells):
            yield line, cells
        line = reader.line_num + 1


def column_places(header: list[str], headings: Headings) -> dict[str, list[int]]:
    """The positions in ``header`` of each column of ``headings`` that it has."""
    keys = [heading_key(cell) for cell in header]
    numbered = [key.rstrip("0123456789") + "#" for key in keys]
    places = {}
    for column, accepted in headings.items():
        for heading in accepted:
            among = numbered if heading.endswith("#") else keys
            if heading in among:
                places[column] = [place for place, key in enumerate(among) if key == heading]
                break
    return places


def refuse_repeated_headings(header: list[str], places: dict[str, list[int]], name: str) -> None:
    """Raises ``InputError`` if a column is there twice. Only known texts may have several."""
    for column, found in places.items():
        if column != "known" and len(found) > 1:
            raise InputError(f"{name}: has two columns named {header[found[0]]!r}; keep one")


def headerless_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yields the numbered lines of a file without headings, except blanks and ``#`` comments."""
    for number, line in enumerate(text.split("\n"), 1):
        line = line.lstrip(PADDING + ",;").rstrip(PADDING + ",;")
        if line and not line.startswith(("# ", "##", "sep=")) and line != "#":
            yield number, line


def unquote(cell: str) -> str:
    """Strips the spaces and quotation marks round a cell."""
    cell = cell.strip(PADDING)
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        return cell[1:-1].replace('""', '"').strip(PADDING)
    return cell


# --- Writing CSV

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _with_formula_guard(value: object) -> object:
    """Prefixes an apostrophe to text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and (value.startswith(_FORMULA_STARTS) or value.lstrip()[:1] == "="):
        return f"'{value}"
    return value


def csv_bytes(header: Iterable[object], rows: Iterable[Iterable[object]]) -> bytes:
    """Writes CSV in UTF-8, with cells guarded so that a spreadsheet runs none as a formula.

    A byte-order mark is added only if the text is not ASCII: Excel needs it, and other programs are
    better off without.
    """
    stream = io.StringIO()
    csv.writer(stream).writerows(map(_with_formula_guard, row) for row in chain([header], rows))
    text = stream.getvalue()
    # A file name that is not Unicode reaches a cell as lone surrogates.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")


def without_formula_guard(cell: str) -> str:
    """Removes the apostrophe that `csv_bytes` puts before a cell that looks like a formula."""
    return cell[1:] if cell == _with_formula_guard(cell[1:]) else cell


# --- Excel and OpenDocument workbooks

WORKBOOK_SIGNATURES = (ZIP_SIGNATURE, OLE_SIGNATURE)

_SCRIPT = Path(__file__).with_name("calamine_script.py")
_FAULTS = {
    "locked": "is protected by a password; save a copy without one",
    "damaged": "is not a workbook, or is damaged or too large; save the table as .xlsx or CSV",
}


def is_workbook(storage: Storage, path: str) -> bool:
    """Whether the content is a workbook. The name ``.xls`` is also given to CSV files."""
    with storage.open(path) as stream:
        return stream.read(4).startswith(WORKBOOK_SIGNATURES)


@functools.lru_cache(maxsize=1)  # A table is opened several times before its rows are read.
def sheets(data: bytes, name: str) -> dict[str, str]:
    """Returns each visible sheet that has cells, as CSV with ``\\n`` line ends, by its name.

    Formulas give their saved values, and dates are written as in ``2025-03-01 09:14:00``.
    Raises ``InputError``, naming ``name``, for a file that is locked, damaged or too large.
    """
    limits.check_size(name, len(data), limits.DOCUMENT_BYTES)
    found, characters = {}, 0
    for sheet in run_parser(_SCRIPT, data, name):
        if "fault" in sheet:
            fault = "locked" if ENCRYPTED_OFFICE_MARKER in data else sheet["fault"]
            raise NotTextError(f"{name}: {_FAULTS[fault]}")
        characters += len(sheet["csv"])
        limits.check_size(f"{name}, unpacked", characters, limits.TABLE_BYTES)
        found[sheet["name"]] = unix_lines(sheet["csv"])
    return found


def find_sheet(data: bytes, name: str, headings: Headings, is_enough: IsEnough) -> tuple[str, str]:
    """Returns the name and CSV of the sheet whose headings are enough, or else of the first.

    Raises ``InputError`` if several sheets qualify, since one may be a draft or a copy of another.
    """
    found = list(sheets(data, name).items()) or [("", "")]
    if len(found) == 1:
        return found[0]
    wanted = [sheet for sheet in found if find_header(sheet[1], name, headings, is_enough)]
    if len(wanted) > 1:
        names = limits.one_line(", ".join(repr(title) for title, _ in wanted), 100)
        raise InputError(
            f"{name}: has several sheets that could be the table ({names}); "
            "put the rows on one sheet, or hide the others"
        )
    return (wanted or found)[0]
