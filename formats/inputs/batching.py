"""Groups the items to read into batches, one for each worker call."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

from samehand.formats.parsing import rows
from samehand.formats.parsing.rows import Place, RowFile
from samehand.formats.storage.files import Storage

BATCHES_WANTED = 64
"""Enough to keep many workers busy."""


class Readable(Protocol):
    """A problem or a text that is still to be read, perhaps from rows of a table."""

    @property
    def size(self) -> int:
        """Roughly how many bytes it has."""

    @property
    def table(self) -> RowFile | None:
        """The table that holds it, if one does."""

    @property
    def places(self) -> tuple[Place, ...]:
        """Its rows in that table."""


Item = TypeVar("Item", bound=Readable)


def in_batches(
    storage: Storage, items: Iterable[Item], most_items: float, most_bytes: int
) -> Iterator[list[Item]]:
    """Groups consecutive items. For a table with costly seeks, its own batch keys are followed."""
    keys: dict[RowFile, Callable[[Place], int] | None] = {}
    batch: list[Item] = []
    size, last_run = 0, None
    for item in items:
        run = None
        if item.table:
            if item.table not in keys:
                keys[item.table] = rows.batch_keys(storage, item.table)
            if key := keys[item.table]:
                run = (item.table.path, key(item.places[0]))
        is_full = run is None and (len(batch) >= most_items or size >= most_bytes)
        if batch and (is_full or run != last_run):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += item.size
        last_run = run
    if batch:
        yield batch
