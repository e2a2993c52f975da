"""How good a candidate is on some problems, and the threshold that suits it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.features.distances import Floats
from samehand.stylometry.methods.knn.deviations import vote
from samehand.stylometry.tuning.grid import Candidate

_LEAST_THRESHOLD = 1e-4


class Problems:
    """Labelled problems' ratios, in the shape of the grid with one more axis for the problem."""

    def __init__(self, ratios: Floats, truth: NDArray[np.bool_]) -> None:
        self.ratios = ratios
        self.truth = truth

    def only(self, places: Sequence[int]) -> "Problems":
        """The problems at these places."""
        return Problems(self.ratios.take(places, axis=-1), self.truth.take(places))

    def scores(self, candidate: Candidate, threshold: float) -> list[float]:
        """Each problem's score, exactly as ``verify`` would give it."""
        ballots = self._ballots(candidate).T
        return [vote(ratios[~np.isnan(ratios)].tolist(), threshold) for ratios in ballots]

    def medians(self, candidate: Candidate) -> Floats:
        """The ratio that decides each vote; NaN where every category abstains."""
        ordered = np.sort(self._ballots(candidate), axis=0)
        if not np.isnan(ordered[-1]).any():
            return ordered[len(ordered) // 2]
        voters, each = (~np.isnan(ordered)).sum(axis=0), np.arange(ordered.shape[1])
        return (ordered[(voters - 1) // 2, each] + ordered[voters // 2, each]) / 2

    def _ballots(self, candidate: Candidate) -> Floats:
        return self.ratios[candidate[:3]].take(candidate.variants, axis=0)

    def merit(self, candidate: Candidate, metric: str) -> tuple[float, float]:
        """The metric, and the threshold that gives it."""
        medians = self.medians(candidate)
        threshold = _threshold(medians, self.truth)
        undecided = np.isnan(medians)
        medians[undecided] = threshold
        accuracy = float(np.mean(((medians <= threshold) == self.truth) & ~undecided))
        if metric == "accuracy":
            return accuracy, threshold
        sames, others = np.sort(medians[self.truth]), medians[~self.truth]
        wins = sames.searchsorted(others).sum() + sames.searchsorted(others, "right").sum()
        auc = wins / (2 * len(sames) * len(others))
        return float(auc * accuracy * (1 + undecided.mean())), threshold


def _threshold(medians: Floats, truth: NDArray[np.bool_]) -> float:
    """Accepts as many problems as have one author. The most accurate cut would follow noise."""
    voted = ~np.isnan(medians)
    if not voted.any():
        return 1.0
    ordered, sames = np.sort(medians[voted]), np.count_nonzero(truth[voted])
    around = ordered.take([sames - 1, sames], mode="clip")
    return max(round(float(around.mean()), 6), _LEAST_THRESHOLD)
