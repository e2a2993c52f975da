"""The records that every kind of table is read into."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from samehand.formats.parsing.keyed import json_id

Cells = dict[str, list[Any]]
"""A row's values by column, without the empty ones. Only a numbered column has more than one."""


@dataclass(frozen=True, slots=True)
class RowFile:
    """A table, with all that a worker needs to read one row of it."""

    path: str
    kind: Literal["jsonl", "csv", "parquet"]
    headings: tuple[tuple[str, tuple[str, ...]], ...]
    """The wanted columns, each with the headings that it may have."""
    columns: frozenset[str]
    """Those of them that the file has."""
    header: tuple[str, ...] = ()
    header_line: int = 0
    separator: str = ""
    encoding: str = "utf-8"
    guessed: bool = False
    warnings: tuple[str, ...] = ()
    is_recoded: bool = False
    """Whether its bytes cannot be split at line feeds, so that it is turned into UTF-8 first."""
    sheet: str = ""
    """In a workbook, the sheet that is read as CSV."""

    def where(self, number: int) -> str:
        """The file and a row of it, for messages."""
        return f"{self.path}, {'row' if self.kind == 'parquet' or self.sheet else 'line'} {number}"


class Place(NamedTuple):
    """Where a row is. In Parquet, ``offset`` counts rows and ``size`` is an average."""

    number: int
    offset: int
    size: int


class Span(NamedTuple):
    """The rows of a table that begin in a range of bytes."""

    file: RowFile
    start: int = 0
    end: int | None = None


class Row(NamedTuple):
    """A row's cells, or the fault that keeps them from being read. A blank row has neither."""

    place: Place
    cells: Cells
    fault: str = ""

    @property
    def is_blank(self) -> bool:
        """Whether there is nothing to read, and nothing to report."""
        return not self.cells and not self.fault

    def get(self, column: str) -> Any:
        """The column's value; None if the cell is empty."""
        return self.cells[column][0] if column in self.cells else None

    def label(self, column: str) -> str:
        """A cell that is compared with others, such as an id or an author; empty if unusable."""
        value = self.get(column)
        if isinstance(value, float) and value.is_integer():
            value = int(value)  # pandas does this to a column of whole numbers with a gap in it.
        if value is None or isinstance(value, list | dict | bytes):
            return ""
        return json_id(str(value))


def cells_of(values: Sequence[Any], places: dict[str, list[int]]) -> Cells:
    """Sorts a row's values into columns. ``places`` gives each column's positions in the row."""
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
