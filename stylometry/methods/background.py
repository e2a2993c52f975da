"""Do Q and K depart from their language's usual frequencies in the same way?"""

import math

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.calibration.terms import log_length
from samehand.stylometry.core.cases import Case, Figures
from samehand.stylometry.methods.misfit import correlations_of, misfit_figures

Floats = NDArray[np.float64]
FAMILIARITY = "familiarity"
_LEAST_AGREEMENT = 0.06
# Log odds that the background has seen a case's genre: a constant, and the weights of its length
# and of its texts' agreement with themselves. `benchmarks/refit_calibration.py` prints them.
_FAMILIAR_BY_WORDING = {True: (5.2, 1.9, -26.7), False: (4.0, 1.6, -19.7)}


def measure(case: Case, families: tuple[str, ...]) -> Figures:
    """How well Q agrees with K, as a share of how well each text's two halves agree.

    In a genre that the background has not seen, any two texts depart from it alike, and their
    halves agree more than is usual. So each figure is split by how familiar the genre seems.
    """
    across, within, among_known = {}, [], []
    correlations = _correlations(case, families)
    for family, matrix in correlations.items():
        halves = np.maximum(matrix.diagonal(1)[::2], 0) + 0.01
        within.append(math.sqrt(halves[0] * halves[1:].mean()))
        scale = within[-1] + _LEAST_AGREEMENT
        across[family] = min(max(matrix[:2, 2:].mean() / scale, -0.3), 1)
        among_known.append(min(_between_texts(matrix[2:, 2:]) / scale, 1))

    words = math.sqrt(case.questioned.words * np.mean([sample.words for sample in case.known]))
    signs = 1, log_length(words), float(np.mean(within))
    familiar = (1 + math.tanh(np.dot(_FAMILIAR_BY_WORDING["wording" in families], signs) / 2)) / 2
    figures = {FAMILIARITY: familiar, "halves.agreement": signs[2], "halves.length": signs[1]}
    for name, value in {**across, "consistency": float(np.mean(among_known))}.items():
        figures |= {name: value * familiar, f"{name}_unfamiliar": value * (1 - familiar)}
    known = np.mean(list(correlations.values()), axis=0)[2:, 2:]
    wholes = known.reshape(len(known) // 2, 2, -1, 2).sum(axis=(1, 3))
    return figures | misfit_figures(correlations_of(wholes))


def _correlations(case: Case, families: tuple[str, ...]) -> dict[str, Floats]:
    """By family, between all the texts' halves, net of the known effects of genre."""
    assert case.background
    space = case.background.space
    halves = zip(*(case.halves(name) for name in space.vocabulary.views), strict=True)
    vectors = space.vectors(np.array([space.vocabulary.count_buckets(half) for half in halves]))
    to_rows = space.products(vectors, case.background.rows)
    explained = to_rows @ case.background.precision @ to_rows.transpose(0, 2, 1)
    residual = space.products(vectors, vectors) - explained
    by_family = zip(space.vocabulary.family_columns, correlations_of(residual), strict=True)
    return {family: matrix for family, matrix in by_family if family in families}


def _between_texts(halves: Floats) -> float:
    texts = np.arange(len(halves)) // 2
    return float(halves[texts[:, None] != texts].mean()) if len(halves) > 2 else 0.0
