"""Cohort-normalised similarity: is Q closer to K than either is to other people's texts?

Q is the questioned text's vector and K the weighted mean of the known texts'. The rows of R are
the reference's passages, then the directions in which a passage drifts from one half to the other.
For each family of views:

1. The plain similarity of two texts is the dot product  s(x, y) = x . y.
2. The net similarity leaves out what the differences within one author explain, such as a change
   of subject:  s(x, y) = x . y - (R x)' P (R y),  with  P = (R R' + ridge)^-1.
3. Either becomes a z-score against strangers, the passages by other hands::

       z = (s(Q, K) - chance) / sqrt(spread(Q) spread(K))
       spread(x) = |x| (median - 5th percentile of s(x, strangers)) / 1.645
       chance = t(Q) t(K) (median(Q) / t(Q) + median(K) / t(K) - usual)

   ``usual`` is the median similarity of two strangers. t(x) is how much more x was stretched to
   unit length than a passage usually is, which grows with the length of the text.
4. Calibration weighs  e(z) - e(1.3)  of the net z, where  e(z) = 2 asinh((z - 2) / 2).
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figure, Figures, for_people
from samehand.stylometry.methods.counting import CountingMethod
from samehand.stylometry.methods.misfit import correlations_of, misfit_figures, misfit_warnings
from samehand.stylometry.reference.cohort import Cohort
from samehand.stylometry.reference.vectors import Parts, parts_of

Floats = NDArray[np.float64]
_TINY = 1e-9
# In a normal distribution, the 5th percentile lies 1.645 deviations below the median.
_LOW_SHARE, _LOW_DEVIATIONS = 0.05, 1.645
# Keeps z finite among reference texts that are all alike.
_LEAST_SPREAD = 0.002
# Where evidence grows fastest with z, and where it favours neither answer.
_STEEPEST_Z, _EVEN_Z = 2.0, 1.3
# Beyond this the known texts are drafts or parts of one work, which says no more of their author.
_MOST_CONSISTENT = 8.0
# The z beyond which the effect of a subject is damped.
_SUBJECT_SCALE = 3
# Chosen on training problems, so that few are flagged without cause.
_SUBJECT_LEAD = 4.0


class CohortSimilarity(CountingMethod):
    """The z-scores of the module's equations, for each family."""

    title = "Similarity among peers"

    def measure(self, case: Case) -> list[Figure]:
        """Each family's z-score, and how well the known texts agree among themselves."""
        return self.measure_all([case])[0]

    def measure_all(self, cases: Sequence[Case]) -> list[list[Figure]]:
        """The figures of several cases that share a reference."""
        # One matrix product serves all the cases.
        cohort = self.cohort(cases[0])
        parts = [parts_of(case, cohort.space) for case in cases]
        to_rows = cohort.space.products(np.vstack([each.vectors for each in parts]), cohort.rows)
        ends = np.cumsum([len(each.vectors) for each in parts])
        by_case = np.split(to_rows, ends[:-1], axis=1)
        return [
            _measure(case, cohort, own, np.ascontiguousarray(products))
            for case, own, products in zip(cases, parts, by_case, strict=True)
        ]

    def warnings(self, case: Case, figures: Figures) -> Iterator[Caution]:
        """Of a known text that does not fit, and of a likeness that one subject may explain."""
        yield from misfit_warnings(case, figures)
        if _subject_lead(figures) > _SUBJECT_LEAD:
            yield Caution(
                "shared subject",
                "the texts agree far more in wording than in grammar or punctuation, "
                "as two writers on one subject do",
            )


def _measure(case: Case, cohort: Cohort, parts: Parts, to_rows: Floats) -> list[Figure]:
    """z-scores, plain and net of the ways in which one author's texts vary.

    ``to_rows`` is shaped (family, text, row of the cohort).
    """
    assert case.reference
    own = case.own_passages
    space, pairs, strangers = cohort.space, _pairs(parts.weights), case.reference.strangers(own)
    between = space.products(parts.vectors, parts.vectors)
    stretch = space.family_means @ (parts.stretches / cohort.stretch).T @ pairs.T
    to_strangers = to_rows[:, :, : len(cohort)][:, :, strangers]
    usual, usual_net = cohort.usual_similarity
    plain = _standardised(between, to_strangers, pairs[:2], usual, stretch[:, :2])

    weights = to_rows @ cohort.precision
    if own.any():
        # The regression without the case's own rows, by the Schur complement.
        removed = np.flatnonzero(own)
        rows = cohort.precision[:, removed]
        weights -= weights[:, :, removed] @ np.linalg.inv(rows[:, :, removed]) @ rows
    residual = between - weights @ to_rows.transpose(0, 2, 1)
    to_strangers = (weights[:, :, : len(cohort)] @ cohort.peers)[:, :, strangers]
    net = _standardised(residual, to_strangers, pairs, usual_net, stretch)
    figures = _figures(list(space.vocabulary.family_columns), plain[:, 0], net)
    return figures + misfit_figures(correlations_of(residual[:, 1:, 1:]).mean(axis=0))


def _figures(families: list[str], plain: Floats, net: Floats) -> list[Figure]:
    plain_z = dict(zip(families, plain.tolist(), strict=True))
    net_z = dict(zip(families, net[:, 0].tolist(), strict=True))
    figures = []
    for family in families:
        figures.append(for_people(f"{family}.z", net_z[family]))
        figures.append(for_people(f"{family}.plain_z", plain_z[family]))
        figures.append(Figure(family, _evidence(net_z[family]) - _evidence(_EVEN_Z)))
    if "wording" in families:
        # Positive where a change of subject hid a likeness, negative where one subject made it.
        after, before = (math.asinh(z["wording"] / _SUBJECT_SCALE) for z in (net_z, plain_z))
        figures.append(Figure("wording_subject", _SUBJECT_SCALE * (after - before)))
    # The more the known texts agree, the more a text by their author should agree with them.
    among_known = float(net[:, 1:].mean()) if net.shape[1] > 1 else _STEEPEST_Z
    figures.append(Figure("consistency", _evidence(min(among_known, _MOST_CONSISTENT))))
    return figures


def _subject_lead(figures: Figures) -> float:
    """How far the wording's z-score runs ahead of those of the families that mask it."""
    masked = [z for name, z in figures.items() if name.endswith(".z") and name != "wording.z"]
    return figures.get("wording.plain_z", -math.inf) - sum(masked) / len(masked) if masked else 0


def _evidence(z: float) -> float:
    """Steepest where the two answers' scores overlap; far from there z has heavy tails."""
    return 2 * math.asinh((z - _STEEPEST_Z) / 2)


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
    """Each pair's similarity, in deviations from what two strangers would have."""
    mixed = pairs @ between @ pairs.T
    lengths = np.sqrt(np.maximum(mixed.diagonal(axis1=1, axis2=2), _TINY))
    # Medians and the lower half only: the upper may hold more texts by the same author.
    ranked = np.sort(pairs @ to_others, axis=2)
    last = ranked.shape[2] - 1
    middle, low = ranked[:, :, last // 2], ranked[:, :, round(last * _LOW_SHARE)]
    sides = (middle - low) / _LOW_DEVIATIONS * lengths
    spread = np.maximum(np.sqrt(sides[:, 0::2] * sides[:, 1::2]), _LEAST_SPREAD)
    # The reference's mean is not the population's, and all texts share that error. It looms
    # larger in a long text, whose deviations were stretched more.
    pulls = middle / stretch
    chance = (
        (pulls[:, 0::2] + pulls[:, 1::2] - usual[:, None]) * stretch[:, 0::2] * stretch[:, 1::2]
    )
    return (mixed.diagonal(1, axis1=1, axis2=2)[:, 0::2] - chance) / spread
