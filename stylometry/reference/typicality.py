"""Detects an out-of-domain reference, against which any two texts look alike."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.features.space import LEAST_TEXTS, CountRows
from samehand.stylometry.reference.cohort import CountedCohort

Floats = NDArray[np.float64]
# Chosen on training sets, each measured against its own kind and against the others.
MAX_DOMAIN_GAP = 1.5
_MIN_SPREAD = 0.01
# A count that is capped at its expectation falls short of it by this many standard deviations.
_CAPPED_COUNT_BIAS = 0.4
_DOMAIN_VIEWS = (
    ("bare_words", "bare_word_pairs"),
    ("words", "word_pairs"),
    ("masked_pairs", "masked_triples"),
)


def domain_gap(cohort: CountedCohort, counts: CountRows) -> float:
    """Returns a z-score of how much of the reference's common vocabulary both sides lack.

    It is the smaller of the two sides' scores, since only a gap that both share inflates their
    similarity. ``counts`` has the questioned text first, then the known ones.
    """
    gaps = []
    for columns, usual, spread in _norms(cohort):
        gaps.append(
            (_vocabulary_deficit(counts[:, columns], cohort.space.rates[columns]) - usual) / spread
        )
    by_text = np.mean(gaps, axis=0)
    return float(min(by_text[0], by_text[1:].mean()))


@lru_cache(maxsize=8)
def _norms(cohort: CountedCohort) -> list[tuple[slice, float, float]]:
    columns = cohort.space.vocabulary.view_columns
    views = next((some for some in _DOMAIN_VIEWS if some[0] in columns), tuple(columns))
    norms = []
    for at in (columns[view] for view in views):
        lacking = _vocabulary_deficit(
            cohort.counts[:, at], _rates_among_others(cohort, cohort.counts[:, at])
        )
        norms.append((at, float(np.median(lacking)), max(float(lacking.std()), _MIN_SPREAD)))
    return norms


def _rates_among_others(cohort: CountedCohort, counts: CountRows) -> NDArray[np.float32]:
    """For each passage, the rates that the reference would have had without that author."""
    others = (cohort.groups[:, None] != cohort.groups).astype(np.float32)
    totals = others @ counts.astype(np.float32)
    listed = others @ (counts > 0).astype(np.float32) >= LEAST_TEXTS
    return np.where(listed, totals, 0) / np.maximum(totals.sum(axis=1, keepdims=True), 1)


def _vocabulary_deficit(counts: CountRows, rates: NDArray[np.float32]) -> Floats:
    """Minus the log of the share of expected occurrences that are there, allowing for chance."""
    expected = rates[..., :-1] * counts.sum(axis=1, keepdims=True, dtype=np.float32)
    found = np.minimum(counts[:, :-1], np.maximum(expected, 1), dtype=np.float32)
    capped_mean = expected - _CAPPED_COUNT_BIAS * np.sqrt(expected)
    by_chance = np.where(expected > 1, capped_mean, -np.expm1(-expected))
    return np.log((by_chance.sum(axis=1) + 1.0) / (found.sum(axis=1) + 1.0), dtype=np.float64)
