"""The method ``cohort``: similarity as z-scores against the reference (`reference.z_scores`).

The calibration's input is  e(z) - e(1.3)  for each family's residual z, where e(z) = 2 asinh((z -
2) / 2).
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figure, Figures, for_people
from samehand.stylometry.core.method import Method, Need
from samehand.stylometry.core.references import Arrays, Passage, Reference
from samehand.stylometry.features.space import CountRows
from samehand.stylometry.features.views import views_of
from samehand.stylometry.methods.misfit import correlations_of, outlier_figures, outlier_warnings
from samehand.stylometry.reference.cohort import COHORT, CountedCohort, build_cohort, cohort_of
from samehand.stylometry.reference.typicality import MAX_DOMAIN_GAP, domain_gap
from samehand.stylometry.reference.vectors import Counted, counted, parts_of
from samehand.stylometry.reference.z_scores import cohort_scores


class CountingMethod(Method):
    """The base of methods that count features in a vocabulary chosen from the reference."""

    needs_reference = Need.REQUIRED
    uses_families = True
    shared_key = COHORT

    def fit(self, passages: Sequence[Passage], language: str) -> Arrays:
        """Chooses a vocabulary, and counts the passages in it."""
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


Floats = NDArray[np.float64]
# Where evidence grows fastest with z, and where it favours neither answer.
_STEEPEST_Z, _EVEN_Z = 2.0, 1.3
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
        """The figures of several cases that share a reference."""
        cohort = self.cohort(cases[0])
        families = list(cohort.space.vocabulary.family_columns)
        parts = [parts_of(case, cohort.space) for case in cases]
        return [
            _figures(families, found.plain_z, found.net_z)
            + outlier_figures(correlations_of(found.net_products[:, 1:, 1:]).mean(axis=0))
            for found in cohort_scores(cases, cohort, parts)
        ]

    def warnings(self, case: Case, figures: Figures) -> Iterator[Caution]:
        """Warns of an outlier among the known texts, and of similarity that a shared topic may
        explain.
        """
        yield from outlier_warnings(case, figures)
        if _topic_excess(figures) > _MAX_TOPIC_EXCESS:
            yield Caution(
                "shared subject",
                "the texts agree far more in wording than in grammar or punctuation, "
                "as two writers on one subject do",
            )


def _figures(families: list[str], plain: Floats, net: Floats) -> list[Figure]:
    plain_z = dict(zip(families, plain.tolist(), strict=True))
    net_z = dict(zip(families, net[:, 0].tolist(), strict=True))
    figures = []
    for family in families:
        figures.append(for_people(f"{family}.z", net_z[family]))
        figures.append(for_people(f"{family}.plain_z", plain_z[family]))
        figures.append(Figure(family, _evidence(net_z[family]) - _evidence(_EVEN_Z)))
    if "wording" in families:
        # Positive if a change of topic hid a similarity, negative if a shared topic caused it.
        after, before = (math.asinh(z["wording"] / _TOPIC_SCALE) for z in (net_z, plain_z))
        figures.append(Figure("wording_subject", _TOPIC_SCALE * (after - before)))
    # The more the known texts agree, the more a text by their author should agree with them.
    among_known = float(net[:, 1:].mean()) if net.shape[1] > 1 else _STEEPEST_Z
    figures.append(Figure("consistency", _evidence(min(among_known, _MAX_CONSISTENT))))
    return figures


def _topic_excess(figures: Figures) -> float:
    """Returns how far the z-score for wording exceeds the mean of the other families."""
    masked = [z for name, z in figures.items() if name.endswith(".z") and name != "wording.z"]
    return figures.get("wording.plain_z", -math.inf) - sum(masked) / len(masked) if masked else 0


def _evidence(z: float) -> float:
    """Squashes a z-score: steep where the two classes overlap, and flat in the heavy tails."""
    return 2 * math.asinh((z - _STEEPEST_Z) / 2)
