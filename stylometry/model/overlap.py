"""Sums over the features that two texts share: dot products, and the dispersion.

For a feature that occurs a and b times in texts of n and m tokens, Pearson's chi-square for equal
rates is

    z2 = (a m - b n)^2 / ((a + b) n m)

The dispersion is the weighted mean of z2 / (z2 + 1) over the features with a + b >= 2, so no one
feature can dominate. It is conditional on a + b, so a genre, a language or some noise that both
texts share does not change it.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from samehand.stylometry.core.arrays import Floats, Positions, concatenated_ranges
from samehand.stylometry.model.counts import TOKENS, Counts
from samehand.stylometry.model.views import FEATURES, HASH_BITS, VIEWS

_Matches = tuple[Positions, Positions, Positions]

# The count of a feature that only one side has is clipped to this.
_MAX_COUNT = 24
_COUNTS = np.arange(2, _MAX_COUNT + 1, dtype=np.float32)


class WeightedCounts:
    """Rows of counts under several weightings of the features, of which the first is all ones.

    ``edges`` are the counts' `view_edges`, and ``weights`` has an array for each further weighting.
    """

    def __init__(self, counts: Counts, edges: NDArray[np.int32], weights: list[Floats]) -> None:
        self.matrix, self.edges = counts.matrix, edges
        self.tokens = np.maximum(counts.tallies[:, TOKENS], 1)
        self.weights = [np.ones(self.matrix.nnz, np.float32), *weights]

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def spectrum(self) -> NDArray[np.float32]:
        """The frequency spectrum: the summed squared weights of the features with count 2, 3, ...

        Shaped (row, view, weighting, count).
        """
        repeated = np.flatnonzero(self.matrix.data > 1)
        sizes = np.diff(repeated.searchsorted(self.edges))
        cells = np.repeat(np.arange(len(sizes)), sizes)
        times = np.minimum(self.matrix.data[repeated], _MAX_COUNT).astype(np.intp)
        keys, shape = cells * len(_COUNTS) + times - 2, (len(self), len(VIEWS), len(_COUNTS))
        sums = (np.bincount(keys, each[repeated] ** 2, np.prod(shape)) for each in self.weights)
        return np.stack([each.reshape(shape) for each in sums], axis=2, dtype=np.float32)

    @cached_property
    def inverted(self) -> tuple[NDArray[np.int32], Positions, Positions]:
        """An inverted index: all entries' features in sorted order, with their entries and rows."""
        order = np.argsort(self.matrix.indices, kind="stable")
        rows = np.repeat(np.arange(len(self)), np.diff(self.matrix.indptr))
        return self.matrix.indices[order], order, rows[order]


class FeatureOverlap(NamedTuple):
    """Sums over each pair's features, shaped (pair, view, weighting) unless noted."""

    shared: Floats
    """The number of features that both sides have, shaped (pair, view)."""
    products: Floats
    """The dot product of the weighted root counts."""
    repeated: Floats
    """The squared weights of the features that the pair has twice or more."""
    dispersion: Floats
    """The same, each times z2 / (z2 + 1)."""


class Pairs:
    """Listed pairs of a left row, in ``first``, and a right row, in ``second``."""

    def __init__(self, first: Positions, second: Positions) -> None:
        self.first, self.second = first, second

    def __len__(self) -> int:
        return len(self.first)

    def sides(self, left: Floats, right: Floats) -> Floats:
        """Each pair's rows of two arrays, shaped (pair, side, ...)."""
        return np.stack([left[self.first], right[self.second]], axis=1)

    def dense(self, left: Floats, right: Floats) -> Floats:
        """Each pair's dot products, of arrays shaped (row, part, column)."""
        return np.einsum("pvd,pvd->pv", left[self.first], right[self.second])

    def matches(self, left: WeightedCounts, right: WeightedCounts) -> _Matches:
        """For each feature that a pair shares: the pair, the left entry and the right entry."""
        left_entries, left_keys = _entries(left, self.first)
        right_entries, right_keys = _entries(right, self.second)
        places = right_keys.searchsorted(left_keys)
        shared = np.flatnonzero(np.append(right_keys, -1).take(places) == left_keys)
        return left_keys[shared] // FEATURES, left_entries[shared], right_entries[places[shared]]

    def overlap(self, left: WeightedCounts, right: WeightedCounts) -> FeatureOverlap:
        """Sums over each pair's features. The result is symmetric in the two sides."""
        pairs, left_entries, right_entries = self.matches(left, right)
        a, b = left.matrix.data.take(left_entries), right.matrix.data.take(right_entries)
        tokens = left.tokens[self.first], right.tokens[self.second]
        n, m = (each.take(pairs) for each in tokens)
        # The spectra below treat every feature as one-sided, so shared ones need a correction.
        alone = (a > 1) * _one_sided_dispersion(a, m / n)
        alone = alone + (b > 1) * _one_sided_dispersion(b, n / m)
        dispersion = _squash((a * m - b * n) ** 2 / ((a + b) * (n * m))) - alone
        repeats = 1 - (np.float32(1) * (a > 1) + (b > 1))
        terms = np.stack([np.sqrt(a * b), repeats, dispersion])

        cells = pairs * len(VIEWS) + (left.matrix.indices.take(left_entries) >> HASH_BITS)
        size, columns = len(self) * len(VIEWS), np.arange(len(cells) + 1, dtype=np.int32)
        cells, terms = cells.astype(np.int32), np.ascontiguousarray(terms.T)
        sums = [
            csc_array((each.take(left_entries) ** 2, cells, columns), (size, len(cells))) @ terms
            for each in left.weights
        ]
        products, repeated, spread = np.stack(sums, 1).T.reshape(3, len(sums), len(self), -1)
        repeated, spread = repeated.transpose(1, 2, 0), spread.transpose(1, 2, 0)

        spectra = left.spectrum[self.first], right.spectrum[self.second]
        ratios = tokens[1] / tokens[0], tokens[0] / tokens[1]
        one, other = (
            np.einsum("pvwt,pt->pvw", spectrum, _one_sided_dispersion(_COUNTS, ratio[:, None]))
            for spectrum, ratio in zip(spectra, ratios, strict=True)
        )
        totals = left.spectrum.sum(axis=3)[self.first] + right.spectrum.sum(axis=3)[self.second]
        shared = np.bincount(cells, minlength=size).reshape(len(self), -1)
        found = shared, products.transpose(1, 2, 0), repeated + totals, spread + (one + other)
        return FeatureOverlap(*(each.astype(np.float64) for each in found))


class AllPairs(Pairs):
    """A range of left rows against every right row, matched through an inverted index."""

    def __init__(self, rows: range, columns: int) -> None:
        first, second = np.divmod(np.arange(len(rows) * columns), columns)
        super().__init__(first + rows.start, second)
        self.rows = slice(rows.start, rows.stop)

    def dense(self, left: Floats, right: Floats) -> Floats:
        products = left[self.rows].transpose(1, 0, 2) @ right.transpose(1, 2, 0)
        return products.reshape(len(products), -1).T

    def matches(self, left: WeightedCounts, right: WeightedCounts) -> _Matches:
        edges = left.matrix.indptr[self.rows.start : self.rows.stop + 1]
        features = left.matrix.indices[edges[0] : edges[-1]]
        listed, entries, rows = right.inverted
        starts = listed.searchsorted(features)
        sizes = listed.searchsorted(features, "right") - starts
        places = concatenated_ranges(starts, sizes)
        firsts = np.repeat(np.arange(len(edges) - 1) * len(right), np.diff(edges))
        left_entries = np.repeat(np.arange(edges[0], edges[-1]), sizes)
        return np.repeat(firsts, sizes) + rows.take(places), left_entries, entries.take(places)


def _squash(z2: Floats) -> Floats:
    return z2 / (z2 + 1)


def _one_sided_dispersion(times: Floats, ratio: Floats) -> Floats:
    """The dispersion of a feature that the other side lacks, if that is ``ratio`` times as long."""
    return _squash(np.minimum(times, _MAX_COUNT) * ratio)


def _entries(counts: WeightedCounts, rows: Positions) -> tuple[Positions, NDArray[np.int64]]:
    """The concatenated entries of these rows, and keys that sort them by pair and feature."""
    edges = counts.matrix.indptr
    sizes = np.diff(edges)[rows]
    entries = concatenated_ranges(edges[rows], sizes)
    keys = np.repeat(np.arange(len(rows)) * FEATURES, sizes)
    return entries, keys + counts.matrix.indices.take(entries)
