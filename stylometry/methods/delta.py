"""Cosine Delta (Smith and Aldridge 2011)."""

import numpy as np

from samehand.stylometry.core.cases import Case, Figures

_WORDS = 300


def measure(case: Case) -> Figures:
    """The cosine between z-scored frequencies of the most common words."""
    assert case.cohort
    vocabulary = case.cohort.space.vocabulary
    columns = vocabulary.columns_of_first("words", "function_words")
    own = [sample.counts(vocabulary)[columns] for sample in case.samples]
    others = case.cohort.counts[~case.own_passages, columns]
    counts = np.vstack([own[0], np.sum(own[1:], axis=0), others], dtype=np.float64)
    shares = counts[:, :-1][:, :_WORDS] / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    spread = shares[2:].std(axis=0)
    questioned, known = (shares[:2] - shares[2:].mean(axis=0))[:, spread > 0] / spread[spread > 0]
    lengths = np.linalg.norm(questioned) * np.linalg.norm(known)
    return {"cosine": float(questioned @ known / lengths) if lengths else 0.0}
