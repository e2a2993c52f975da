"""The method ``variation``: do the two sides' counts differ by more than chance?"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figure, Figures
from samehand.stylometry.core.method import Method
from samehand.stylometry.features.counting import count, most_frequent, table
from samehand.stylometry.features.views import VIEWS, views_of
from samehand.stylometry.methods.misfit import outlier_figures, outlier_warnings
from samehand.stylometry.reference.vectors import halves_of

_MAX_WEIGHT = 10
# Shrinks the result towards 0 where few features occur more than once.
_PRIOR_WEIGHT = 3


def excess(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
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
            found[VIEWS[name].family].append(-across)
            found[f"{VIEWS[name].family}_within"].append(within)
            among_known = np.array([excess(texts[1:], text) for text in texts[1:]])
            apart.append(among_known)
            others = among_known[~np.eye(len(among_known), dtype=bool)]
            found["consistency"].append(others.mean() - across if len(others) else 0)
        figures = [Figure(name, float(np.mean(values))) for name, values in found.items()]
        # Without a reference, the most distant pair approximates the distance between strangers.
        distances = np.mean(apart, axis=0)
        return figures + outlier_figures(distances.max() - distances)

    def warnings(self, case: Case, figures: Figures) -> Iterator[Caution]:
        """Warns of an outlier among the known texts."""
        yield from outlier_warnings(case, figures)
