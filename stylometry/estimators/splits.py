"""Entropy, and how C4.5 and PART choose a split and estimate a leaf's errors.

After Quinlan, *C4.5: Programs for Machine Learning* (1993), with the treatment of numeric
features from his *Improved Use of Continuous Attributes in C4.5* (JAIR 4, 1996).
"""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

TOLERANCE = 1e-6
_CROWDED_SHARE = 0.3
# Each side of a threshold gets a tenth of an average class's cases, but 25 are always enough.
_SIDE_SHARE, _ENOUGH_CASES = 0.1, 25
PRUNING_MARGIN = 0.1
"""The simpler tree wins unless it is expected to make this many more errors."""


def total_entropy(counts: np.ndarray) -> np.ndarray:
    """Returns entropy in bits times the number of cases, along the last axis."""
    total = counts.sum(axis=-1)
    return (xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)) / np.log(2)


def argmax_first(values: np.ndarray) -> np.ndarray:
    """The first index of the maximum along axis 0. Rounding error does not break a tie."""
    return np.argmax(values >= values.max(axis=0) - 1e-9, axis=0)


def midpoint(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A cut between two values. Adjacent floats have nothing between them, and get the lower."""
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)


class Cases(NamedTuple):
    """Rows of a table. A row whose tested value is missing goes down each branch, in part."""

    rows: np.ndarray
    weights: np.ndarray

    @classmethod
    def all_of(cls, values: np.ndarray) -> "Cases":
        """Every row, at full weight."""
        return cls(np.arange(len(values)), np.ones(len(values)))

    def scaled(self, factors: np.ndarray) -> "Cases":
        """The cases with their weights multiplied; those that come to zero are dropped."""
        kept = factors > 0
        return Cases(self.rows[kept], (self.weights * factors)[kept])


@dataclass(frozen=True, slots=True, eq=False)
class TreeSplit:
    """A test of one feature: a branch for each of ``categories``, or two about ``threshold``."""

    feature: int
    threshold: float = math.nan
    categories: np.ndarray | None = None

    def branches(self, values: np.ndarray, rows: np.ndarray, shares: ArrayLike) -> np.ndarray:
        """How much of each row (axis 0) takes each branch; ``shares`` where the value is missing.

        A category that training never showed takes none.
        """
        column = values[rows, self.feature]
        if self.categories is None:
            taken = np.column_stack([column <= self.threshold, column > self.threshold])
        else:
            taken = column[:, None] == self.categories
        return np.where(np.isnan(column)[:, None], shares, taken)

    def describe(self, branch: int, name: str) -> str:
        """The test of one branch, as in ``upon <= 5``."""
        if self.categories is None:
            return f"{name} {'>' if branch else '<='} {self.threshold:g}"
        return f"{name} = {self.categories[branch]:g}"


class TrainingSet:
    """A training table, with the statistics that tree growing needs for any subset of it."""

    def __init__(
        self,
        values: np.ndarray,
        classes: np.ndarray,
        *,
        nominal: np.ndarray,
        min_cases: int,
        confidence: float,
    ) -> None:
        self.values = values
        self.min_cases = min_cases
        self._confidence = confidence
        self._z = NormalDist().inv_cdf(1 - confidence)
        self._classes = classes
        self._n_classes = int(classes.max()) + 1
        self._nominal, self._numeric = np.flatnonzero(nominal), np.flatnonzero(~nominal)
        self._distinct = [np.unique(column[~np.isnan(column)]) for column in values.T]
        self._width = max((len(self._distinct[j]) for j in self._nominal), default=0)
        # Each nominal value's place among its feature's categories; missing ones come last.
        self._codes = np.full((len(values), len(self._nominal)), self._width)
        for place, feature in enumerate(self._nominal):
            known = ~np.isnan(values[:, feature])
            self._codes[known, place] = self._distinct[feature].searchsorted(values[known, feature])
        # A feature with nearly a category a row would lift the average gain above all others.
        categories = np.array([len(distinct) for distinct in self._distinct])
        crowded = nominal & (categories >= _CROWDED_SHARE * len(values))
        self._in_average_gain = ~crowded | crowded.all()

    def counts(self, cases: Cases) -> np.ndarray:
        """The weight of the cases in each class."""
        return np.bincount(self._classes[cases.rows], cases.weights, self._n_classes).astype(float)

    def divide(self, cases: Cases, split: TreeSplit) -> tuple[list[Cases], np.ndarray]:
        """The cases of each branch, and each branch's share of those whose value is known."""
        known = cases.weights @ split.branches(self.values, cases.rows, 0.0)
        shares = known / known.sum() if known.any() else np.full(len(known), 1 / len(known))
        taken = split.branches(self.values, cases.rows, shares)
        return [cases.scaled(branch) for branch in taken.T], shares

    def expected_errors(self, counts: np.ndarray) -> float:
        """The upper confidence limit of the errors of a leaf with these class counts."""
        total = float(counts.sum())
        return self._upper_limit(total - float(counts.max()), total) if total > TOLERANCE else 0.0

    def _upper_limit(self, errors: float, total: float) -> float:
        if errors < 1:
            # The normal approximation fails here, but the binomial limit for no error is exact.
            with_none = total * (1 - self._confidence ** (1 / total))
            with_one = max(self._upper_limit(1.0, total), 1.0)
            return with_none + errors * (with_one - with_none)
        corrected, z_squared = errors + 0.5, self._z**2
        if corrected >= total:
            return total
        spread = self._z * math.sqrt(corrected * (1 - corrected / total) + z_squared / 4)
        return total * (corrected + z_squared / 2 + spread) / (total + z_squared)

    def best_split(self, cases: Cases) -> TreeSplit | None:
        """The test of highest gain ratio among those of at least average gain, if any gains."""
        counts = self.counts(cases)
        total = counts.sum()
        if total < 2 * self.min_cases - TOLERANCE or total - counts.max() < TOLERANCE:
            return None
        # Both in bits over all the cases. The gain is NaN for a feature that offers no test.
        gain, split_bits, middle = np.full((3, self.values.shape[1]), np.nan)
        if self._width:
            gain[self._nominal], split_bits[self._nominal] = self._nominal_gains(cases)
        if self._numeric.size:
            numeric = self._numeric
            gain[numeric], split_bits[numeric], middle[numeric] = self._numeric_gains(cases)
        usable = ~np.isnan(gain)
        if not (usable & self._in_average_gain).any():
            return None
        bar = gain[usable & self._in_average_gain].mean() - 1e-3 * total
        ratio = np.divide(gain, split_bits, out=np.zeros_like(gain), where=usable & (gain >= bar))
        feature = int(argmax_first(ratio))
        if ratio[feature] < TOLERANCE:
            return None
        seen = self._distinct[feature]
        if feature in self._nominal:
            return TreeSplit(feature, categories=seen)
        # Quinlan moves the threshold down to a value that occurs somewhere in the training set.
        return TreeSplit(feature, float(seen[seen.searchsorted(middle[feature], side="right") - 1]))

    def _nominal_gains(self, cases: Cases) -> tuple[np.ndarray, np.ndarray]:
        features = len(self._nominal)
        shape = (features, self._width + 1, self._n_classes)
        cells = np.ravel_multi_index(
            (np.arange(features), self._codes[cases.rows], self._classes[cases.rows, None]), shape
        )
        table = np.bincount(cells.ravel(), cases.weights.repeat(features), math.prod(shape))
        table = table.reshape(shape)
        known, sizes = table[:, :-1], table.sum(axis=2)
        gain = total_entropy(known.sum(axis=1)) - total_entropy(known).sum(axis=1)
        big_branches = (sizes[:, :-1] >= self.min_cases - TOLERANCE).sum(axis=1)
        return np.where(big_branches >= 2, gain, np.nan), total_entropy(sizes)

    def _numeric_gains(self, cases: Cases) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        block = self.values[np.ix_(cases.rows, self._numeric)]
        order = block.argsort(axis=0, kind="stable")
        block = np.take_along_axis(block, order, axis=0)
        weighted = np.eye(self._n_classes)[self._classes[cases.rows]] * cases.weights[:, None]
        running = np.where(np.isnan(block)[..., None], 0, weighted[order]).cumsum(axis=0)
        known, left = running[-1], running[:-1]  # Axes: place of the cut, feature, class.
        right = known - left
        n_known, n_left, n_right = known.sum(axis=-1), left.sum(axis=-1), right.sum(axis=-1)
        wanted = np.minimum(_ENOUGH_CASES, _SIDE_SHARE * n_known / self._n_classes)
        least = np.maximum(self.min_cases, wanted)
        allowed = (block[1:] > block[:-1]) & (np.minimum(n_left, n_right) >= least - TOLERANCE)
        gains = np.where(
            allowed, total_entropy(known) - total_entropy(left) - total_entropy(right), -np.inf
        )
        best = (argmax_first(gains), np.arange(block.shape[1]))
        # The MDL penalty for choosing a threshold; without it, numeric features win too often.
        gain = gains[best] - np.log2(np.maximum(allowed.sum(axis=0), 1))
        n_missing = np.maximum(cases.weights.sum() - n_known, 0)
        sizes = np.column_stack([n_left[best], n_right[best], n_missing])
        thresholds = midpoint(block[:-1][best], block[1:][best])
        return np.where(gain > TOLERANCE, gain, np.nan), total_entropy(sizes), thresholds
