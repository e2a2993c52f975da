"""The method ``background``: do both texts deviate from the language's norms in the same way?

Q is the questioned text, and K the known texts.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figure, Figures, for_people
from samehand.stylometry.core.method import Method, Need
from samehand.stylometry.features.lengths import log_length
from samehand.stylometry.methods.misfit import correlations_of, outlier_figures, outlier_warnings
from samehand.stylometry.reference.background import CountedBackground, shipped_background
from samehand.stylometry.reference.vectors import halves_of

Floats = NDArray[np.float64]
FAMILIARITY = "familiarity"
# Regularise the ratios where a text's halves hardly correlate.
_MIN_HALVES, _MIN_AGREEMENT = 0.01, 0.06
_LOWEST_RATIO = -0.3
# Chosen on training problems, so that few are flagged without cause.
_UNFAMILIAR_BELOW = 0.2
# Log odds that the background has seen a case's genre: a constant, and the weights of its length
# and of its texts' agreement with themselves. `benchmarks/refit_calibration.py` prints them.
_FAMILIAR_BY_WORDING = {True: (5.2, 1.9, -26.7), False: (4.0, 1.6, -19.7)}


class BackgroundCorrelation(Method):
    """The correlation of Q with K, relative to the correlation between each text's two halves.

    In a genre that the background lacks, all texts deviate in similar ways, and their halves
    correlate unusually well. So each figure is split in two by the probability that the genre is
    familiar.
    """

    title = "Shared departures from usage"
    needs_language_model = Need.REQUIRED
    uses_families = True

    def language_model(self, language: str) -> CountedBackground | None:
        """The language's shipped background, if it covers a chosen family."""
        background = shipped_background(language)
        # It has no statistics for a family that another package adds.
        if background and background.space.vocabulary.family_columns.keys() & self.families:
            return background
        return None

    def measure(self, case: Case) -> list[Figure]:
        """Each family's agreement, and that of the known texts among themselves."""
        across, within, among_known = {}, [], []
        correlations = _correlations(case, case.language_models[self.name], self.families)
        for family, matrix in correlations.items():
            halves = np.maximum(matrix.diagonal(1)[::2], 0) + _MIN_HALVES
            within.append(math.sqrt(halves[0] * halves[1:].mean()))
            scale = within[-1] + _MIN_AGREEMENT
            across[family] = min(max(matrix[:2, 2:].mean() / scale, _LOWEST_RATIO), 1)
            among_known.append(min(_between_texts(matrix[2:, 2:]) / scale, 1))

        words = math.sqrt(case.questioned.words * np.mean([each.words for each in case.known]))
        length, agreement = log_length(words), float(np.mean(within))
        log_odds = np.dot(_FAMILIAR_BY_WORDING["wording" in self.families], (1, length, agreement))
        familiar = (1 + math.tanh(log_odds / 2)) / 2
        figures = [
            Figure(FAMILIARITY, familiar),
            for_people("halves.agreement", agreement),
            for_people("halves.length", length),
        ]
        for name, value in {**across, "consistency": float(np.mean(among_known))}.items():
            figures.append(Figure(name, value * familiar))
            figures.append(Figure(f"{name}_unfamiliar", value * (1 - familiar)))
        known = np.mean(list(correlations.values()), axis=0)[2:, 2:]
        wholes = known.reshape(len(known) // 2, 2, -1, 2).sum(axis=(1, 3))
        return figures + outlier_figures(correlations_of(wholes))

    def warnings(self, case: Case, figures: Figures) -> Iterator[Caution]:
        """Warns of an outlier among the known texts, and of an unfamiliar genre."""
        yield from outlier_warnings(case, figures)
        if figures[FAMILIARITY] < _UNFAMILIAR_BELOW:
            yield Caution(
                "unfamiliar kind of text",
                "these texts are unlike those behind the language's statistics, "
                "so what they share counts for less",
            )


def _correlations(
    case: Case, background: CountedBackground, families: tuple[str, ...]
) -> dict[str, Floats]:
    """Returns each family's correlations between all text halves, with genre effects removed."""
    space = background.space
    halves = zip(*(halves_of(case, name) for name in space.vocabulary.views), strict=True)
    vectors = space.vectors(np.array([space.vocabulary.count_buckets(half) for half in halves]))
    to_rows = space.products(vectors, background.rows)
    explained = to_rows @ background.precision @ to_rows.transpose(0, 2, 1)
    residual = space.products(vectors, vectors) - explained
    by_family = zip(space.vocabulary.family_columns, correlations_of(residual), strict=True)
    return {family: matrix for family, matrix in by_family if family in families}


def _between_texts(halves: Floats) -> float:
    texts = np.arange(len(halves)) // 2
    return float(halves[texts[:, None] != texts].mean()) if len(halves) > 2 else 0.0
