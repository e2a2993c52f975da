"""Reads and writes tables of features by author, as CSV or as Weka's ARFF."""

import contextlib
import csv
import hashlib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import arff
import numpy as np

from samehand.formats.inputs.corpus.from_tables import text_table
from samehand.formats.inputs.corpus.works import parts_warning
from samehand.formats.parsing import tables
from samehand.formats.storage import limits
from samehand.formats.storage.files import Storage, read_bytes
from samehand.formats.storage.limits import one_line
from samehand.formats.storage.listing import suffix
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.study.table import UNKNOWN_WORK, FeatureTable, InputFile

_AUTHOR_HEADINGS = ("author", "authorname", "authorid", "writer", "class", "label")
_WORK_HEADINGS = ("work", "workid", "title", "book", *tables.PATH_HEADINGS)
_INDEX_HEADINGS = ("id", "part", "chunk", "row", "index", "unnamed0")
_MISSING = ("", "?", "na", "n/a", "#n/a", "nan", "null", "-")
_HEADER_SEARCH_ROWS = 30
_MAX_NUMBERS_IN_A_MANIFEST = 4
_MAX_VALUE = 1e30
"""The largest value allowed, since random forests use single precision."""
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'’\s]*+(?:[eE][-+]?\d+)?\s*+%?")
_SPARSE_ROW = re.compile(r"^[ \t]*+\{", re.MULTILINE)


class _Sheet(NamedTuple):
    """Cells as text. Each row comes with its place in the file, for messages."""

    path: str
    header: list[str]
    rows: list[tuple[str, list[str]]]

    def column(self, headings: Sequence[str]) -> int | None:
        keys = [tables.heading_key(name) for name in self.header]
        return next((keys.index(heading) for heading in headings if heading in keys), None)

    def numeric_columns(self) -> list[int]:
        """Finds the columns with any number, so that a typo is an error and not a lost feature."""
        return [
            place
            for place in range(len(self.header))
            if any(_NUMBER.fullmatch(cells[place]) for _, cells in self.rows)
        ]

    def holds_frequencies(self, place: int) -> bool:
        cells = [cells[place] for _, cells in self.rows]
        has_fraction = any(re.search("[.,]0*[1-9]", cell) for cell in cells)
        return has_fraction and all(map(_NUMBER.fullmatch, cells))


def is_feature_table(storage: Storage, path: str) -> bool:
    """Whether ``path`` is a feature table, and not a corpus or a manifest with a few numbers."""
    if suffix(path) not in tables.TABLE_SUFFIXES or not storage.is_file(path):
        return suffix(path) == ".arff"
    with contextlib.suppress(tables.TooWideError):
        if text_table(storage, path):
            return False
    sheet = _csv_sheet(tables.read_text(storage, path, {"author": _AUTHOR_HEADINGS}), path)
    return (
        sheet.column(tables.PATH_HEADINGS) is None
        or len(sheet.numeric_columns()) > _MAX_NUMBERS_IN_A_MANIFEST
    )


def read_feature_table(storage: Storage, path: str) -> tuple[FeatureTable, InputFile]:
    """Reads a CSV or ARFF file. The record's notes name unused columns and merged spellings."""
    text = tables.read_text(storage, path, {"author": _AUTHOR_HEADINGS})
    sheet = _arff_sheet(text, path) if suffix(path) == ".arff" else _csv_sheet(text, path)
    if not sheet.rows:
        raise InputError(f"{path}: has no rows below its headings")
    author, work = sheet.column(_AUTHOR_HEADINGS), sheet.column(_WORK_HEADINGS)
    if work is not None and sheet.holds_frequencies(work):
        work = None  # The frequency of the word "work" or "book".
    others = [place for place in range(len(sheet.header)) if place not in (author, work)]
    numeric = set(sheet.numeric_columns())
    features = [
        place
        for place in others
        if place in numeric
        and sheet.header[place]
        and tables.heading_key(sheet.header[place]) not in _INDEX_HEADINGS
    ]
    names = tuple(tables.without_formula_guard(sheet.header[place]) for place in features)
    if not names:
        raise InputError(f"{path}: has no column of numbers, and no path column that lists texts")
    if twice := [name for name, uses in Counter(names).items() if uses > 1]:
        raise InputError(f"{path}: has two columns named {twice[0]!r}; keep one")
    notes: list[str] = []
    authors, works = _label_column(sheet, author, notes), _label_column(sheet, work, notes)
    if work is not None:
        works = [
            w if w.startswith((f"{a}/", f"{a}_")) else f"{a}/{w}"
            for a, w in zip(authors, works, strict=True)
        ]
        notes += [f"{path}: {note}" for note in parts_warning(works)]
    values = _feature_values(sheet, features)
    table = FeatureTable(names, values, np.array(authors), np.array(works))
    if unused := [sheet.header[p] for p in sorted(set(others) - set(features)) if sheet.header[p]]:
        notes.append(f"{path}: columns not used as features: {one_line(', '.join(unused))}")
    digest = hashlib.sha256(read_bytes(storage, path)).hexdigest()
    return table, InputFile(path, digest, notes=tuple(notes))


def with_column_order(features: Sequence[str], table: FeatureTable, path: str) -> FeatureTable:
    """Reorders a test table's columns to match the training table's."""
    places = {name: place for place, name in enumerate(table.features)}
    if missing := [name for name in features if name not in places]:
        raise InputError(
            f"{path}: lacks the training table's columns {one_line(', '.join(missing))}"
        )
    values = table.values[:, [places[name] for name in features]]
    return FeatureTable(tuple(features), values, table.authors, table.works)


def as_csv(table: FeatureTable) -> bytes:
    """Writes a CSV file that `read_feature_table` reads back."""
    labels = [table.authors, table.works] if table.names_works else [table.authors]
    rows = zip(*labels, *table.values.T.tolist(), strict=True)
    return tables.csv_bytes([*("author", "work")[: len(labels)], *table.features], rows)


def as_arff(table: FeatureTable) -> bytes:
    """Writes ARFF with the author last and no works, which Weka would use as a feature."""
    attributes: list[tuple[str, object]] = [(name, "NUMERIC") for name in table.features]
    attributes.append(("author", np.unique(table.authors).tolist()))
    data = list(zip(*table.values.T.tolist(), table.authors.tolist(), strict=True))
    text = arff.dumps({"relation": "samehand", "attributes": attributes, "data": data})
    return str(text).encode("utf-8", "replace")


def _csv_sheet(text: str, path: str) -> _Sheet:
    sheets = []
    for separator in ",;\t|":
        rows = tables.split_rows(text, separator)
        try:
            for _, header in islice(rows, _HEADER_SEARCH_ROWS):
                has_author = _Sheet(path, header, []).column(_AUTHOR_HEADINGS) is not None
                if has_author and sum(map(bool, header)) > 1:
                    body = [(f"line {line}", cells) for line, cells in rows if cells != header]
                    sheets.append(_Sheet(path, header, body))
                    break
        except csv.Error:
            continue
    if not sheets:
        raise InputError(f"{path}: has no author column; name one 'author' in the first row")
    # A feature may itself be named "," or ";", so the widest reading is the right one.
    _, header, body = max(sheets, key=lambda sheet: len(sheet.header))
    body = [(at, cells) for at, cells in body if not cells[0].startswith("#") or any(cells[2:])]
    _check_cell_count(path, len(header) * len(body), text)
    for at, cells in body:
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, {at}: has more cells than there are headings; "
                "put quotation marks around a cell that holds the separator"
            )
        cells += [""] * (len(header) - len(cells))
    return _Sheet(path, header, body)


def _check_cell_count(path: str, cells: int, text: str) -> None:
    """Raises `InputError` if the table implies far more cells than the file has characters."""
    if cells > len(text) + limits.EMPTY_CELLS:
        raise InputError(
            f"{path}: leaves over {limits.EMPTY_CELLS:,} cells unwritten; use fewer features"
        )


def _arff_sheet(text: str, path: str) -> _Sheet:
    _check_cell_count(path, text.lower().count("@attribute") * len(_SPARSE_ROW.findall(text)), text)
    # liac-arff splits on spaces only, and would truncate fractions in an integer feature.
    text = re.sub(r"(?im)^ *+(@attribute .* )integer *$", r"\1numeric", text.expandtabs(1))
    try:
        loaded = arff.loads("\n".join(line.strip() for line in text.split("\n")))
    except (arff.ArffException, ValueError, IndexError) as error:
        try:
            cause = one_line(error)
        except (TypeError, ValueError):  # liac-arff uses the bad line as a format string.
            cause = f"see line {getattr(error, 'line', '?')}"
        raise InputError(f"{path}: is not valid ARFF: {cause}") from None
    header, kinds = map(list, zip(*loaded["attributes"], strict=True))
    rows = [
        (f"data row {number}", ["?" if value is None else str(value) for value in values])
        for number, values in enumerate(loaded["data"], 1)
    ]
    sheet = _Sheet(path, header, rows)
    if sheet.column(_AUTHOR_HEADINGS) is None:
        if not isinstance(kinds[-1], list):
            raise InputError(f"{path}: has no author attribute, and its last one is not nominal")
        header[-1] = "author"
    return sheet


def _label_column(sheet: _Sheet, place: int | None, notes: list[str]) -> list[str]:
    if place is None:
        return [UNKNOWN_WORK] * len(sheet.rows)
    for at, cells in sheet.rows:
        if cells[place] in ("", "?"):
            raise InputError(f"{sheet.path}, {at}: has no {sheet.header[place]}; fill it in")
    # One work under two spellings could land on both sides of the hold-out.
    labels = [tables.without_formula_guard(cells[place]) for _, cells in sheet.rows]
    usual = {_spelling_key(label): label for label, _ in reversed(Counter(labels).most_common())}
    if odd := sorted(set(labels) - set(usual.values())):
        merged = ", ".join(f"{label!r} as {usual[_spelling_key(label)]!r}" for label in odd)
        notes.append(f"{sheet.path}: read {one_line(merged)}")
    return [usual[_spelling_key(label)] for label in labels]


def _spelling_key(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())


def _feature_values(sheet: _Sheet, features: Sequence[int]) -> np.ndarray:
    point = _decimal_mark(sheet, features)
    values = np.empty((len(sheet.rows), len(features)))
    for row, (at, cells) in enumerate(sheet.rows):
        for column, place in enumerate(features):
            cell = cells[place]
            values[row, column] = value = _parse_number(cell, point)
            if not abs(value) < _MAX_VALUE:
                fault = "has no value" if cell.lower() in _MISSING else f"holds {one_line(cell)!r}"
                raise InputError(
                    f"{sheet.path}, {at}: {sheet.header[place]!r} {fault}; "
                    f"give a number such as 0{point}25"
                )
    return values


def _decimal_mark(sheet: _Sheet, features: Sequence[int]) -> str:
    """Infers the table's decimal mark from the first unambiguous cell."""
    unclear = ""
    for at, cells in sheet.rows:
        for cell in (cells[place] for place in features):
            readings = [mark for mark in ".," if not math.isnan(_parse_number(cell, mark))]
            if len(readings) == 1:
                return readings[0]
            if readings and "," in cell:
                unclear = unclear or f"{at}: the comma in {cell!r} may mark decimals or thousands"
    if unclear:
        raise InputError(f"{sheet.path}, {unclear}; write numbers as in 1234.5")
    return "."


def _parse_number(cell: str, point: str) -> float:
    """Parses a cell with ``point`` as its decimal mark. Returns NaN if it is no number."""
    grouping = rf"[{',' if point == '.' else '.'}'’\s]"
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:{grouping}\d{{3}})+)"
    found = re.fullmatch(rf"([-+−]?{whole}(?:[{point}]\d*)?(?:[eE][-+]?\d+)?)\s*(%?)", cell)
    if not found or not _NUMBER.fullmatch(cell):
        return math.nan
    plain = re.sub(grouping, "", found[1]).replace(point, ".").replace("−", "-")
    return float(plain) / (100 if found[2] else 1)
