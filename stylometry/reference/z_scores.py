"""Is Q closer to K than either is to other people's texts?

Q is the questioned text's vector and K the weighted mean of the known texts'. The rows of R are
the reference's passages, then the directions in which a passage drifts from one half to the other.
For each family of views:

1. The raw similarity of two texts is the dot product  s(x, y) = x . y.
2. The residual ("net") similarity removes what within-author variation explains, such as a change
   of subject:  s(x, y) = x . y - (R x)' P (R y),  with  P = (R R' + ridge)^-1.
3. Either becomes a z-score against strangers, the passages by other authors::

       z = (s(Q, K) - chance) / sqrt(spread(Q) spread(K))
       spread(x) = |x| (median - 5th percentile of s(x, strangers)) / 1.645
       chance = t(Q) t(K) (median(Q) / t(Q) + median(K) / t(K) - usual)

   ``usual`` is the median similarity of two strangers. t(x) is how much more x was stretched to
   unit length than a passage usually is, which grows with the length of the text.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.cases import Case
from samehand.stylometry.reference.cohort import CountedCohort
from samehand.stylometry.reference.vectors import Parts

Floats = NDArray[np.float64]
_TINY = 1e-9
# In a normal distribution, the 5th percentile lies 1.645 deviations below the median.
_LOW_SHARE, _LOW_DEVIATIONS = 0.05, 1.645
# Keeps z finite among reference texts that are all alike.
_MIN_SPREAD = 0.002


class CohortScores(NamedTuple):
    """A case's z-scores against the reference. Each array's first axis is the feature family."""

    plain_z: Floats
    net_z: Floats
    """Of Q and K, then of each known part and the other known parts."""
    net_products: Floats
    """Between the `Parts`, of which Q is the first."""


def cohort_scores(
    cases: Sequence[Case], cohort: CountedCohort, parts: Sequence[Parts]
) -> Iterator[CohortScores]:
    """Yields the scores of each case, whose vectors are in ``parts``."""
    # One matrix product serves all the cases.
    to_rows = cohort.space.products(np.vstack([each.vectors for each in parts]), cohort.rows)
    ends = np.cumsum([len(each.vectors) for each in parts])
    for case, own, products in zip(cases, parts, np.split(to_rows, ends[:-1], axis=1), strict=True):
        yield _scores(case, cohort, own, np.ascontiguousarray(products))


def _scores(case: Case, cohort: CountedCohort, parts: Parts, to_rows: Floats) -> CohortScores:
    """``to_rows`` is shaped (family, text, row of the cohort)."""
    assert case.reference
    own = case.own_passages
    space, pairs, strangers = cohort.space, _pairs(parts.weights), case.reference.strangers(own)
    between = space.products(parts.vectors, parts.vectors)
    stretch = space.family_means @ (parts.stretches / cohort.stretch).T @ pairs.T
    plain_to = to_rows[:, :, : len(cohort)][:, :, strangers]
    usual, usual_net = cohort.usual_similarity
    plain = _standardised(between, plain_to, pairs[:2], usual, stretch[:, :2])

    weights = to_rows @ cohort.precision
    if own.any():
        # The regression without the case's own rows, by the Schur complement.
        removed = np.flatnonzero(own)
        rows = cohort.precision[:, removed]
        weights -= weights[:, :, removed] @ np.linalg.inv(rows[:, :, removed]) @ rows
    residual = between - weights @ to_rows.transpose(0, 2, 1)
    net_to = (weights[:, :, : len(cohort)] @ cohort.peers)[:, :, strangers]
    net = _standardised(residual, net_to, pairs, usual_net, stretch)
    return CohortScores(plain[:, 0], net, residual)


def _pairs(weights: Floats) -> Floats:
    """Mixtures of Q and the known parts, two by two: Q and K, then each part and the others."""
    count = len(weights)
    among_known = count if count > 2 else count - 1  # Two parts make one pair, and one makes none.
    rows = np.zeros((2 * (1 + among_known), count + 1))
    rows[0, 0] = 1
    rows[1::2, 1:] = weights
    for part in range(1, len(rows) // 2):
        rows[2 * part, part], rows[2 * part + 1, part] = 1, 0
    return rows / rows.sum(axis=1, keepdims=True)


def _standardised(
    between: Floats, to_others: Floats, pairs: Floats, usual: Floats, stretch: Floats
) -> Floats:
    """Returns each pair's similarity as a z-score against pairs of strangers."""
    mixed = pairs @ between @ pairs.T
    lengths = np.sqrt(np.maximum(mixed.diagonal(axis1=1, axis2=2), _TINY))
    # Medians and the lower half only: the upper may hold more texts by the same author.
    ranked = np.sort(pairs @ to_others, axis=2)
    last = ranked.shape[2] - 1
    middle, low = ranked[:, :, last // 2], ranked[:, :, round(last * _LOW_SHARE)]
    sides = (middle - low) / _LOW_DEVIATIONS * lengths
    spread = np.maximum(np.sqrt(sides[:, 0::2] * sides[:, 1::2]), _MIN_SPREAD)
    # All texts share the sampling error of the reference's mean. It matters more for a long text,
    # whose vector was scaled up more.
    pulls = middle / stretch
    chance = (
        (pulls[:, 0::2] + pulls[:, 1::2] - usual[:, None]) * stretch[:, 0::2] * stretch[:, 1::2]
    )
    return (mixed.diagonal(1, axis1=1, axis2=2)[:, 0::2] - chance) / spread
