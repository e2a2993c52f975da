"""A finished table, with its distances and warnings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.tables.counting import Row, Totals
from samehand.stylometry.tables.deltas import Floats, deltas
from samehand.stylometry.tables.options import TableOptions
from samehand.stylometry.tables.zeta import Marker

MOST_ROWS_COMPARED = 2000
_FEWEST_SLICES, _UNLIKE_LENGTHS = 5, 1.5


@dataclass(frozen=True)
class Table:
    """All that ``samehand table`` found."""

    options: TableOptions
    columns: Sequence[str]
    rows: Sequence[Row]
    markers: Sequence[Marker]
    slices: Mapping[int, Totals]
    """Of each of Zeta's groups. Only their sizes are read."""
    notes: Sequence[str]

    @cached_property
    def frequencies(self) -> Floats:
        """Shaped (row, column)."""
        return np.array([row.frequencies for row in self.rows])

    @cached_property
    def distances(self) -> dict[str, Floats]:
        """Each Delta by its name; none if the rows are too few or too many."""
        return deltas(self.frequencies) if 2 <= len(self.rows) <= MOST_ROWS_COMPARED else {}

    def summary(self, rejected: int) -> dict[str, Any]:
        """What ``summary.json`` holds."""
        return {
            "texts": len({row.text for row in self.rows}),
            "rows": len(self.rows),
            "columns": len(self.columns),
            "rejected": rejected,
            "options": asdict(self.options),
            "distances": list(self.distances),
            "zeta_slices": [self.slices[group].rows for group in sorted(self.slices)],
            "warnings": [*self.notes, *map(str, self._warnings())],
        }

    def _warnings(self) -> Iterator[Caution]:
        if len(self.columns) < self.options.top:
            found = f"only {len(self.columns):,} of the {self.options.top:,} asked for were found"
            yield Caution("few features", found)
        if not self.distances:
            limits = f"they are given for 2 to {MOST_ROWS_COMPARED:,} rows"
            yield Caution("no distances", f"{limits}, and there are {len(self.rows):,}")
        elif len(self.rows) == 2:
            yield Caution("two rows", "their standard scores are opposite, so Delta says nothing")
        if not self.slices:
            return
        if (fewest := min(group.rows for group in self.slices.values())) < _FEWEST_SLICES:
            yield Caution("few slices", f"a group has {fewest}; lower --zeta-slice")
        short, long = sorted(group.words / group.rows for group in self.slices.values())
        if long > _UNLIKE_LENGTHS * short:
            lengths = f"the groups' slices have {short:,.0f} and {long:,.0f} words on average"
            yield Caution("unlike slices", f"{lengths}, and longer ones hold more of every word")
