"""The records that all kinds of table share, and reading lines by their byte offset."""

import functools
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, Literal, NamedTuple

from samehand.formats.parsing import tables
from samehand.formats.parsing.decoding import Decoded, NotTextError, decode_text, is_utf16_or_32
from samehand.formats.parsing.keyed import json_id
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage, open_seekable
from samehand.formats.storage.files import Storage
from samehand.stylometry.text.lines import unix_lines

HeadingItems = tuple[tuple[str, tuple[str, ...]], ...]
"""The items of a `tables.Headings`, which can be hashed."""
Cells = dict[str, list[Any]]
"""A row's values by column, without the empty ones. Only a numbered column has more than one."""


@dataclass(frozen=True, slots=True)
class RowFile:
    """A table, with all that a worker needs to read one row of it."""

    path: str
    kind: Literal["jsonl", "csv", "parquet"]
    headings: HeadingItems
    """The wanted columns, each with the headings that it may have."""
    columns: frozenset[str] = frozenset()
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
    """A row's cells, or the error message for it in ``fault``. A blank row has neither."""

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


@functools.lru_cache(maxsize=64)
def cached_places(header: tuple[str, ...], headings: HeadingItems) -> dict[str, list[int]]:
    """`tables.column_places`, cached, since it is needed for every row."""
    return tables.column_places(list(header), dict(headings))


# --- Lines by byte offset, for JSON Lines and CSV

_HEAD_BYTES = limits.MEGABYTE
_CARRIAGE_RETURN_ENDS_LINES = re.compile(rb"[^\r\n]*+\r++[^\n]")


def read_head(storage: Storage, path: str) -> tuple[Decoded, bool]:
    """Decodes the start of a file. Also returns the value for `RowFile.is_recoded`."""
    with storage.open(path) as stream:
        head = stream.read(_HEAD_BYTES)
    if head.startswith(tables.WORKBOOK_SIGNATURES):
        raise NotTextError(f"{path}: is a document or an archive; give a table, as .xlsx or CSV")
    decoded = decode_text(head, path)
    must_recode = is_utf16_or_32(head[:8]) or _CARRIAGE_RETURN_ENDS_LINES.match(head) is not None
    if not must_recode and "\n".encode(decoded.encoding or "utf-8") != b"\n":
        # Damage further down has passed for UTF-16, which the file's first bytes are not.
        raise NotTextError(f"{path}: is not text; save it as plain text in UTF-8")
    return decoded._replace(text=unix_lines(decoded.text)), must_recode


def open_lines(storage: Storage, file: RowFile) -> BinaryIO:
    """Opens the table as a stream whose lines end in a one-byte line feed."""
    if not file.is_recoded:
        return storage.open(file.path)
    data = limits.read_limited(storage, file.path, limits.TABLE_BYTES)
    if file.sheet:
        return io.BytesIO(tables.sheets(data, file.path)[file.sheet].encode("utf-8"))
    return io.BytesIO(unix_lines(decode_text(data, file.path).text).encode("utf-8"))


def line_text(file: RowFile, data: bytes) -> str:
    """Decodes bytes from `open_lines`, in the encoding of the start of the file."""
    return data.decode("utf-8" if file.is_recoded else file.encoding, "replace").lstrip("\ufeff")


def sized_lines(stream: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Yields each line, cut off at the size limit for a document, with its full length."""
    while line := stream.readline(limits.DOCUMENT_BYTES):
        piece, length = line, len(line)
        while piece and not piece.endswith(b"\n"):
            piece = stream.readline(limits.MEGABYTE)
            length += len(piece)
        yield line, length


def row_bytes(storage: ArchiveStorage, file: RowFile, place: Place) -> bytes:
    """Reads one row's bytes. The file stays open for the next."""
    limits.check_size(file.where(place.number), place.size, limits.DOCUMENT_BYTES)

    def opener() -> BinaryIO:
        return open_lines(storage, file) if file.is_recoded else open_seekable(storage, file.path)

    stream = storage.kept_open(file, opener)
    stream.seek(place.offset)
    return stream.read(place.size)
