"""The parameters and input handling that C4.5 and PART share."""

from abc import ABCMeta, abstractmethod
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from samehand.stylometry.estimators.information import first_best
from samehand.stylometry.estimators.splits import TrainingSet

_NUMBERS_OR_NAN = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class TreeLearner(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """The base of the classifiers that grow C4.5 trees."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "confidence": [Interval(Real, 0, 0.5, closed="right")],
        "min_cases": [Interval(Integral, 1, None, closed="left")],
        "nominal": [StrOptions({"all"}), "array-like", None],
    }

    def __init__(
        self,
        *,
        confidence: float = 0.25,
        min_cases: int = 2,
        nominal: Literal["all"] | Sequence[int] | None = None,
    ) -> None:
        self.confidence = confidence
        self.min_cases = min_cases
        self.nominal = nominal

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learns from the rows ``X`` and their classes ``y``."""
        self._validate_params()
        values, labels = validate_data(self, X, y, **_NUMBERS_OR_NAN)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        self._learn(
            TrainingSet(
                values,
                classes,
                nominal=self._nominal_mask(),
                min_cases=self.min_cases,
                confidence=self.confidence,
            )
        )
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each row's probability of each class in ``classes_``."""
        check_is_fitted(self)
        return self._probabilities(validate_data(self, X, reset=False, **_NUMBERS_OR_NAN))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Each row's likeliest class."""
        winners = first_best(self.predict_proba(X).T)
        return self.classes_[winners]

    def describe(self, feature_names: Sequence[str] | None = None) -> str:
        """The fitted model as text. Each leaf shows its class and (cases/errors) in training."""
        check_is_fitted(self)
        if feature_names is None:
            numbered = [f"x{feature}" for feature in range(self.n_features_in_)]
            feature_names = getattr(self, "feature_names_in_", numbered)
        return "\n".join(self._lines(feature_names))

    def _nominal_mask(self) -> np.ndarray:
        mask = np.full(self.n_features_in_, isinstance(self.nominal, str))
        if self.nominal is not None and not isinstance(self.nominal, str):
            try:
                mask[list(self.nominal)] = True
            except IndexError:
                raise ValueError(
                    f"nominal must list columns from 0 to {len(mask) - 1}, got {self.nominal!r}"
                ) from None
        return mask

    def _describe_leaf(self, counts: np.ndarray, fallback: np.ndarray) -> str:
        winner = self.classes_[first_best(counts if counts.any() else fallback)]
        return f"{winner} ({counts.sum():g}/{counts.sum() - counts.max():g})"

    @abstractmethod
    def _learn(self, training: TrainingSet) -> None: ...

    @abstractmethod
    def _probabilities(self, values: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _lines(self, names: Sequence[str]) -> list[str]: ...

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
