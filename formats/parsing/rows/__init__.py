"""Tables that hold texts, as JSON Lines, CSV or Parquet.

A table is read in three steps, so that workers can share it: `describe` reads its header,
`scan` finds where its rows are, and `fetch` reads one of them.
"""

import bisect
import contextlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import islice, zip_longest

from samehand.formats.parsing import tables
from samehand.formats.parsing.decoding import Decoded
from samehand.formats.parsing.rows import delimited, json_lines, parquet
from samehand.formats.parsing.rows.records import Place, Row, RowFile, Span
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage, outermost, split_member
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import suffix

__all__ = ["Place", "Row", "RowFile", "Span"]

PARQUET_SUFFIXES = (".parquet", ".pq")
SUFFIXES = (*json_lines.SUFFIXES, *PARQUET_SUFFIXES, *tables.TABLE_SUFFIXES)
SPAN_BYTES = 64 * limits.MEGABYTE

_READERS = {"jsonl": json_lines, "csv": delimited, "parquet": parquet}
_PARQUET_SIGNATURE = b"PAR1"
_SAMPLE_ROWS = 20
_MAX_PASSES = 8
"""The most batches for a row group or a stream, since each batch decompresses all of it."""


def describe(
    storage: Storage, path: str, headings: tables.Headings, is_enough: tables.IsEnough
) -> RowFile | None:
    """Reads a table's format and header. None if its columns among ``headings`` are not enough."""
    with _as_input_error(path):
        with storage.open(path) as stream:
            signature = stream.read(len(_PARQUET_SIGNATURE))
        file = RowFile(path, "jsonl", tuple(headings.items()))
        if signature == _PARQUET_SIGNATURE or suffix(path) in PARQUET_SUFFIXES:
            file = replace(file, kind="parquet")
        elif suffix(path) in tables.TABLE_SUFFIXES:
            file = replace(file, kind="csv")
        described: RowFile | None = _READERS[file.kind].describe(storage, file, is_enough)
        return described


def spans(file: RowFile, size: int) -> list[Span]:
    """Splits a table for parallel scans. Only JSON Lines can be split at any line feed."""
    if file.kind != "jsonl" or size <= SPAN_BYTES or _is_streamed(file):
        return [Span(file)]
    starts = range(0, size, SPAN_BYTES)
    return [Span(file, start, end) for start, end in zip_longest(starts, starts[1:])]


def scan(storage: Storage, span: Span, columns: Collection[str]) -> Iterator[Row]:
    """Yields the span's rows, blank ones too, with at least the cells of ``columns``."""
    path = span.file.path
    with _as_input_error(path):
        stored = storage.size(outermost(path))
        for count, row in enumerate(_READERS[span.file.kind].scan(storage, span, columns), 1):
            limits.check_rows(path, count, stored)
            yield row


def sample(storage: Storage, file: RowFile, columns: Collection[str]) -> list[Row]:
    """Returns the first rows that are not blank, for telling what a column holds."""
    found = (row for row in scan(storage, Span(file), columns) if not row.is_blank)
    return list(islice(found, _SAMPLE_ROWS))


def fetch(storage: ArchiveStorage, file: RowFile, place: Place) -> tuple[Row, Decoded]:
    """Reads a row with all its cells, and its encoding. Raises ``InputError`` if it is damaged."""
    with _as_input_error(file.path):
        cells, decoded = _READERS[file.kind].fetch(storage, file, place)
    return Row(place, cells), decoded


def batch_keys(storage: Storage, file: RowFile) -> Callable[[Place], int] | None:
    """Returns a function from a row's place to its batch, which keeps nearby rows together.

    That matters where reaching a row means decompressing others. For other tables it returns None.
    """
    with _as_input_error(file.path):
        if file.kind == "parquet":
            starts = parquet.group_starts(storage, file)
        elif _is_streamed(file):
            starts = [0, max(1, storage.size(file.path))]
        else:
            return None

    def key(place: Place) -> int:
        part = min(bisect.bisect_right(starts, place.offset), len(starts) - 1) - 1
        length = max(1, starts[part + 1] - starts[part])
        return part * _MAX_PASSES + (place.offset - starts[part]) * _MAX_PASSES // length

    return key


def _is_streamed(file: RowFile) -> bool:
    return file.is_recoded or split_member(file.path) is not None


@contextlib.contextmanager
def _as_input_error(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise limits.unreadable_error(path, error) from error
