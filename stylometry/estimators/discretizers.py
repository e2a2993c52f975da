"""Four ways to cut numeric features into numbered bins."""

import math
from abc import ABCMeta, abstractmethod
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from samehand.stylometry.estimators.splits import argmax_first, midpoint, total_entropy


class Discretizer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator, metaclass=ABCMeta):
    """Maps each value to the number of its bin, from 0. A value on a cut goes to the lower bin.

    After ``fit``, ``cut_points_`` holds a sorted array for each feature, and ``n_bins_`` the
    number of bins of each.
    """

    cut_points_: list[np.ndarray]

    @abstractmethod
    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Finds each feature's cut points."""

    @property
    def n_bins_(self) -> np.ndarray:
        return np.array([len(cuts) + 1 for cuts in self.cut_points_])

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Replaces each value by the number of its bin."""
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float64, reset=False)
        columns = zip(self.cut_points_, values.T, strict=True)
        return np.column_stack([np.searchsorted(cuts, column) for cuts, column in columns])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags


class _Binning(Discretizer):
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_bins": [Interval(Integral, 2, None, closed="left")]
    }

    def __init__(self, n_bins: int = 10) -> None:
        self.n_bins = n_bins

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        self._validate_params()
        values = validate_data(self, X, dtype=np.float64)
        self.cut_points_ = [self._cut(column) for column in values.T]
        return self

    @abstractmethod
    def _cut(self, column: np.ndarray) -> np.ndarray: ...


class EqualWidthDiscretizer(_Binning):
    """Cuts each feature's range into ``n_bins`` equal intervals. A constant feature gets one.

    >>> EqualWidthDiscretizer(n_bins=2).fit([[0], [1], [10]]).cut_points_
    [array([5.])]
    """

    def _cut(self, column: np.ndarray) -> np.ndarray:
        low, high = column.min(), column.max()
        return np.linspace(low, high, self.n_bins + 1)[1:-1] if low < high else np.empty(0)


class EqualFrequencyDiscretizer(_Binning):
    """Cuts each feature into ``n_bins`` bins that hold about as many rows each.

    Equal values stay together, and the rows left after each cut are shared anew among the bins
    left. So a rare word, zero in most rows, still gets several bins for its other values.

    >>> EqualFrequencyDiscretizer(n_bins=2).fit([[0], [1], [2], [10]]).cut_points_
    [array([1.5])]
    """

    def _cut(self, column: np.ndarray) -> np.ndarray:
        values, counts = np.unique(column, return_counts=True)
        rows_up_to = counts.cumsum()
        cuts, start, binned = [], 0, 0
        for bins_left in range(min(self.n_bins, len(values)), 1, -1):
            target = binned + (len(column) - binned) / bins_left
            stop = len(values) - bins_left + 1  # Keeps a value for each later bin.
            last = start + int(np.abs(rows_up_to[start:stop] - target).argmin())
            cuts.append(midpoint(values[last], values[last + 1]))
            start, binned = last + 1, rows_up_to[last]
        return np.array(cuts)


class _MDLDiscretizer(Discretizer):
    """Recursively cuts at the point of least class entropy, while the MDL criterion allows it."""

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        values, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        membership = np.eye(len(classes))[codes]
        self.cut_points_ = [self._cut(column, membership) for column in values.T]
        return self

    def _cut(self, column: np.ndarray, membership: np.ndarray) -> np.ndarray:
        order = column.argsort(kind="stable")
        values = column[order]
        before = np.vstack([np.zeros(membership.shape[1]), membership[order].cumsum(axis=0)])
        steps = np.flatnonzero(values[1:] > values[:-1]) + 1
        cuts, spans = [], [(0, len(values))]
        while spans:
            start, stop = spans.pop()
            places = steps[(steps > start) & (steps < stop)]
            if not places.size or np.count_nonzero(before[stop] - before[start]) == 1:
                continue
            left, right = before[places] - before[start], before[stop] - before[places]
            best = argmax_first(-total_entropy(left) - total_entropy(right))
            cut_cost = np.log2(stop - start - 1)
            # An exact tie is cut, as Weka's rounding mostly has it.
            if self._bits_saved(left[best], right[best]) > cut_cost - 1e-9:
                place = places[best]
                cuts.append(midpoint(values[place - 1], values[place]))
                spans += [(start, place), (place, stop)]
        return np.sort(cuts)

    @abstractmethod
    def _bits_saved(self, left: np.ndarray, right: np.ndarray) -> float:
        """How much shorter the class labels' description is in two parts, given their counts."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class FayyadIraniDiscretizer(_MDLDiscretizer):
    """Supervised cuts by Fayyad and Irani's MDL rule (IJCAI 1993).

    A feature that says too little about the class gets no cut.

    >>> X, y = [[value] for value in range(8)], list("aaaabbbb")
    >>> FayyadIraniDiscretizer().fit(X, y).cut_points_
    [array([3.5])]
    """

    def _bits_saved(self, left: np.ndarray, right: np.ndarray) -> float:
        def cost(counts: np.ndarray) -> float:
            # The labels, and a code book with an entry of average length for each class present.
            return float(total_entropy(counts) * (1 + np.count_nonzero(counts) / counts.sum()))

        whole = left + right
        class_assignments = 3 ** int(np.count_nonzero(whole)) - 2
        return cost(whole) - cost(left) - cost(right) - math.log2(class_assignments)


class KononenkoDiscretizer(_MDLDiscretizer):
    """Supervised cuts by Kononenko's MDL measure (IJCAI 1995), which counts label sequences.

    >>> X, y = [[value] for value in range(8)], list("aaaabbbb")
    >>> KononenkoDiscretizer().fit(X, y).cut_points_
    [array([3.5])]
    """

    def _bits_saved(self, left: np.ndarray, right: np.ndarray) -> float:
        whole = left + right
        classes = np.count_nonzero(whole)

        def cost(counts: np.ndarray) -> float:
            # Possible class counts times the orders of these; the two factors' n! cancel.
            nats = gammaln(counts.sum() + classes) - gammaln(classes) - gammaln(counts + 1).sum()
            return float(nats / np.log(2))

        return cost(whole) - cost(left) - cost(right)
