"""Similarity measures for pairs of texts, which the scorer then weighs.

Beside the cosines between residuals, each view has a *dispersion*. For a feature that occurs a and
b times in texts of n and m tokens, Pearson's chi-square for equal rates is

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

from samehand.stylometry.core.arrays import Flags, Floats, Positions, concatenated_ranges
from samehand.stylometry.model.background import (
    MAX_TOKENS,
    Background,
    LowRankForm,
    Residuals,
    view_edges,
    view_sums,
)
from samehand.stylometry.model.cohort import (
    COHORT_CONDITIONS,
    COHORT_SCORES,
    Cohort,
    CohortSimilarities,
    ResidualVectors,
)
from samehand.stylometry.model.counts import TOKENS, Counts
from samehand.stylometry.model.statistics import WeightNetwork, reference_background
from samehand.stylometry.model.views import FEATURES, HASH_BITS, IN_FAMILY, VIEWS

# --- Sums over shared features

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


# --- Similarities

UNWEIGHTED, LANGUAGE, UNIVERSAL, REFERENCE = range(4)
"""The weightings of a `FeatureOverlap`: none, and each background's. The last needs a reference."""


class Backgrounds(NamedTuple):
    """A language's background and the universal one, which stands in if the language has none."""

    language: Background
    universal: Background


class Profiles:
    """Texts, or pools of texts, with everything that can be computed before they are paired.

    Parameters
    ----------
    counts
        A row for each.
    backgrounds
        Of their language.
    families
        A mask of the `FAMILIES` to use.
    cohort
        The reference, if there is one.
    own
        Shaped (row, passage): the cohort's passages that are a row's own texts, or copies of them.
    """

    def __init__(
        self,
        counts: Counts,
        backgrounds: Backgrounds,
        families: Flags,
        cohort: Cohort | None = None,
        own: Flags | None = None,
    ) -> None:
        self.counts = counts.thinned(MAX_TOKENS)
        self.backgrounds, self.families, self.cohort = backgrounds, families, cohort
        self.edges = view_edges(self.counts.matrix)
        self.residuals = self._residuals_under(backgrounds.language)
        self.own = np.zeros((len(counts), len(cohort or ())), bool)
        if cohort and own is not None:
            self.own = cohort.expand_to_authors(own)

    def __len__(self) -> int:
        return len(self.counts)

    def _residuals_under(self, background: Background) -> Residuals:
        return background.residuals(self.counts, self.edges, self.families @ IN_FAMILY)

    @cached_property
    def universal(self) -> Residuals:
        """The residuals under the universal background."""
        language, universal = self.backgrounds
        return self.residuals if language is universal else self._residuals_under(universal)

    @cached_property
    def adapted(self) -> Residuals:
        """The residuals under the background that was fitted on the reference."""
        assert self.cohort
        return self._residuals_under(self.cohort.background)

    @property
    def weighted(self) -> ResidualVectors:
        """The residual vectors under the language's background."""
        return ResidualVectors.of(self.counts, self.edges, self.residuals)

    @cached_property
    def cohort_similarities(self) -> CohortSimilarities:
        """Their cosines with the reference's passages."""
        assert self.cohort
        return self.cohort.similarities(ResidualVectors.of(self.counts, self.edges, self.adapted))

    @cached_property
    def weighted_counts(self) -> WeightedCounts:
        """The counts, with each background's weights."""
        found = [self.residuals, self.universal, *([self.adapted] if self.cohort else [])]
        return WeightedCounts(self.counts, self.edges, [each.weights for each in found])

    @cached_property
    def summary(self) -> Floats:
        """The token and type counts of each view's features, shaped (row, view, 2)."""
        distinct = np.diff(self.edges).reshape(len(self), len(VIEWS))
        return np.dstack([view_sums(self.counts.matrix.data, self.edges), distinct])

    @cached_property
    def domain_gaps(self) -> tuple[Floats, Floats]:
        tokens = self.counts.tallies[:, TOKENS]
        return self.backgrounds.language.domain_gaps(self.residuals.domain_fit, tokens)


def fit_cohort(
    passages: Counts,
    groups: NDArray[np.integer],
    unattributed: Flags,
    language: Background,
    network: WeightNetwork,
    families: Flags,
) -> Cohort:
    """Fits a background on a reference's passages, and returns them as residuals under it."""
    counts = passages.thinned(MAX_TOKENS)
    background, edges = reference_background(counts, language, network), view_edges(counts.matrix)
    residuals = background.residuals(counts, edges, families @ IN_FAMILY)
    return Cohort(background, ResidualVectors.of(counts, edges, residuals), groups, unattributed)


class Similarities(NamedTuple):
    """Some pairs under one background. Each array has a row for each pair."""

    residual_cosines: Floats
    deviation_cosines: Floats
    """Both by view. The deviations still have topic and genre in them."""
    signal_to_noise: Floats
    retained: Floats
    """Both as in `Residuals`, shaped (pair, side, view)."""
    nuisance_products: Floats
    """Dot products of `Residuals.coordinates`: left with left, right with right, and across."""


class PairMeasures(NamedTuple):
    """Everything that the scorer's inputs are made from. Each array has a row for each pair."""

    language: Similarities
    universal: Similarities
    adapted: Similarities | None
    """Under the reference's background."""
    overlap: FeatureOverlap
    summaries: Floats
    tallies: Floats
    domain_gaps: Floats
    """These three are shaped (pair, side, ...)."""
    same_domain: Floats
    """The probability that both sides are nearest to the same domain of the background."""
    background: Floats
    """Its number of domains, and whether it is universal. Its size is withheld: training leaves
    domains out of backgrounds, so the scorer would learn that the largest covers every domain."""
    families: Flags
    cohort_scores: Floats
    cohort_conditions: Floats
    has_cohort: Flags


def _cosines(pairs: Pairs, sparse: Floats, one: LowRankForm, other: LowRankForm) -> Floats:
    """Each pair's cosines by view, given the products of the sparse parts."""
    dense = pairs.dense(one.weights, other.projections)
    dense += pairs.dense(one.projections, other.weights)
    return sparse * one.scale[pairs.first] * other.scale[pairs.second] - dense


def _similarities(pairs: Pairs, sparse: Floats, one: Residuals, other: Residuals) -> Similarities:
    left, right = one.coordinates[pairs.first], other.coordinates[pairs.second]
    return Similarities(
        _cosines(pairs, sparse, one.residual, other.residual),
        _cosines(pairs, sparse, one.deviation, other.deviation),
        pairs.sides(one.signal_to_noise, other.signal_to_noise),
        pairs.sides(one.retained, other.retained),
        np.einsum("spd,spd->ps", [left, right, left], [left, right, right]),
    )


def measure_pairs(left: Profiles, right: Profiles, pairs: Pairs, min_passages: int) -> PairMeasures:
    """Measures the pairs. The result is symmetric in the two sides.

    A pair is measured without the cohort if that has under ``min_passages`` by other authors.
    """
    count, first, second = len(pairs), pairs.first, pairs.second
    overlap, adapted = pairs.overlap(left.weighted_counts, right.weighted_counts), None
    scores: Floats = np.zeros((count, COHORT_SCORES))
    conditions: Floats = np.zeros((count, COHORT_CONDITIONS))
    has_cohort = np.zeros(count, bool)
    if left.cohort:
        sparse = overlap.products[..., REFERENCE]
        adapted = _similarities(pairs, sparse, left.adapted, right.adapted)
        left_out = left.own[first] | right.own[second]
        has_cohort = left.cohort.suffices(left_out, min_passages)
        left_out[~has_cohort] = False
        ours, theirs = left.cohort_similarities, right.cohort_similarities
        whole = ours.cosines[:, -1:], theirs.cosines[:, -1:]
        products = np.hstack([pairs.dense(ours.cosines, theirs.solved), pairs.dense(*whole)])
        scores, conditions = left.cohort.measure(
            (ours, theirs), (first, second), products, adapted.residual_cosines, left_out
        )
    background = left.backgrounds.language
    facts = len(background.authors), background.universal
    (left_gaps, left_domains), (right_gaps, right_domains) = left.domain_gaps, right.domain_gaps
    return PairMeasures(
        _similarities(pairs, overlap.products[..., LANGUAGE], left.residuals, right.residuals),
        _similarities(pairs, overlap.products[..., UNIVERSAL], left.universal, right.universal),
        adapted,
        overlap,
        pairs.sides(left.summary, right.summary),
        pairs.sides(left.counts.tallies, right.counts.tallies),
        pairs.sides(left_gaps, right_gaps),
        pairs.sides(left_domains, right_domains).prod(axis=1).sum(axis=1),
        np.tile(facts, (count, 1)),
        np.tile(left.families, (count, 1)),
        scores,
        conditions,
        has_cohort,
    )
