"""Measures pairs of texts, a few or all against all, for the scorer to weigh."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from samehand.stylometry.model import cohort as cohorts
from samehand.stylometry.model.background import (
    MOST_TOKENS,
    Background,
    Floats,
    Mixture,
    by_view,
    view_sums,
)
from samehand.stylometry.model.cohort import Cohort, Standing, Weighted
from samehand.stylometry.model.counts import TOKENS, Counts, sparse_rows
from samehand.stylometry.model.views import FEATURES, HASH_BITS, IN_FAMILY, VIEWS

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

# Which of `Profiles.factors` meet in each sparse product: the weighted roots, the roots, presence,
# and each side's counts where the other has the feature.
_PRODUCTS = ((0, 0), (1, 1), (2, 2), (3, 2), (2, 3))


class Profiles:
    """Texts, or pools of texts, with all that can be worked out before they are paired.

    Parameters
    ----------
    counts
        A row for each.
    background
        That of their language.
    families
        Which of `FAMILIES` are read.
    cohort
        The reference, if there is one.
    own
        Shaped (row, passage): the passages of the reference that are a row's texts or copies.
    """

    def __init__(
        self,
        counts: Counts,
        background: Background,
        families: Flags,
        cohort: Cohort | None = None,
        own: Flags | None = None,
    ) -> None:
        self.counts = counts.thinned(MOST_TOKENS)
        self.background, self.families, self.cohort = background, families, cohort
        self.edges = by_view(self.counts.matrix)
        self.residuals = background.residuals(self.counts, self.edges, families @ IN_FAMILY)
        self.own = np.zeros((len(counts), len(cohort or ())), bool)
        if cohort and own is not None:
            self.own = cohort.of_authors(own)

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def weighted(self) -> Weighted:
        """The residuals, as a `Cohort` takes them."""
        residuals = self.residuals
        return Weighted(self.counts.matrix.indices, residuals.roots, self.edges, residuals.net)

    @cached_property
    def standing(self) -> Standing:
        """How they lie among the reference's passages."""
        assert self.cohort
        return self.cohort.standing(self.weighted)

    @cached_property
    def summary(self) -> Floats:
        """Shaped (row, view, statistic): the occurrences, the distinct features, those that occur
        once, and the `Residuals`' strength and kept share."""
        times, residuals = self.counts.matrix.data, self.residuals
        distinct = np.diff(self.edges).reshape(len(self), len(VIEWS))
        totals, once = view_sums(times, self.edges), view_sums(times == 1, self.edges)
        statistics = totals, distinct, once, residuals.strength, residuals.kept
        return np.stack(statistics, axis=2)

    @cached_property
    def familiarity(self) -> Floats:
        """How like they are to a kind of writing that the background has met."""
        return self.background.familiarity(self.residuals.fit, self.counts.tallies[:, TOKENS])

    def factors(self, entries: Indices | slice) -> list[Floats]:
        """Some entries of the counts, in each of the forms in which they are multiplied."""
        times = self.counts.matrix.data[entries].astype(np.float64)
        weighted = self.residuals.roots[entries].astype(np.float64)
        return [weighted, np.sqrt(times), np.ones(len(times)), times]

    @cached_property
    def inverted(self) -> tuple[NDArray[np.int32], list[csr_array]]:
        """The features that occur, and `factors` as matrices shaped (such a feature, row)."""
        features, columns = np.unique(self.counts.matrix.indices, return_inverse=True)
        edges, width = self.counts.matrix.indptr, len(features) + 1
        rows = (sparse_rows(each, columns, edges, width) for each in self.factors(slice(None)))
        return features, [matrix.T.tocsr() for matrix in rows]


class Measures(NamedTuple):
    """All that the scorer is told of some pairs. Each array has a row for each pair."""

    net: Floats
    """The cosine between the residuals, by view."""
    plain: Floats
    """That between the deviations, before subject and genre are taken out."""
    overlaps: Floats
    """The other sparse products, which need no background, shaped (pair, view, product)."""
    summaries: Floats
    """`Profiles.summary` of both sides."""
    tallies: Floats
    familiarity: Floats
    places: Floats
    """The products of the sides' `Residuals.place`: left with left, right with right, and across."""
    background: Floats
    """Its authors, its kinds, and whether it is universal."""
    families: Flags
    cohort_scores: Floats
    cohort_conditions: Floats
    has_cohort: Flags


class Listed:
    """Given pairs of a left and a right row. The work grows with their number."""

    def __init__(self, left: Profiles, right: Profiles, first: Indices, second: Indices) -> None:
        self.left, self.right, self.first, self.second = left, right, first, second

    def dense(self, left: Floats, right: Floats) -> Floats:
        """Each pair's dot products, of arrays shaped (row, part, column)."""
        return np.einsum("pvd,pvd->pv", left[self.first], right[self.second])

    def sparse(self, products: int) -> Floats:
        """The first few of `_PRODUCTS`, shaped (pair, view, product)."""
        ours, our_keys = _entries(self.left, self.first)
        theirs, their_keys = _entries(self.right, self.second)
        places = their_keys.searchsorted(our_keys)
        shared = np.flatnonzero(np.append(their_keys, -1).take(places) == our_keys)
        one, other = self.left.factors(ours[shared]), self.right.factors(theirs[places[shared]])
        cells, size = our_keys[shared] >> HASH_BITS, len(self.first) * len(VIEWS)
        sums = [np.bincount(cells, one[a] * other[b], size) for a, b in _PRODUCTS[:products]]
        return np.stack(sums, axis=1).reshape(-1, len(VIEWS), products)


class Crossed(Listed):
    """A run of left rows against every right row, by products of whole matrices."""

    def __init__(self, left: Profiles, right: Profiles, rows: range) -> None:
        first, second = np.divmod(np.arange(len(rows) * len(right)), len(right))
        super().__init__(left, right, first + rows.start, second)
        self.start, self.stop = rows.start, rows.stop

    def dense(self, left: Floats, right: Floats) -> Floats:
        products = left[self.start : self.stop].transpose(1, 0, 2) @ right.transpose(1, 2, 0)
        return products.reshape(len(products), -1).T

    def sparse(self, products: int) -> Floats:
        features, other = self.right.inverted
        edges = self.left.edges[self.start * len(VIEWS) : self.stop * len(VIEWS) + 1]
        entries = slice(edges[0], edges[-1])
        ours = self.left.counts.matrix.indices[entries]
        places = features.searchsorted(ours)
        # The last row of each inverted matrix is empty.
        places[np.append(features, -1)[places] != ours] = len(features)
        one = [
            sparse_rows(each, places, edges - edges[0], len(features) + 1)
            for each in self.left.factors(entries)
        ]
        sums = np.stack([(one[a] @ other[b]).toarray() for a, b in _PRODUCTS[:products]], axis=2)
        by_row = sums.reshape(-1, len(VIEWS), len(self.right), products)
        return by_row.transpose(0, 2, 1, 3).reshape(-1, len(VIEWS), products)


def _entries(profiles: Profiles, rows: Indices) -> tuple[Indices, NDArray[np.int64]]:
    """The entries of these rows, end to end, and keys that sort them by pair and feature."""
    edges = profiles.counts.matrix.indptr
    sizes = np.diff(edges)[rows]
    entries = np.repeat(edges[rows] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
    keys = np.repeat(np.arange(len(rows)) * FEATURES, sizes)
    return entries, keys + profiles.counts.matrix.indices.take(entries)


def cosines(pairs: Listed, sparse: Floats, one: Mixture, other: Mixture) -> Floats:
    """Each pair's cosines by view, given the products of the sparse parts."""
    dense = pairs.dense(one.weights, other.projections)
    dense += pairs.dense(one.projections, other.weights)
    return sparse * one.scale[pairs.first] * other.scale[pairs.second] - dense


def measure(pairs: Listed, fewest_passages: int = 0) -> Measures:
    """Measures the pairs. It makes no difference which side of a pair is the left.

    A pair is measured without the reference if that has under ``fewest_passages`` by others.
    """
    left, right, first, second = pairs.left, pairs.right, pairs.first, pairs.second
    count, sparse = len(first), pairs.sparse(len(_PRODUCTS))
    net = cosines(pairs, sparse[..., 0], left.residuals.net, right.residuals.net)
    scores, conditions = np.zeros((count, cohorts.SCORES)), np.zeros((count, cohorts.CONDITIONS))
    has_cohort = np.zeros(count, bool)
    if left.cohort:
        left_out = left.own[first] | right.own[second]
        has_cohort = left.cohort.suffices(left_out, fewest_passages)
        left_out[~has_cohort] = False
        sides = left.standing, right.standing
        products = pairs.dense(sides[0].cosines, sides[1].solved)
        scores, conditions = left.cohort.measure(sides, (first, second), products, net, left_out)
    ours, theirs = left.residuals.place[:, None], right.residuals.place[:, None]
    authors = left.background.authors
    return Measures(
        net,
        cosines(pairs, sparse[..., 0], left.residuals.plain, right.residuals.plain),
        sparse[..., 1:],
        np.stack([left.summary[first], right.summary[second]], axis=1),
        np.stack([left.counts.tallies[first], right.counts.tallies[second]], axis=1),
        np.stack([left.familiarity[first], right.familiarity[second]], axis=1),
        np.column_stack(
            [
                (ours**2).sum(axis=2)[first],
                (theirs**2).sum(axis=2)[second],
                pairs.dense(ours, theirs),
            ]
        ),
        np.tile([authors.sum(), len(authors), left.background.universal], (count, 1)),
        np.tile(left.families, (count, 1)),
        scores,
        conditions,
        has_cohort,
    )
