"""Similarity measures for pairs of texts, which the scorer then weighs."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Flags, Floats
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
from samehand.stylometry.model.overlap import FeatureOverlap, Pairs, WeightedCounts
from samehand.stylometry.model.statistics import WeightNetwork, reference_background
from samehand.stylometry.model.views import IN_FAMILY, VIEWS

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
