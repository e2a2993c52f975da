"""The analyses of a frequency table, as in the R package stylo: Delta, PCA, trees and Zeta."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.omissions import UNSPACED_RUN
from samehand.stylometry.tasks.dendrogram import Dendrogram
from samehand.stylometry.tasks.tables.counting import (
    DELTAS,
    MAX_ROWS_COMPARED,
    FrequencyRow,
    TableOptions,
    Totals,
)

_MAX_COMPONENTS = 5
_MIN_MARKER_SLICES = 2
_MIN_SLICES = 5
_UNLIKE_LENGTHS = 1.5  # The ratio between the two groups' slice lengths that gets a warning.


def _standard_scores(frequencies: Floats) -> Floats:
    """Standardises the columns by their sample standard deviation. A constant one scores 0."""
    varies = np.ptp(frequencies, axis=0) > 0
    spread = np.where(varies, frequencies.std(axis=0, ddof=1), np.inf)
    return (frequencies - frequencies.mean(axis=0)) / spread


def delta(frequencies: Floats, name: str) -> Floats:
    """Returns one of `DELTAS` as a square matrix, from two rows or more.

    With z the standard scores, and n columns in falling order of frequency (i = 1 … n)::

        Burrows's   sum |z - z'| / n
        Eder's      sum |z - z'| (n - i + 2) / n
        cosine      1 - z·z' / (|z| |z'|)
    """
    scores, columns = _standard_scores(frequencies), frequencies.shape[1]
    if name == "cosine":
        # A row that is the very mean has no direction, and so is unrelated to any other.
        return squareform(np.nan_to_num(pdist(scores, "cosine"), nan=1))
    weights = np.arange(columns + 1, 1, -1) if name == "eder" else 1
    return squareform(pdist(scores * weights, "cityblock") / columns)


def deltas(frequencies: Floats) -> dict[str, Floats]:
    return {name: delta(frequencies, name) for name in DELTAS}


class Components(NamedTuple):
    """The first few principal components."""

    scores: Floats
    """Shaped (row, component)."""
    loadings: Floats
    """Shaped (column, component): the correlation of each column with each component."""
    shares: list[float]
    """Each component's share of the variance."""


def principal_components(frequencies: Floats) -> Components | None:
    """Returns the PCA of the correlation matrix (stylo's "PCR"); None under two components.

    Each component's largest loading is positive.
    """
    count = min(_MAX_COMPONENTS, len(frequencies) - 1, frequencies.shape[1])
    if count < 2 or not np.ptp(frequencies, axis=0).any():
        return None
    from sklearn.decomposition import PCA  # Slow to import.

    pca = PCA(count, svd_solver="full")
    scores = pca.fit_transform(_standard_scores(frequencies))
    loadings = pca.components_.T * np.sqrt(pca.explained_variance_)
    return Components(scores, loadings, pca.explained_variance_ratio_.tolist())


def ward_tree(distances: Floats) -> Dendrogram:
    """The tree that R's ``hclust(method = "ward.D")`` gives for a square matrix, as in stylo."""
    # SciPy squares the distances before it joins them, and ward.D does not.
    rows = linkage(np.sqrt(squareform(distances, checks=False).clip(0)), "ward")
    return Dendrogram(rows[:, :2].astype(int).tolist(), (rows[:, 2] ** 2).tolist())


def consensus(trees: Sequence[Dendrogram], strength: float) -> Dendrogram:
    """Returns the consensus tree (Eder 2017) of the branches that most of the trees have.

    A branch needs over half of the trees, and a share of ``strength``. Any two such branches are in
    one tree together, so they nest. A merge's height is the most merges between it and a text.

    >>> ab, bc = Dendrogram([(0, 1), (2, 3)], [1, 2]), Dendrogram([(1, 2), (0, 3)], [1, 2])
    >>> consensus([ab, ab, bc], 0.5).merges, consensus([ab, bc], 0.5).merges
    ([[0, 1], [3, 2]], [[0, 1, 2]])
    """
    texts = trees[0].texts
    votes = Counter(tuple(sorted(under)) for tree in trees for under in tree.texts_under[texts:])
    shares = {branch: count / len(trees) for branch, count in votes.items()}
    kept = [branch for branch, share in shares.items() if share > 0.5 and share >= strength]
    kept.sort(key=lambda branch: (len(branch), branch))
    highest, merges, heights = list(range(texts)), [], [0] * texts
    for node, branch in enumerate(kept, texts):
        merges.append(list(dict.fromkeys(highest[text] for text in branch)))
        heights.append(1 + max(heights[child] for child in merges[-1]))
        for text in branch:
            highest[text] = node
    return Dendrogram(merges, heights[texts:], [shares[branch] for branch in kept])


class Marker(NamedTuple):
    """One feature. Its ``zeta`` runs from 2 (only the first group's) to 0 (only the second's)."""

    feature: str
    zeta: float
    first: float
    """The share of the first group's slices that have it."""
    second: float


def zeta(first: Totals, second: Totals) -> list[Marker]:
    """Returns Craig's Zeta of each feature in two slices or more, the first group's first."""
    markers = []
    for feature, slices in (first.rows_with + second.rows_with).items():
        if slices >= _MIN_MARKER_SLICES:
            here, there = (group.rows_with[feature] / group.rows for group in (first, second))
            markers.append(Marker(feature, round(here + 1 - there, 12), here, there))
    return sorted(markers, key=lambda marker: (-marker.zeta, marker.feature))


@dataclass(frozen=True)
class FrequencyTable:
    """All that ``samehand table`` found."""

    options: TableOptions
    features: Sequence[str]
    """All that the rows have frequencies of, the most frequent first."""
    rows: Sequence[FrequencyRow]
    markers: Sequence[Marker]
    slices: Mapping[int, Totals]
    """The totals of each of Zeta's groups. Only their sizes are read."""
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
        return deltas(self.frequencies) if 2 <= len(self.rows) <= MAX_ROWS_COMPARED else {}

    @cached_property
    def tree(self) -> Dendrogram | None:
        """Ward's tree of the chosen Delta, if there are three rows and not too many."""
        if len(self.rows) < 3 or not self.distances:
            return None
        return ward_tree(self.distances[self.options.distance])

    @property
    def consensus_counts(self) -> list[int]:
        """The options' feature counts, up to the number of features that the texts have."""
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
            limits = f"they, the trees and PCA are given for 2 to {MAX_ROWS_COMPARED:,} rows"
            yield Caution("no distances", f"{limits}, and there are {len(self.rows):,}")
        elif len(self.rows) == 2:
            yield Caution("two rows", "their standard scores are opposite, so Delta says nothing")
        if self.tree and not self.consensus:
            found = f"the texts have only {len(self.features):,} features"
            yield Caution("no consensus tree", f"{found}; lower --consensus")
        if not self.slices:
            return
        if (fewest := min(group.rows for group in self.slices.values())) < _MIN_SLICES:
            yield Caution("few slices", f"a group has {fewest}; lower --zeta-slice")
        short, long = sorted(group.words / group.rows for group in self.slices.values())
        if long > _UNLIKE_LENGTHS * short:
            lengths = f"the groups' slices have {short:,.0f} and {long:,.0f} words on average"
            yield Caution("unlike slices", f"{lengths}, and longer ones hold more of every word")
