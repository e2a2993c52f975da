"""Small tables as Parquet."""

import io
from collections.abc import Iterable, Sequence
from typing import Any


def parquet_bytes(header: Sequence[str], columns: Iterable[Any]) -> bytes:
    """A Parquet file. Each of ``columns`` is a list or an array."""
    import pyarrow
    import pyarrow.parquet

    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(list(columns), names=list(header)), stream)
    return stream.getvalue()
