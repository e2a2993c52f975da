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
    Residuals,
    by_view,
    view_sums,
)
from samehand.stylometry.model.cohort import Cohort, Standing, Weighted
from samehand.stylometry.model.counts import TOKENS, Counts, sparse_rows
from samehand.stylometry.model.views import FEATURES, HASH_BITS, IN_FAMILY, VIEWS

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

# Which of `Profiles.factors` meet in each sparse product: the roots under each background's
# weights, the plain roots, presence, and each side's counts where the other has the feature.
_PRODUCTS = ((0, 0), (1, 1), (2, 2), (3, 3), (4, 3), (3, 4))


class Backgrounds(NamedTuple):
    """The two that every text is set against. They are one where the language has none."""

    own: Background
    universal: Background


class Profiles:
    """Texts, or pools of texts, with all that can be worked out before they are paired.

    Parameters
    ----------
    counts
        A row for each.
    backgrounds
        That of their language, and that for any language.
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
        backgrounds: Backgrounds,
        families: Flags,
        cohort: Cohort | None = None,
        own: Flags | None = None,
    ) -> None:
        self.counts = counts.thinned(MOST_TOKENS)
        self.backgrounds, self.families, self.cohort = backgrounds, families, cohort
        self.edges = by_view(self.counts.matrix)
        self.residuals = self._against(backgrounds.own)
        self.own = np.zeros((len(counts), len(cohort or ())), bool)
        if cohort and own is not None:
            self.own = cohort.of_authors(own)

    def __len__(self) -> int:
        return len(self.counts)

    def _against(self, background: Background) -> Residuals:
        return background.residuals(self.counts, self.edges, self.families @ IN_FAMILY)

    @cached_property
    def universal(self) -> Residuals:
        """The residuals against the background for any language."""
        own, universal = self.backgrounds
        return self.residuals if own is universal else self._against(universal)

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
        """Each view's occurrences, distinct features and hapaxes, shaped (row, view, 3)."""
        times = self.counts.matrix.data
        distinct = np.diff(self.edges).reshape(len(self), len(VIEWS))
        return np.dstack(
            [view_sums(times, self.edges), distinct, view_sums(times == 1, self.edges)]
        )

    @cached_property
    def familiarity(self) -> tuple[Floats, Floats]:
        """What `Background.familiarity` says of them."""
        return self.backgrounds.own.familiarity(self.residuals.fit, self.counts.tallies[:, TOKENS])

    def factors(self, entries: Indices | slice) -> list[Floats]:
        """Some entries of the counts, in each of the forms in which they are multiplied."""
        stored = self.residuals.roots, self.universal.roots, self.counts.matrix.data
        own, universal, times = (each[entries].astype(np.float64) for each in stored)
        return [own, universal, np.sqrt(times), np.ones(len(times)), times]

    @cached_property
    def inverted(self) -> tuple[NDArray[np.int32], list[csr_array]]:
        """The features that occur, and `factors` as matrices shaped (such a feature, row)."""
        features, columns = np.unique(self.counts.matrix.indices, return_inverse=True)
        edges, width = self.counts.matrix.indptr, len(features) + 1
        rows = (sparse_rows(each, columns, edges, width) for each in self.factors(slice(None)))
        return features, [matrix.T.tocsr() for matrix in rows]


class Likeness(NamedTuple):
    """Some pairs against one background. Each array has a row for each pair."""

    net: Floats
    """The cosine between the residuals, by view."""
    plain: Floats
    """That between the deviations, before subject and genre are taken out."""
    strength: Floats
    kept: Floats
    """Those of `Residuals`, shaped (pair, side, view)."""
    places: Floats
    """The products of the sides' `Residuals.place`: each with itself, and with the other."""


class Measures(NamedTuple):
    """All that the scorer is told of some pairs. Each array has a row for each pair."""

    own: Likeness
    universal: Likeness
    overlaps: Floats
    """The sparse products that need no background, shaped (pair, view, product)."""
    summaries: Floats
    tallies: Floats
    familiarity: Floats
    """These three are of each side, shaped (pair, side, ...)."""
    one_kind: Floats
    """The chance that the sides are nearest to the same kind in their language's background."""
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

    def sides(self, left: Floats, right: Floats) -> Floats:
        """Each pair's rows of two arrays, shaped (pair, side, ...)."""
        return np.stack([left[self.first], right[self.second]], axis=1)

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
        return np.stack(sums, axis=1, dtype=np.float64).reshape(-1, len(VIEWS), products)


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


def _likeness(pairs: Listed, sparse: Floats, one: Residuals, other: Residuals) -> Likeness:
    ours, theirs = one.place[pairs.first], other.place[pairs.second]
    return Likeness(
        cosines(pairs, sparse, one.net, other.net),
        cosines(pairs, sparse, one.plain, other.plain),
        pairs.sides(one.strength, other.strength),
        pairs.sides(one.kept, other.kept),
        np.einsum("spd,spd->ps", [ours, theirs, ours], [ours, theirs, theirs]),
    )


def measure(pairs: Listed, fewest_passages: int = 0) -> Measures:
    """Measures the pairs. It makes no difference which side of a pair is the left.

    A pair is measured without the reference if that has under ``fewest_passages`` by others.
    """
    left, right, first, second = pairs.left, pairs.right, pairs.first, pairs.second
    count, sparse = len(first), pairs.sparse(len(_PRODUCTS))
    own = _likeness(pairs, sparse[..., 0], left.residuals, right.residuals)
    scores: Floats = np.zeros((count, cohorts.SCORES))
    conditions: Floats = np.zeros((count, cohorts.CONDITIONS))
    has_cohort = np.zeros(count, bool)
    if left.cohort:
        left_out = left.own[first] | right.own[second]
        has_cohort = left.cohort.suffices(left_out, fewest_passages)
        left_out[~has_cohort] = False
        ours, theirs = left.standing, right.standing
        whole = ours.cosines[:, -1:], theirs.cosines[:, -1:]
        products = np.hstack([pairs.dense(ours.cosines, theirs.solved), pairs.dense(*whole)])
        scores, conditions = left.cohort.measure(
            (ours, theirs), (first, second), products, own.net, left_out
        )
    background = left.backgrounds.own
    facts = background.authors.sum(), len(background.authors), background.universal
    (our_gaps, our_kinds), (their_gaps, their_kinds) = left.familiarity, right.familiarity
    return Measures(
        own,
        _likeness(pairs, sparse[..., 1], left.universal, right.universal),
        sparse[..., 2:],
        pairs.sides(left.summary, right.summary),
        pairs.sides(left.counts.tallies, right.counts.tallies),
        pairs.sides(our_gaps, their_gaps),
        pairs.sides(our_kinds, their_kinds).prod(axis=1).sum(axis=1),
        np.tile(facts, (count, 1)),
        np.tile(left.families, (count, 1)),
        scores,
        conditions,
        has_cohort,
    )
