"""A finished table, with its distances, trees, components and warnings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.dendrogram import Dendrogram
from samehand.stylometry.core.scripts import UNSPACED_RUN
from samehand.stylometry.tables.components import Components, principal_components
from samehand.stylometry.tables.counting import FrequencyRow, Totals
from samehand.stylometry.tables.deltas import Floats, delta, deltas
from samehand.stylometry.tables.options import MOST_ROWS_COMPARED, TableOptions
from samehand.stylometry.tables.trees import consensus, ward_tree
from samehand.stylometry.tables.zeta import Marker

_FEWEST_SLICES, _UNLIKE_LENGTHS = 5, 1.5


@dataclass(frozen=True)
class FrequencyTable:
    """All that ``samehand table`` found."""

    options: TableOptions
    features: Sequence[str]
    """All that the rows have frequencies of, the most frequent first."""
    rows: Sequence[FrequencyRow]
    markers: Sequence[Marker]
    slices: Mapping[int, Totals]
    """Of each of Zeta's groups. Only their sizes are read."""
    notes: Sequence[str]

    @property
    def columns(self) -> Sequence[str]:
        """The features that are written out."""
        return self.features[: self.options.top]

    @property
    def is_unspaced(self) -> bool:
        """Whether most columns are in a script without spaces, whose "words" are its letters."""
        return 2 * sum(bool(UNSPACED_RUN.match(name)) for name in self.columns) > len(self.columns)

    @cached_property
    def frequencies(self) -> Floats:
        """Shaped (row, column)."""
        return np.array([row.frequencies[: self.options.top] for row in self.rows])

    @cached_property
    def distances(self) -> dict[str, Floats]:
        """Each Delta by its name; none if the rows are too few or too many."""
        return deltas(self.frequencies) if 2 <= len(self.rows) <= MOST_ROWS_COMPARED else {}

    @cached_property
    def tree(self) -> Dendrogram | None:
        """Ward's tree of the chosen Delta, if there are three rows and not too many."""
        if len(self.rows) < 3 or not self.distances:
            return None
        return ward_tree(self.distances[self.options.distance])

    @property
    def consensus_counts(self) -> list[int]:
        """Those of the options, as far as the texts have so many features."""
        return [count for count in self.options.consensus_counts if count <= len(self.features)]

    @cached_property
    def consensus(self) -> Dendrogram | None:
        """The consensus of a tree for each of `consensus_counts`, if there are two."""
        if not self.tree or len(self.consensus_counts) < 2:
            return None
        frequencies, name = np.array([row.frequencies for row in self.rows]), self.options.distance
        trees = [ward_tree(delta(frequencies[:, :top], name)) for top in self.consensus_counts]
        return consensus(trees, self.options.consensus_strength)

    @cached_property
    def components(self) -> Components | None:
        """The principal components, for a table that has a `tree`."""
        return principal_components(self.frequencies) if self.tree else None

    def strongest_markers(self, most: int) -> tuple[list[Marker], list[Marker]]:
        """Zeta's markers of the first group and of the second, each with the strongest first."""
        first = [marker for marker in self.markers[:most] if marker.zeta > 1]
        return first, [marker for marker in self.markers[::-1][:most] if marker.zeta < 1]

    def summary(self, rejected: int) -> dict[str, Any]:
        """What ``summary.json`` holds."""
        return {
            "texts": len({row.text for row in self.rows}),
            "rows": len(self.rows),
            "columns": len(self.columns),
            "rejected": rejected,
            "options": asdict(self.options),
            "distances": list(self.distances),
            "consensus_counts": self.consensus_counts if self.consensus else [],
            "pca_variance": self.components.shares if self.components else [],
            "zeta_slices": [self.slices[group].rows for group in sorted(self.slices)],
            "warnings": [*self.notes, *map(str, self._warnings())],
        }

    def _warnings(self) -> Iterator[Caution]:
        if len(self.columns) < self.options.top:
            found = f"only {len(self.columns):,} of the {self.options.top:,} asked for were found"
            yield Caution("few features", found)
        if not self.distances:
            limits = f"they, the trees and PCA are given for 2 to {MOST_ROWS_COMPARED:,} rows"
            yield Caution("no distances", f"{limits}, and there are {len(self.rows):,}")
        elif len(self.rows) == 2:
            yield Caution("two rows", "their standard scores are opposite, so Delta says nothing")
        if self.tree and not self.consensus:
            found = f"the texts have only {len(self.features):,} features"
            yield Caution("no consensus tree", f"{found}; lower --consensus")
        if not self.slices:
            return
        if (fewest := min(group.rows for group in self.slices.values())) < _FEWEST_SLICES:
            yield Caution("few slices", f"a group has {fewest}; lower --zeta-slice")
        short, long = sorted(group.words / group.rows for group in self.slices.values())
        if long > _UNLIKE_LENGTHS * short:
            lengths = f"the groups' slices have {short:,.0f} and {long:,.0f} words on average"
            yield Caution("unlike slices", f"{lengths}, and longer ones hold more of every word")
