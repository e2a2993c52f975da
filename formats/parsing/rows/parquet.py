"""Parquet as a table. Only the columns that are asked for are unpacked."""

import bisect
import contextlib
import pickle
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import accumulate
from typing import Any

from samehand.formats.parsing import tables
from samehand.formats.parsing.decoding import Decoded
from samehand.formats.parsing.rows.records import Cells, Place, Row, RowFile, Span, cells_of
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage, open_seekable
from samehand.formats.storage.files import Storage, is_storage_fault
from samehand.stylometry.core.errors import InputError

_MOST_BATCH_ROWS = 1024
_SMALL_FILE_BYTES = 4 * limits.MEGABYTE
"""Up to this size, what a file unpacks to is measured before a job starts."""


def describe(storage: Storage, file: RowFile, is_enough: tables.IsEnough) -> RowFile | None:
    """``file`` with its columns; None if those are not enough."""
    with contextlib.closing(_Opened(storage, file)) as opened:
        places = tables.column_places(opened.header, dict(file.headings))
        if not is_enough(places):
            return None
        tables.refuse_repeated_headings(opened.header, places, file.path)
        limits.check_rows(file.path, opened.group_starts[-1], opened.size)
        if opened.size <= _SMALL_FILE_BYTES:
            opened.check_lists(places)
            for group in opened.groups:
                for _ in opened.batches(group, places):
                    pass
        return replace(file, columns=frozenset(places), header=tuple(opened.header))


def scan(storage: Storage, span: Span, columns: Collection[str]) -> Iterator[Row]:
    """Every row, with the cells of ``columns`` only."""
    with contextlib.closing(_Opened(storage, span.file)) as opened:
        for group in opened.groups:
            size = opened.row_size(group)
            for offset, cells in enumerate(opened.rows(group, columns), opened.group_starts[group]):
                # A row is not blank for want of the columns that were asked for.
                yield Row(Place(offset + 1, offset, size), cells or {"": []})


def fetch(storage: ArchiveStorage, file: RowFile, place: Place) -> tuple[Cells, Decoded]:
    """One row. The file stays open for the next."""
    opened = storage.kept_open(file, lambda: _Opened(storage, file))
    return opened.row(place.offset), Decoded("", "utf-8")


def group_starts(storage: Storage, file: RowFile) -> list[int]:
    """The first row of each row group, and then the number of rows."""
    with contextlib.closing(_Opened(storage, file)) as opened:
        return opened.group_starts


class _Opened:
    """An open file. A row group can only be read from its start, so `row` copies it aside."""

    def __init__(self, storage: Storage, file: RowFile) -> None:
        import pyarrow.parquet

        self._file = file
        self.size = storage.size(file.path)
        self._stream = open_seekable(storage, file.path)
        self._copy = tempfile.SpooledTemporaryFile(16 * limits.MEGABYTE)  # noqa: SIM115
        self._copied: dict[int, list[int] | InputError] = {}
        self._unpacked = 0
        try:
            with self._as_input_error():
                self._parquet = pyarrow.parquet.ParquetFile(
                    self._stream, buffer_size=limits.MEGABYTE, pre_buffer=False
                )
                self.header: list[str] = self._parquet.schema_arrow.names
                self.groups = range(self._parquet.num_row_groups)
                rows = [self._parquet.metadata.row_group(group).num_rows for group in self.groups]
        except InputError:
            self.close()
            raise
        self.group_starts = list(accumulate(rows, initial=0))

    def close(self) -> None:
        self._stream.close()
        self._copy.close()

    def check_lists(self, places: dict[str, list[int]]) -> None:
        """Refuses overlong lists in cells, which take almost no space when compressed."""
        names = {self.header[at] for positions in places.values() for at in positions}
        with self._as_input_error():
            schema, facts = self._parquet.schema, self._parquet.metadata
            for at in range(len(schema)):
                column = schema.column(at)
                if column.max_repetition_level and column.path.partition(".")[0] in names:
                    # First, since Arrow aborts the process if asked for damaged facts on a column.
                    self._parquet.reader.scan_contents([at])
                    items = sum(facts.row_group(n).column(at).num_values for n in self.groups)
                    limits.check_rows(self._file.path, items, self.size)

    def row_size(self, group: int) -> int:
        facts = self._parquet.metadata.row_group(group)
        return int(max(1, facts.total_byte_size // max(1, facts.num_rows)))

    def batches(self, group: int, places: dict[str, list[int]]) -> Iterator[Any]:
        """Arrow batches, small enough that one text repeated in every row cannot fill memory."""
        names = sorted({self.header[at] for positions in places.values() for at in positions})
        with self._as_input_error():
            packed = max(1, self._parquet.metadata.row_group(group).total_byte_size)
            limits.check_unpacked(self._file.path, packed, self.size)
            rows = min(max(limits.TABLE_BYTES // packed, 1), _MOST_BATCH_ROWS)
            for batch in self._parquet.iter_batches(rows, [group], names, use_threads=False):
                batch = _without_dictionaries(batch)
                self._unpacked += batch.nbytes
                limits.check_unpacked(self._file.path, self._unpacked, self.size)
                yield batch

    def rows(self, group: int, columns: Collection[str]) -> Iterator[Cells]:
        places = tables.column_places(self.header, dict(self._file.headings))
        # With no column at all, Arrow would give no rows.
        wanted = {column: places[column] for column in places if column in columns} or places
        for batch in self.batches(group, wanted):
            with self._as_input_error():
                records = batch.to_pylist()
            for record in records:
                yield cells_of([record.get(name) for name in self.header], wanted)

    def row(self, offset: int) -> Cells:
        group = bisect.bisect_right(self.group_starts, offset) - 1
        if group not in self._copied:
            try:
                self._copied[group] = self._copy_aside(group)
            except InputError as error:  # Kept, so that each of its rows does not try again.
                self._copied[group] = error
        starts, within = self._copied[group], offset - self.group_starts[group]
        if isinstance(starts, InputError):
            raise InputError(str(starts))
        if within >= len(starts):
            raise InputError(f"{self._file.where(offset + 1)}: is missing; copy the file again")
        self._copy.seek(starts[within])
        cells: Cells = pickle.load(self._copy)
        return cells

    def _copy_aside(self, group: int) -> list[int]:
        starts = []
        self._copy.seek(0, 2)
        for cells in self.rows(group, self._file.columns):
            starts.append(self._copy.tell())
            pickle.dump(cells, self._copy)
        return starts

    @contextlib.contextmanager
    def _as_input_error(self) -> Iterator[None]:
        import pyarrow

        try:
            yield
        except InputError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, IndexError, OverflowError) as error:
            if isinstance(error, OSError) and is_storage_fault(error):
                raise limits.storage_failed(self._file.path, error) from error
            raise InputError(
                f"{self._file.path}: is not a whole Parquet file ({limits.one_line(error, 80)}); "
                "copy or write it again"
            ) from error


def _without_dictionaries(batch: Any) -> Any:
    """A categorical column as its values, so that its size is that of the texts it stands for."""
    import pyarrow

    columns = [
        column.dictionary_decode() if pyarrow.types.is_dictionary(column.type) else column
        for column in batch.columns
    ]
    return pyarrow.RecordBatch.from_arrays(columns, batch.schema.names)
