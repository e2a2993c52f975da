"""The methods ``background`` and ``variation``, which run where another lacks its reference."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figure, Figures, for_people, log_length
from samehand.stylometry.core.method import Method, Need
from samehand.stylometry.core.references import Passage
from samehand.stylometry.features.space import UNIT, Space, Vectors
from samehand.stylometry.features.views import VIEWS, views_of
from samehand.stylometry.methods.reference import build_cohort, principal_directions
from samehand.stylometry.methods.vectors import (
    gram_to_cosines,
    halves_of,
    outlier_figures,
    outlier_warnings,
)
from samehand.stylometry.model.packing import pack_arrays, unpack_arrays
from samehand.stylometry.text.hashing import count, most_frequent, table
from samehand.stylometry.text.languages import listed_languages

# --- The shipped statistics of a language

_DIRECTIONS = 24
_RIDGE = 0.01
# Coarse steps lose nothing that matters, and compress to half the size.
_STEP = UNIT / 250


@dataclass(frozen=True, eq=False)
class CountedBackground:
    """Feature frequencies, variances and principal directions. It contains no text."""

    space: Space
    directions: NDArray[np.int16]
    """The principal directions of variation between genres, and within one author."""

    @cached_property
    def rows(self) -> Vectors:
        return self.directions.astype(np.float32)

    @cached_property
    def precision(self) -> NDArray[np.floating]:
        """For each family, the matrix that regresses a text on the rows."""
        gram = self.space.products(self.rows, self.rows)
        return np.linalg.inv(gram + _RIDGE * np.eye(len(self.rows)))

    def packed(self) -> bytes:
        """The bytes of a ``background.npz``."""
        return pack_arrays({"directions": self.directions, **self.space.arrays()}, level=9)


@cache
def shipped_background(code: str) -> CountedBackground | None:
    """The background that comes with the package for a language, if there is one."""
    path = files("samehand.configs") / "languages" / code / "background.npz"
    if code not in listed_languages() or not path.is_file():
        return None
    arrays = unpack_arrays(path.read_bytes())
    return CountedBackground(Space.from_arrays(arrays), arrays["directions"])


def build_background(
    genres: Sequence[Sequence[Passage]], code: str, views: tuple[str, ...]
) -> CountedBackground:
    """Computes a language's statistics from passages of several genres."""
    cohort = build_cohort([passage for genre in genres for passage in genre], code, views)
    space, rows = cohort.space, cohort.rows[: len(cohort)]
    together = (cohort.groups[:, None] == cohort.groups).astype(np.float32)
    within = np.rint(rows - together @ rows / together.sum(axis=1, keepdims=True))
    varying = np.vstack([within, cohort.drift], dtype=np.float32)
    parts = np.split(rows, np.cumsum([len(genre) for genre in genres])[:-1])
    means = np.rint([part.mean(axis=0) for part in parts])
    between_genres = principal_directions(space, means, len(genres) - 1)
    directions = np.vstack([between_genres, principal_directions(space, varying, _DIRECTIONS)])
    return CountedBackground(space, (np.rint(directions / _STEP) * _STEP).astype(np.int16))


# --- The method ``background``

_FAMILIARITY = "familiarity"
# Regularise the ratios where a text's halves hardly correlate.
_MIN_HALVES, _MIN_AGREEMENT = 0.01, 0.06
_LOWEST_RATIO = -0.3
# Chosen on training problems, so that few are flagged without cause.
_UNFAMILIAR_BELOW = 0.2
# Log odds that the background has seen a case's genre: a constant, and the weights of its length
# and of its texts' agreement with themselves. `benchmarks/refit_calibration.py` prints them.
_FAMILIAR_BY_WORDING = {True: (5.2, 1.9, -26.7), False: (4.0, 1.6, -19.7)}


class BackgroundCorrelation(Method):
    """The correlation of the two sides, relative to that between each text's two halves.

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
            texts = np.arange(len(matrix) - 2) // 2
            between_known = matrix[2:, 2:][texts[:, None] != texts]
            among_known.append(min(between_known.mean() / scale, 1) if len(texts) > 2 else 0.0)

        words = math.sqrt(case.questioned.words * np.mean([each.words for each in case.known]))
        length, agreement = log_length(words), float(np.mean(within))
        log_odds = np.dot(_FAMILIAR_BY_WORDING["wording" in self.families], (1, length, agreement))
        familiar = (1 + math.tanh(log_odds / 2)) / 2
        figures = [
            Figure(_FAMILIARITY, familiar),
            for_people("halves.agreement", agreement),
            for_people("halves.length", length),
        ]
        for name, value in {**across, "consistency": float(np.mean(among_known))}.items():
            figures.append(Figure(name, value * familiar))
            figures.append(Figure(f"{name}_unfamiliar", value * (1 - familiar)))
        known = np.mean(list(correlations.values()), axis=0)[2:, 2:]
        wholes = known.reshape(len(known) // 2, 2, -1, 2).sum(axis=(1, 3))
        return figures + outlier_figures(gram_to_cosines(wholes))

    def warnings(self, case: Case, figures: Figures) -> Iterator[Caution]:
        """Warns of an outlier among the known texts, and of an unfamiliar genre."""
        yield from outlier_warnings(case, figures)
        if figures[_FAMILIARITY] < _UNFAMILIAR_BELOW:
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
    by_family = zip(space.vocabulary.family_columns, gram_to_cosines(residual), strict=True)
    return {family: matrix for family, matrix in by_family if family in families}


# --- The method ``variation``

_MAX_WEIGHT = 10
# Shrinks the result towards 0 where few features occur more than once.
_PRIOR_WEIGHT = 3


def excess(first: Floats, second: Floats) -> Floats:
    """Returns, for each row, an effect size of the difference in counts; 0 for one distribution.

    Each feature's chi-square has the expectation 1 by chance, and grows with its count where the
    rates truly differ. Dividing that out leaves an effect size that does not depend on length.
    """
    totals = first + second
    share = (first.sum(axis=-1, keepdims=True) + 1) / (totals.sum(axis=-1, keepdims=True) + 2)
    balance = share * (1 - share)
    weights = np.clip(totals - 1, 0, _MAX_WEIGHT)
    chi_square = (first - totals * share) ** 2 / (np.maximum(totals, 1) * balance)
    effects = (chi_square - 1) / (np.maximum(totals - 1, 1) * 4 * balance)
    return (effects * weights).sum(axis=-1) / (weights.sum(axis=-1) + _PRIOR_WEIGHT)


class Variation(Method):
    """Compares the two sides' counts directly, so it needs no reference and no language data."""

    title = "Differences beyond chance"
    uses_families = True

    def measure(self, case: Case) -> list[Figure]:
        """For each family, the `excess` between the sides and within the texts."""
        found: dict[str, list[float]] = defaultdict(list)
        apart = []
        for name in views_of(self.families):
            halves = [count(half.view(np.uint64)) for half in halves_of(case, name)]
            counts = table(halves, most_frequent(halves))
            texts = counts[0::2] + counts[1::2]
            sizes = texts.sum(axis=1) + 1
            across = np.average(excess(texts[1:], texts[:1]), weights=sizes[1:])
            within = np.average(excess(counts[0::2], counts[1::2]), weights=sizes)
            found[VIEWS[name].family].append(-float(across))
            found[f"{VIEWS[name].family}_within"].append(float(within))
            among_known = np.array([excess(texts[1:], text) for text in texts[1:]])
            apart.append(among_known)
            others = among_known[~np.eye(len(among_known), dtype=bool)]
            found["consistency"].append(others.mean() - across if len(others) else 0)
        figures = [Figure(name, float(np.mean(values))) for name, values in found.items()]
        # Without a reference, the largest distance stands in for that of different authors.
        distances = np.mean(apart, axis=0)
        return figures + outlier_figures(distances.max() - distances)

    def warnings(self, case: Case, figures: Figures) -> Iterator[Caution]:
        yield from outlier_warnings(case, figures)
