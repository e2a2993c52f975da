"""PAN's metrics, Cllr, and their confidence intervals."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from samehand.stylometry.core.arrays import Floats

_RESAMPLES = 1000
_MIN_RESAMPLES = 200
_RESAMPLED_CELLS = 2_000_000  # Problems times resamples, in one batch.
_PROBABILITY_CLIP = 1e-6
_NOT_ZERO = 1e-300
# F0.5 weighs a miss by beta squared.
_BETA_SQUARED = 0.25
_Z_95 = 1.96
"""Standard deviations on each side of a 95% interval."""


class Answers:
    """Scores and their true labels. A score of exactly 0.5 is undecided.

    Metrics take a matrix of sample weights, so that the bootstrap computes all resamples at once.
    """

    def __init__(self, truth: ArrayLike, scores: ArrayLike, log10_lrs: ArrayLike | None = None):
        self.order = order = np.lexsort((np.asarray(truth, bool), np.asarray(scores, float)))
        self.same = np.asarray(truth, bool)[order]
        self.scores = np.asarray(scores, float)[order]
        self.log10_lrs = None if log10_lrs is None else np.asarray(log10_lrs, float)[order]
        self._ties = np.flatnonzero(np.diff(self.scores, prepend=-np.inf))

    def measures(self, weights: Floats) -> dict[str, Floats]:
        """Each measure by name; NaN where one is undefined, as AUC is with one class."""
        yes, no = self.scores > 0.5, self.scores < 0.5
        same, total = self.same, weights.sum(axis=-1)
        true_yes, false_yes, true_no, false_no = (
            weights @ np.where(cell, 1.0, 0.0)
            for cell in (yes & same, yes & ~same, no & ~same, no & same)
        )
        correct = true_yes + true_no
        undecided = total - correct - false_yes - false_no
        with np.errstate(divide="ignore", invalid="ignore"):
            sames, others = self._by_score(weights)
            beaten = others.cumsum(axis=-1) - others / 2
            auc = (sames * beaten).sum(axis=-1) / sames.sum(axis=-1) / others.sum(axis=-1)
            c_at_1 = (correct + undecided * correct / total) / total
            f1 = 2 * true_yes / np.maximum(2 * true_yes + false_yes + false_no, 1)
            gained = (1 + _BETA_SQUARED) * true_yes
            lost = _BETA_SQUARED * (false_no + undecided) + false_yes
            f_05_u = gained / np.maximum(gained + lost, _BETA_SQUARED)
            brier = weights @ (self.scores - np.where(same, 1, 0)) ** 2 / total
            found = {
                "accuracy": correct / total,
                "auc": auc,
                "c_at_1": c_at_1,
                "final": auc * c_at_1,
                "f1": f1,
                "f_05_u": f_05_u,
                "brier": brier,
                "pan_overall": (auc + c_at_1 + f1 + f_05_u + 1 - brier) / 5,
            }
            if self.log10_lrs is not None:
                by_truth = np.where(same, weights, 0), np.where(same, 0, weights)
                found["cllr"] = _cllr(self.log10_lrs, *by_truth)
        return found

    def _by_score(self, weights: Floats) -> tuple[Floats, Floats]:
        """Returns the total weight of each class at each distinct score, in ascending order."""
        sames = np.add.reduceat(np.where(self.same, weights, 0), self._ties, axis=-1)
        return sames, np.add.reduceat(weights, self._ties, axis=-1) - sames

    def roc(self) -> tuple[Floats, Floats]:
        """False and true acceptance rates, from (0, 0) to (1, 1)."""
        sames, others = (
            np.append(0, c[::-1].cumsum()) for c in self._by_score(self._unit_weights())
        )
        return others / max(others[-1], 1), sames / max(sames[-1], 1)

    def equal_error_rate(self) -> float:
        """The error rate where false acceptances and false rejections are as common."""
        false_yes, true_yes = self.roc()
        return float(np.interp(1, false_yes + true_yes, false_yes))

    def minimum_cllr(self) -> float:
        """Returns the Cllr after the best monotonic recalibration (isotonic regression)."""
        from scipy.optimize import isotonic_regression

        # Undecided answers share a score but keep their ratios, which are what Cllr measures.
        ranked = self if self.log10_lrs is None else Answers(self.same, self.log10_lrs)
        sames, others = ranked._by_score(self._unit_weights())
        blocks = isotonic_regression(sames / (sames + others), weights=sames + others).blocks
        sames, others = np.add.reduceat([sames, others], blocks[:-1], axis=1)
        ratios = (sames / sames.sum() + _NOT_ZERO) / (others / others.sum() + _NOT_ZERO)
        return float(_cllr(np.log10(ratios), sames, others))

    def intervals(self, seed: int) -> dict[str, list[float]]:
        """Returns each measure's 95% interval, by a percentile bootstrap over problems."""
        rng, size = np.random.default_rng(seed), len(self.scores)
        resamples = max(min(_RESAMPLES, _RESAMPLED_CELLS // size), _MIN_RESAMPLES)
        rows = max(min(resamples, _RESAMPLED_CELLS // size), 1)
        batches = []
        for _ in range(math.ceil(resamples / rows)):
            drawn = rng.integers(size, size=(rows, size)) + np.arange(rows)[:, None] * size
            weights = np.bincount(drawn.ravel(), minlength=rows * size).reshape(rows, size)
            batches.append(self.measures(weights.astype(float)))
        found = {}
        for name in batches[0]:
            values = np.concatenate([batch[name] for batch in batches])
            if len(values := values[~np.isnan(values)]):
                found[name] = np.quantile(values, [0.025, 0.975]).round(6).tolist()
        return found

    def report(self) -> dict[str, float | None]:
        """Every measure, with None for those that are undefined."""
        found = {name: float(value) for name, value in self.measures(self._unit_weights()).items()}
        both = self.same.any() and not self.same.all()
        found.setdefault("cllr", math.nan)
        found["min_cllr"] = self.minimum_cllr() if both else math.nan
        found["eer"] = self.equal_error_rate() if both else math.nan
        return {name: None if math.isnan(x) else round(x, 6) for name, x in found.items()}

    def confusion(self) -> dict[str, dict[str, int]]:
        """Returns the confusion matrix, keyed by the truth and then by the verdict."""
        verdicts = {"same": self.scores > 0.5, "different": self.scores < 0.5}
        verdicts["undecided"] = self.scores == 0.5
        return {
            truth: {
                verdict: int(np.count_nonzero(cases & given)) for verdict, given in verdicts.items()
            }
            for truth, cases in (("same", self.same), ("different", ~self.same))
        }

    def _unit_weights(self) -> Floats:
        return np.ones(len(self.scores))


def _cllr(log10_lrs: Floats, sames: Floats, others: Floats) -> Floats:
    bits = log10_lrs * math.log2(10)
    missed, misled = sames @ np.logaddexp2(0, -bits), others @ np.logaddexp2(0, bits)
    return (missed / sames.sum(axis=-1) + misled / others.sum(axis=-1)) / 2


def log10_odds(probabilities: Sequence[float]) -> Floats:
    """Converts probabilities to log10 odds, clipping them to within 1e-6 of 0 and 1."""
    clipped = np.clip(probabilities, _PROBABILITY_CLIP, 1 - _PROBABILITY_CLIP)
    return np.log10(clipped / (1 - clipped))


def wilson(share: float, size: float) -> tuple[float, float]:
    """Returns the 95% Wilson score interval of a proportion observed in ``size`` cases.

    >>> [round(end, 3) for end in wilson(0, 30)]
    [0.0, 0.114]
    """
    spread = _Z_95 * math.sqrt(max(share * (1 - share), 0) / size + (_Z_95 / size / 2) ** 2)
    middle, scale = share + _Z_95**2 / size / 2, 1 + _Z_95**2 / size
    return max((middle - spread) / scale, 0.0), min((middle + spread) / scale, 1.0)
