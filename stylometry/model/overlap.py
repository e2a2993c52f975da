"""Finds the features that the two sides of each pair share, and sums over them by view.

Beside sparse dot products, it measures the dispersion of the features that a pair has twice or
more. With counts a and b in n and m tokens, chance alone would give this a mean of 1:

    z2 = (a m - b n)^2 / ((a + b) n m)

The dispersion is the weighted mean of z2 / (z2 + 1), to which no one feature can add much. It asks
only how a feature is split between the sides, so what both owe to their genre, their language or
some damage does not move it.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from samehand.stylometry.model.background import Floats
from samehand.stylometry.model.counts import TOKENS, Counts
from samehand.stylometry.model.views import FEATURES, HASH_BITS, VIEWS

Indices = NDArray[np.intp]
Matches = tuple[Indices, Indices, Indices]

# A feature that only one side has counts as if it occurred at most this often.
_MOST_TIMES = 24
_TIMES = np.arange(2, _MOST_TIMES + 1, dtype=np.float32)


class WeightedCounts:
    """Rows of counts with several weights for each entry, of which the first is always 1.

    ``edges`` are the counts' `by_view`, and ``weights`` has an array for each further weighting.
    """

    def __init__(self, counts: Counts, edges: NDArray[np.int32], weights: list[Floats]) -> None:
        self.matrix, self.edges = counts.matrix, edges
        self.tokens = np.maximum(counts.tallies[:, TOKENS], 1)
        self.weights = [np.ones(self.matrix.nnz, np.float32), *weights]

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def spectrum(self) -> NDArray[np.float32]:
        """The squared weights of the features that occur 2, 3, ... times, summed.

        Shaped (row, view, weighting, times).
        """
        repeated = np.flatnonzero(self.matrix.data > 1)
        cells = np.repeat(
            np.arange(len(self.edges) - 1), np.diff(repeated.searchsorted(self.edges))
        )
        times = np.minimum(self.matrix.data[repeated], _MOST_TIMES).astype(np.intp)
        keys, shape = cells * len(_TIMES) + times - 2, (len(self), len(VIEWS), len(_TIMES))
        sums = (np.bincount(keys, each[repeated] ** 2, np.prod(shape)) for each in self.weights)
        return np.stack([each.reshape(shape) for each in sums], axis=2, dtype=np.float32)

    @cached_property
    def inverted(self) -> tuple[NDArray[np.int32], Indices, Indices]:
        """The features of all entries in sorted order, with each one's entry and row."""
        order = np.argsort(self.matrix.indices, kind="stable")
        rows = np.repeat(np.arange(len(self)), np.diff(self.matrix.indptr))
        return self.matrix.indices[order], order, rows[order]


class Overlap(NamedTuple):
    """Sums over each pair's features, shaped (pair, view, weighting) unless noted."""

    shared: Floats
    """How many both sides have, shaped (pair, view)."""
    products: Floats
    """Of the sides' weighted root counts."""
    repeated: Floats
    """The squared weights of the features that the pair has twice or more."""
    dispersion: Floats
    """The same, each times z2 / (z2 + 1)."""


class Pairs:
    """Given pairs of a left and a right row. The work grows with their number."""

    def __init__(self, first: Indices, second: Indices) -> None:
        self.first, self.second = first, second

    def __len__(self) -> int:
        return len(self.first)

    def sides(self, left: Floats, right: Floats) -> Floats:
        """Each pair's rows of two arrays, shaped (pair, side, ...)."""
        return np.stack([left[self.first], right[self.second]], axis=1)

    def dense(self, left: Floats, right: Floats) -> Floats:
        """Each pair's dot products, of arrays shaped (row, part, column)."""
        return np.einsum("pvd,pvd->pv", left[self.first], right[self.second])

    def matches(self, left: WeightedCounts, right: WeightedCounts) -> Matches:
        """For each feature that a pair shares: the pair, the left entry and the right entry."""
        ours, our_keys = _entries(left, self.first)
        theirs, their_keys = _entries(right, self.second)
        places = their_keys.searchsorted(our_keys)
        shared = np.flatnonzero(np.append(their_keys, -1).take(places) == our_keys)
        return our_keys[shared] // FEATURES, ours[shared], theirs[places[shared]]

    def overlap(self, left: WeightedCounts, right: WeightedCounts) -> Overlap:
        """The sums. They are the same whichever side is the left."""
        pairs, ours, theirs = self.matches(left, right)
        a, b = left.matrix.data.take(ours), right.matrix.data.take(theirs)
        tokens = left.tokens[self.first], right.tokens[self.second]
        n, m = (each.take(pairs) for each in tokens)
        # Each side's spectrum counts its features as unshared, so a shared one puts that right.
        alone = (a > 1) * _unshared(a, m / n) + (b > 1) * _unshared(b, n / m)
        dispersion = _bounded((a * m - b * n) ** 2 / ((a + b) * (n * m))) - alone
        terms = np.stack([np.sqrt(a * b), 1 - (np.float32(1) * (a > 1) + (b > 1)), dispersion])

        cells = pairs * len(VIEWS) + (left.matrix.indices.take(ours) >> HASH_BITS)
        size, columns = len(self) * len(VIEWS), np.arange(len(cells) + 1, dtype=np.int32)
        cells, terms = cells.astype(np.int32), np.ascontiguousarray(terms.T)
        sums = [
            csc_array((each.take(ours) ** 2, cells, columns), (size, len(cells))) @ terms
            for each in left.weights
        ]
        products, repeated, spread = np.stack(sums, 1).T.reshape(3, len(sums), len(self), -1)
        repeated, spread = repeated.transpose(1, 2, 0), spread.transpose(1, 2, 0)

        spectra = left.spectrum[self.first], right.spectrum[self.second]
        ratios = tokens[1] / tokens[0], tokens[0] / tokens[1]
        one, other = (
            np.einsum("pvwt,pt->pvw", spectrum, _unshared(_TIMES, ratio[:, None]))
            for spectrum, ratio in zip(spectra, ratios, strict=True)
        )
        totals = left.spectrum.sum(axis=3)[self.first] + right.spectrum.sum(axis=3)[self.second]
        shared = np.bincount(cells, minlength=size).reshape(len(self), -1)
        found = shared, products.transpose(1, 2, 0), repeated + totals, spread + (one + other)
        return Overlap(*(each.astype(np.float64) for each in found))


class AllPairs(Pairs):
    """A run of left rows against each of so many right rows, through an inverted index."""

    def __init__(self, rows: range, columns: int) -> None:
        first, second = np.divmod(np.arange(len(rows) * columns), columns)
        super().__init__(first + rows.start, second)
        self.rows = slice(rows.start, rows.stop)

    def dense(self, left: Floats, right: Floats) -> Floats:
        products = left[self.rows].transpose(1, 0, 2) @ right.transpose(1, 2, 0)
        return products.reshape(len(products), -1).T

    def matches(self, left: WeightedCounts, right: WeightedCounts) -> Matches:
        edges = left.matrix.indptr[self.rows.start : self.rows.stop + 1]
        features, (listed, entries, rows) = (
            left.matrix.indices[edges[0] : edges[-1]],
            right.inverted,
        )
        starts = listed.searchsorted(features)
        sizes = listed.searchsorted(features, "right") - starts
        places = _ranges(starts, sizes)
        firsts = np.repeat(np.arange(len(edges) - 1) * len(right), np.diff(edges))
        ours = np.repeat(np.arange(edges[0], edges[-1]), sizes)
        return np.repeat(firsts, sizes) + rows.take(places), ours, entries.take(places)


def _bounded(z2: Floats) -> Floats:
    return z2 / (z2 + 1)


def _unshared(times: Floats, ratio: Floats) -> Floats:
    """The dispersion of a feature that the other side lacks, if that is ``ratio`` times as long."""
    return _bounded(np.minimum(times, _MOST_TIMES) * ratio)


def _ranges(starts: NDArray[np.integer], sizes: NDArray[np.integer]) -> Indices:
    """Ranges of whole numbers, end to end."""
    return np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())


def _entries(counts: WeightedCounts, rows: Indices) -> tuple[Indices, NDArray[np.int64]]:
    """The entries of these rows, end to end, and keys that sort them by pair and feature."""
    edges = counts.matrix.indptr
    sizes = np.diff(edges)[rows]
    entries = _ranges(edges[rows], sizes)
    keys = np.repeat(np.arange(len(rows)) * FEATURES, sizes)
    return entries, keys + counts.matrix.indices.take(entries)
