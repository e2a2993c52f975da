"""What the methods that count features in a reference have in common."""

from collections.abc import Sequence

import numpy as np

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.method import Method, Need
from samehand.stylometry.core.references import Arrays, Passage, Reference
from samehand.stylometry.features.space import CountRows
from samehand.stylometry.features.views import views_of
from samehand.stylometry.reference.cohort import COHORT, Cohort, build_cohort, cohort_of
from samehand.stylometry.reference.typicality import UNLIKE_ABOVE, strangeness
from samehand.stylometry.reference.vectors import Counted, counted


class CountingMethod(Method):
    """Fits a `Cohort`, and encodes a text as its counts in that cohort's vocabulary."""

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
        return strangeness(self.cohort(case), self.counts(case)) > UNLIKE_ABOVE

    def cohort(self, case: Case) -> Cohort:
        """The counted reference of a case that has one."""
        cohort = cohort_of(case.reference)
        assert cohort
        return cohort

    def counts(self, case: Case) -> CountRows:
        """A row for the questioned text, then one for each known text."""
        vocabulary = self.cohort(case).space.vocabulary
        return np.array([counted(sample, vocabulary).counts for sample in case.samples])
