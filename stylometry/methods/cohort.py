"""The method ``cohort``: is Q closer to K than either is to the reference's texts?

Q is the questioned text's vector and K the weighted mean of the known texts'. The rows of R are the
reference's passages, then the directions in which a passage's two halves differ. For each family:

1. The raw similarity of two texts is the dot product s(x, y) = x . y.
2. The residual similarity removes what within-author variation, such as topic, explains::

       s(x, y) = x . y - (R x)' P (R y),  with  P = (R R' + ridge)^-1

3. Either becomes a z-score against the passages by other authors::

       z = (s(Q, K) - chance) / sqrt(spread(Q) spread(K))
       spread(x) = |x| (median - 5th percentile of s(x, others)) / 1.645
       chance = t(Q) t(K) (median(Q) / t(Q) + median(K) / t(K) - usual)

   ``usual`` is the median similarity of two different authors. t(x) is the factor that scaled x to
   unit length, relative to a typical passage's. It grows with the length of the text.

The calibration's input is e(z) - e(1.3) for the residual z, where e(z) = 2 asinh((z - 2) / 2).
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figure, Figures, for_people
from samehand.stylometry.core.method import Method, Need
from samehand.stylometry.core.references import Arrays, Passage, Reference
from samehand.stylometry.features.space import CountRows
from samehand.stylometry.features.views import views_of
from samehand.stylometry.methods.reference import (
    MAX_DOMAIN_GAP,
    CountedCohort,
    build_cohort,
    cohort_of,
    domain_gap,
)
from samehand.stylometry.methods.vectors import (
    Counted,
    Parts,
    counted,
    gram_to_cosines,
    outlier_figures,
    outlier_warnings,
    parts_of,
)
from samehand.stylometry.model.packing import COHORT


class CountingMethod(Method):
    """The base of methods that count features in a vocabulary chosen from the reference."""

    needs_reference = Need.REQUIRED
    uses_families = True
    shared_key = COHORT

    def fit(self, passages: Sequence[Passage], language: str) -> Arrays:
        sentences = "lambdag" in self.setup.methods  # They are large, and no other reads them.
        views = views_of(self.families)
        return build_cohort(passages, language, views, sentences=sentences).arrays()

    def encode(self, text: str, language: str, reference: Reference | None) -> Counted | None:
        """The text's counts; None without a reference."""
        cohort = cohort_of(reference)
        return Counted.of(text, cohort.space.vocabulary) if cohort else None

    def finds_reference_unlike(self, case: Case) -> bool:
        """Whether both sides lack much of the wording that is usual in the reference."""
        return domain_gap(self.cohort(case), self.counts(case)) > MAX_DOMAIN_GAP

    def cohort(self, case: Case) -> CountedCohort:
        """The counted reference of a case that has one."""
        cohort = cohort_of(case.reference)
        assert cohort
        return cohort

    def counts(self, case: Case) -> CountRows:
        """A row for the questioned text, then one for each known text."""
        vocabulary = self.cohort(case).space.vocabulary
        return np.array([counted(sample, vocabulary).counts for sample in case.samples])


# Where evidence grows fastest with z, and where it favours neither answer.
_STEEPEST_Z, _NEUTRAL_Z = 2.0, 1.3
# Beyond this the known texts are drafts or parts of one work, which says no more of their author.
_MAX_CONSISTENT = 8.0
# The z beyond which the effect of a subject is damped.
_TOPIC_SCALE = 3
# Chosen on training problems, so that few are flagged without cause.
_MAX_TOPIC_EXCESS = 4.0


class CohortSimilarity(CountingMethod):
    """Cohort-normalised similarity, with a z-score for each feature family."""

    title = "Similarity among peers"

    def measure(self, case: Case) -> list[Figure]:
        """Each family's z-score, and how well the known texts agree among themselves."""
        return self.measure_all([case])[0]

    def measure_all(self, cases: Sequence[Case]) -> list[list[Figure]]:
        cohort = self.cohort(cases[0])
        families = list(cohort.space.vocabulary.family_columns)
        parts = [parts_of(case, cohort.space) for case in cases]
        # One matrix product serves all the cases.
        to_rows = cohort.space.products(np.vstack([each.vectors for each in parts]), cohort.rows)
        ends = np.cumsum([len(each.vectors) for each in parts])
        found = []
        for case, own, rows in zip(cases, parts, np.split(to_rows, ends[:-1], axis=1), strict=True):
            raw_z, residual_z, products = _z_scores(case, cohort, own, np.ascontiguousarray(rows))
            among_known = gram_to_cosines(products[:, 1:, 1:]).mean(axis=0)
            found.append(_figures(families, raw_z, residual_z) + outlier_figures(among_known))
        return found

    def warnings(self, case: Case, figures: Figures) -> Iterator[Caution]:
        """Warns of an outlier among the known texts, and of a topic that the two sides share."""
        yield from outlier_warnings(case, figures)
        if _topic_excess(figures) > _MAX_TOPIC_EXCESS:
            yield Caution(
                "shared subject",
                "the texts agree far more in wording than in grammar or punctuation, "
                "as two writers on one subject do",
            )


_TINY = 1e-9
# In a normal distribution, the 5th percentile lies 1.645 deviations below the median.
_LOW_SHARE, _LOW_DEVIATIONS = 0.05, 1.645
# Keeps z finite among reference texts that are all alike.
_MIN_SPREAD = 0.002


def _z_scores(
    case: Case, cohort: CountedCohort, parts: Parts, to_rows: Floats
) -> tuple[Floats, Floats, Floats]:
    """Normalises one case. ``to_rows`` is shaped (family, text, row of R).

    Returns, by family: the raw z-score of Q and K; the residual z-scores of Q and K, then of each
    known part and the other parts; and the residual dot products between all the parts.
    """
    assert case.reference
    own = case.own_passages
    space, pairs = cohort.space, _pair_mixtures(parts.weights)
    strangers = case.reference.strangers(own)
    between = space.products(parts.vectors, parts.vectors)
    scale = space.family_means @ (parts.scales / cohort.scale).T @ pairs.T
    raw_to_others = to_rows[:, :, : len(cohort)][:, :, strangers]
    usual, usual_residual = cohort.usual_similarity
    raw_z = _z_normalise(between, raw_to_others, pairs[:2], usual, scale[:, :2])

    weights = to_rows @ cohort.precision
    if own.any():
        # The regression without the case's own rows, by the Schur complement.
        removed = np.flatnonzero(own)
        rows = cohort.precision[:, removed]
        weights -= weights[:, :, removed] @ np.linalg.inv(rows[:, :, removed]) @ rows
    residual = between - weights @ to_rows.transpose(0, 2, 1)
    to_passages = weights[:, :, : len(cohort)] @ cohort.to_residual_similarity
    residual_z = _z_normalise(residual, to_passages[:, :, strangers], pairs, usual_residual, scale)
    return raw_z[:, 0], residual_z, residual


def _pair_mixtures(weights: Floats) -> Floats:
    """Mixtures of Q and the known parts, two by two: Q and K, then each part and the others."""
    count = len(weights)
    among_known = count if count > 2 else count - 1  # Two parts make one pair, and one makes none.
    rows = np.zeros((2 * (1 + among_known), count + 1))
    rows[0, 0] = 1
    rows[1::2, 1:] = weights
    for part in range(1, len(rows) // 2):
        rows[2 * part, part], rows[2 * part + 1, part] = 1, 0
    return rows / rows.sum(axis=1, keepdims=True)


def _z_normalise(
    between: Floats, to_others: Floats, pairs: Floats, usual: Floats, scale: Floats
) -> Floats:
    """Returns each pair's similarity as a z-score against different-author pairs."""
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
    offsets = middle / scale
    chance = offsets[:, 0::2] + offsets[:, 1::2] - usual[:, None]
    chance = chance * scale[:, 0::2] * scale[:, 1::2]
    return (mixed.diagonal(1, axis1=1, axis2=2)[:, 0::2] - chance) / spread


def _figures(families: list[str], raw: Floats, residual: Floats) -> list[Figure]:
    raw_z = dict(zip(families, raw.tolist(), strict=True))
    residual_z = dict(zip(families, residual[:, 0].tolist(), strict=True))
    figures = []
    for family in families:
        figures.append(for_people(f"{family}.z", residual_z[family]))
        figures.append(for_people(f"{family}.plain_z", raw_z[family]))
        figures.append(Figure(family, _evidence(residual_z[family]) - _evidence(_NEUTRAL_Z)))
    if "wording" in families:
        # Positive if a change of topic hid a similarity, negative if a shared topic caused it.
        after, before = (math.asinh(z["wording"] / _TOPIC_SCALE) for z in (residual_z, raw_z))
        figures.append(Figure("wording_subject", _TOPIC_SCALE * (after - before)))
    # The more the known texts agree, the more a text by their author should agree with them.
    among_known = float(residual[:, 1:].mean()) if residual.shape[1] > 1 else _STEEPEST_Z
    figures.append(Figure("consistency", _evidence(min(among_known, _MAX_CONSISTENT))))
    return figures


def _topic_excess(figures: Figures) -> float:
    """Returns how far the z-score for wording exceeds the mean of the other families."""
    masked = [z for name, z in figures.items() if name.endswith(".z") and name != "wording.z"]
    return figures.get("wording.plain_z", -math.inf) - sum(masked) / len(masked) if masked else 0


def _evidence(z: float) -> float:
    """Squashes a z-score: steep where the two classes overlap, and flat in the heavy tails."""
    return 2 * math.asinh((z - _STEEPEST_Z) / 2)
