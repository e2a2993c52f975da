"""Groups the items to read into batches, one for each worker call."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

from samehand.formats.parsing import rows
from samehand.formats.parsing.rows import Place, RowFile
from samehand.formats.storage.files import Storage

TARGET_BATCHES = 64
"""Enough to keep many workers busy."""


class _Unread(Protocol):
    """A problem or text not yet read: its rough size in bytes, and its table and rows, if any."""

    @property
    def size(self) -> int: ...
    @property
    def table(self) -> RowFile | None: ...
    @property
    def places(self) -> tuple[Place, ...]: ...


_Item = TypeVar("_Item", bound=_Unread)


def in_batches(
    storage: Storage, items: Iterable[_Item], max_items: float, max_bytes: int
) -> Iterator[list[_Item]]:
    """Groups consecutive items, up to ``max_items`` or ``max_bytes``.

    Rows of a table in which seeking is costly are grouped by the table's own batch keys instead.
    """
    keys: dict[RowFile, Callable[[Place], int] | None] = {}
    batch: list[_Item] = []
    size, last_group = 0, None
    for item in items:
        group = None
        if item.table:
            if item.table not in keys:
                keys[item.table] = rows.batch_keys(storage, item.table)
            if key := keys[item.table]:
                group = (item.table.path, key(item.places[0]))
        is_full = group is None and (len(batch) >= max_items or size >= max_bytes)
        if batch and (is_full or group != last_group):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += item.size
        last_group = group
    if batch:
        yield batch


def size_or_zero(storage: Storage, path: str) -> int:
    """Returns a file's size, or 0 on failure; reading the file will report the error."""
    with contextlib.suppress(OSError, ValueError):
        return storage.size(path)
    return 0
