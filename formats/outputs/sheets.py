"""Small tables as CSV that a spreadsheet will not run, and as Parquet."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from samehand.formats.outputs.results import encoded
from samehand.formats.parsing.tables import inert_cell


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A CSV file in UTF-8."""
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(map(inert_cell, header))
    for row in rows:
        writer.writerow([inert_cell(cell) if isinstance(cell, str) else cell for cell in row])
    return encoded([stream.getvalue()])


def parquet_bytes(header: Sequence[str], columns: Iterable[Any]) -> bytes:
    """A Parquet file. Each of ``columns`` is a list or an array."""
    import pyarrow
    import pyarrow.parquet

    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(list(columns), names=list(header)), stream)
    return stream.getvalue()
