"""Measures pairs of texts, a few or all against all, for the scorer to weigh."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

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
from samehand.stylometry.model.counts import TOKENS, Counts
from samehand.stylometry.model.statistics import WeightNetwork, reference_background
from samehand.stylometry.model.views import FEATURES, HASH_BITS, IN_FAMILY, VIEWS

# --- Finds the features that the two sides of each pair share, and sums over them by view.
# Beside sparse dot products, it measures the dispersion of the features that a pair has twice or
# more. With counts a and b in n and m tokens, chance alone would give this a mean of 1:
#     z2 = (a m - b n)^2 / ((a + b) n m)
# The dispersion is the weighted mean of z2 / (z2 + 1), to which no one feature can add much. It
# asks
# only how a feature is split between the sides, so what both owe to their genre, their language or
# some damage does not move it.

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


# --- Measures pairs of texts, a few or all against all, for the scorer to weigh.

Flags = NDArray[np.bool_]
PLAIN, OWN, UNIVERSAL, REFERENCE = range(4)
"""The weightings of an `Overlap`: none, and each background's. The last needs a reference."""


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

    @cached_property
    def adapted(self) -> Residuals:
        """The residuals against the reference's own background."""
        assert self.cohort
        return self._against(self.cohort.background)

    @property
    def weighted(self) -> Weighted:
        """The residuals against the language's background, with their entries."""
        return Weighted.of(self.counts, self.edges, self.residuals)

    @cached_property
    def standing(self) -> Standing:
        """How they lie among the reference's passages."""
        assert self.cohort
        return self.cohort.standing(Weighted.of(self.counts, self.edges, self.adapted))

    @cached_property
    def entries(self) -> WeightedCounts:
        """The counts, with each background's weights."""
        found = [self.residuals, self.universal, *([self.adapted] if self.cohort else [])]
        return WeightedCounts(self.counts, self.edges, [each.weights for each in found])

    @cached_property
    def summary(self) -> Floats:
        """Each view's occurrences and distinct features, shaped (row, view, 2)."""
        distinct = np.diff(self.edges).reshape(len(self), len(VIEWS))
        return np.dstack([view_sums(self.counts.matrix.data, self.edges), distinct])

    @cached_property
    def familiarity(self) -> tuple[Floats, Floats]:
        """What `Background.familiarity` says of them."""
        return self.backgrounds.own.familiarity(self.residuals.fit, self.counts.tallies[:, TOKENS])


def cohort_of(
    passages: Counts,
    groups: NDArray[np.integer],
    unattributed: Flags,
    language: Background,
    network: WeightNetwork,
    families: Flags,
) -> Cohort:
    """A reference's passages as residuals, against a background that is fitted on them."""
    counts = passages.thinned(MOST_TOKENS)
    background, edges = reference_background(counts, language, network), by_view(counts.matrix)
    residuals = background.residuals(counts, edges, families @ IN_FAMILY)
    return Cohort(background, Weighted.of(counts, edges, residuals), groups, unattributed)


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
    adapted: Likeness | None
    """Against the reference's background."""
    overlap: Overlap
    summaries: Floats
    tallies: Floats
    familiarity: Floats
    """These three are of each side, shaped (pair, side, ...)."""
    one_kind: Floats
    """The chance that the sides are nearest to the same kind in their language's background."""
    background: Floats
    """Its number of kinds, and whether it is universal. Its size is withheld: training leaves kinds
    out of backgrounds, and the scorer would take the largest for one that has met every kind."""
    families: Flags
    cohort_scores: Floats
    cohort_conditions: Floats
    has_cohort: Flags


def _cosines(pairs: Pairs, sparse: Floats, one: Mixture, other: Mixture) -> Floats:
    """Each pair's cosines by view, given the products of the sparse parts."""
    dense = pairs.dense(one.weights, other.projections)
    dense += pairs.dense(one.projections, other.weights)
    return sparse * one.scale[pairs.first] * other.scale[pairs.second] - dense


def _likeness(pairs: Pairs, sparse: Floats, one: Residuals, other: Residuals) -> Likeness:
    ours, theirs = one.place[pairs.first], other.place[pairs.second]
    return Likeness(
        _cosines(pairs, sparse, one.net, other.net),
        _cosines(pairs, sparse, one.plain, other.plain),
        pairs.sides(one.strength, other.strength),
        pairs.sides(one.kept, other.kept),
        np.einsum("spd,spd->ps", [ours, theirs, ours], [ours, theirs, theirs]),
    )


def measure(left: Profiles, right: Profiles, pairs: Pairs, fewest_passages: int = 0) -> Measures:
    """Measures the pairs. It makes no difference which side of a pair is the left.

    A pair is measured without the reference if that has under ``fewest_passages`` by others.
    """
    count, first, second = len(pairs), pairs.first, pairs.second
    overlap, adapted = pairs.overlap(left.entries, right.entries), None
    scores: Floats = np.zeros((count, cohorts.SCORES))
    conditions: Floats = np.zeros((count, cohorts.CONDITIONS))
    has_cohort = np.zeros(count, bool)
    if left.cohort:
        adapted = _likeness(pairs, overlap.products[..., REFERENCE], left.adapted, right.adapted)
        left_out = left.own[first] | right.own[second]
        has_cohort = left.cohort.suffices(left_out, fewest_passages)
        left_out[~has_cohort] = False
        ours, theirs = left.standing, right.standing
        whole = ours.cosines[:, -1:], theirs.cosines[:, -1:]
        products = np.hstack([pairs.dense(ours.cosines, theirs.solved), pairs.dense(*whole)])
        scores, conditions = left.cohort.measure(
            (ours, theirs), (first, second), products, adapted.net, left_out
        )
    background = left.backgrounds.own
    facts = len(background.authors), background.universal
    (our_gaps, our_kinds), (their_gaps, their_kinds) = left.familiarity, right.familiarity
    return Measures(
        _likeness(pairs, overlap.products[..., OWN], left.residuals, right.residuals),
        _likeness(pairs, overlap.products[..., UNIVERSAL], left.universal, right.universal),
        adapted,
        overlap,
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
