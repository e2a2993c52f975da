"""Measures pairs of texts, a few or all against all, for the scorer to weigh."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
from samehand.stylometry.model.overlap import Overlap, Pairs, WeightedCounts
from samehand.stylometry.model.statistics import WeightNetwork, reference_background
from samehand.stylometry.model.views import IN_FAMILY, VIEWS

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
