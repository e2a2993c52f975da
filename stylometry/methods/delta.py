"""Cosine Delta (Smith and Aldridge 2011)."""

import numpy as np

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.figures import Figure
from samehand.stylometry.methods.cohort import CountingMethod

_WORDS = 300


class CosineDelta(CountingMethod):
    """The cosine between z-scored frequencies of the most common words."""

    title = "Cosine Delta"

    def measure(self, case: Case) -> list[Figure]:
        """The cosine of the two sides, with the reference's means and spreads."""
        cohort = self.cohort(case)
        columns = cohort.space.vocabulary.columns_of_first("words", "function_words")
        own = self.counts(case)[:, columns]
        others = cohort.counts[~case.own_passages, columns]
        counts = np.vstack([own[0], np.sum(own[1:], axis=0), others], dtype=np.float64)
        shares = counts[:, :-1][:, :_WORDS] / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        spread = shares[2:].std(axis=0)
        varying = spread > 0
        questioned, known = (shares[:2] - shares[2:].mean(axis=0))[:, varying] / spread[varying]
        lengths = np.linalg.norm(questioned) * np.linalg.norm(known)
        return [Figure("cosine", questioned @ known / lengths if lengths else 0.0)]
