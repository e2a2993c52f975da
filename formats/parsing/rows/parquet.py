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
from samehand.formats.parsing.rows.records import Cells, Place, Row, RowFile, Span
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage, open_seekable
from samehand.formats.storage.files import Storage, is_storage_fault
from samehand.stylometry.core.errors import InputError

_MAX_BATCH_ROWS = 1024
_SMALL_FILE_BYTES = 4 * limits.MEGABYTE
"""Up to this size, what a file unpacks to is measured before a job starts."""


def describe(storage: Storage, file: RowFile, is_enough: tables.IsEnough) -> RowFile | None:
    """Adds the columns to ``file``; None if those are not enough."""
    with contextlib.closing(_ParquetReader(storage, file)) as reader:
        places = tables.column_places(reader.header, dict(file.headings))
        if not is_enough(places):
            return None
        tables.refuse_repeated_headings(reader.header, places, file.path)
        limits.check_rows(file.path, reader.group_starts[-1], reader.size)
        if reader.size <= _SMALL_FILE_BYTES:
            reader.check_lists(places)
            for group in reader.groups:
                for _ in reader.batches(group, places):
                    pass
        return replace(file, columns=frozenset(places), header=tuple(reader.header))


def scan(storage: Storage, span: Span, columns: Collection[str]) -> Iterator[Row]:
    """Yields every row, with the cells of ``columns`` only."""
    with contextlib.closing(_ParquetReader(storage, span.file)) as reader:
        for group in reader.groups:
            size = reader.row_size(group)
            for offset, cells in enumerate(reader.rows(group, columns), reader.group_starts[group]):
                # The dummy cell keeps a row from counting as blank if these columns are empty.
                yield Row(Place(offset + 1, offset, size), cells or {"": []})


def fetch(storage: ArchiveStorage, file: RowFile, place: Place) -> tuple[Cells, Decoded]:
    """Reads one row. The file stays open for the next."""
    reader = storage.kept_open(file, lambda: _ParquetReader(storage, file))
    return reader.row(place.offset), Decoded("", "utf-8")


def group_starts(storage: Storage, file: RowFile) -> list[int]:
    """The first row of each row group, and then the number of rows."""
    with contextlib.closing(_ParquetReader(storage, file)) as reader:
        return reader.group_starts


class _ParquetReader:
    """An open file. A row group can only be read from its start, so `row` spools it to disk."""

    def __init__(self, storage: Storage, file: RowFile) -> None:
        import pyarrow.parquet

        self._file = file
        self.size = storage.size(file.path)
        self._stream = open_seekable(storage, file.path)
        self._spool = tempfile.SpooledTemporaryFile(16 * limits.MEGABYTE)  # noqa: SIM115
        self._spool_offsets: dict[int, list[int] | InputError] = {}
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
        self._spool.close()

    def check_lists(self, places: dict[str, list[int]]) -> None:
        """Refuses overlong lists in cells, which take almost no space when compressed."""
        names = self._column_names(places)
        with self._as_input_error():
            schema, metadata = self._parquet.schema, self._parquet.metadata
            for at in range(len(schema)):
                column = schema.column(at)
                if column.max_repetition_level and column.path.partition(".")[0] in names:
                    # First, since Arrow aborts the process if a column's metadata is damaged.
                    self._parquet.reader.scan_contents([at])
                    items = sum(metadata.row_group(n).column(at).num_values for n in self.groups)
                    limits.check_rows(self._file.path, items, self.size)

    def row_size(self, group: int) -> int:
        metadata = self._parquet.metadata.row_group(group)
        return int(max(1, metadata.total_byte_size // max(1, metadata.num_rows)))

    def batches(self, group: int, places: dict[str, list[int]]) -> Iterator[Any]:
        """Arrow batches, small enough that one text repeated in every row cannot fill memory."""
        names = self._column_names(places)
        with self._as_input_error():
            group_bytes = max(1, self._parquet.metadata.row_group(group).total_byte_size)
            limits.check_unpacked(self._file.path, group_bytes, self.size)
            rows = min(max(limits.TABLE_BYTES // group_bytes, 1), _MAX_BATCH_ROWS)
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
                yield tables.cells_by_column([record.get(name) for name in self.header], wanted)

    def row(self, offset: int) -> Cells:
        group = bisect.bisect_right(self.group_starts, offset) - 1
        if group not in self._spool_offsets:
            try:
                self._spool_offsets[group] = self._spool_group(group)
            except InputError as error:  # Kept, so that each of its rows does not try again.
                self._spool_offsets[group] = error
        starts, within = self._spool_offsets[group], offset - self.group_starts[group]
        if isinstance(starts, InputError):
            raise InputError(str(starts))
        if within >= len(starts):
            raise InputError(f"{self._file.where(offset + 1)}: is missing; copy the file again")
        self._spool.seek(starts[within])
        cells: Cells = pickle.load(self._spool)
        return cells

    def _column_names(self, places: dict[str, list[int]]) -> list[str]:
        return sorted({self.header[at] for positions in places.values() for at in positions})

    def _spool_group(self, group: int) -> list[int]:
        starts = []
        self._spool.seek(0, 2)
        for cells in self.rows(group, self._file.columns):
            starts.append(self._spool.tell())
            pickle.dump(cells, self._spool)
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
                raise limits.storage_error(self._file.path, error) from error
            raise InputError(
                f"{self._file.path}: is not a whole Parquet file ({limits.one_line(error, 80)}); "
                "copy or write it again"
            ) from error


def _without_dictionaries(batch: Any) -> Any:
    """Decodes categorical columns, so that the batch's size is that of its texts."""
    import pyarrow

    columns = [
        column.dictionary_decode() if pyarrow.types.is_dictionary(column.type) else column
        for column in batch.columns
    ]
    return pyarrow.RecordBatch.from_arrays(columns, batch.schema.names)
