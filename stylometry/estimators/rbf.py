"""A normalized Gaussian radial basis function network."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


def _activations(values: np.ndarray, centers: np.ndarray, width: float) -> np.ndarray:
    """exp(-|x - c|^2 / (2 width^2)) for each centre c, normalized to sum to 1."""
    return softmax(-cdist(values, centers, "sqeuclidean") / (2 * width**2), axis=1)


class RBFNetworkClassifier(ClassifierMixin, BaseEstimator):
    """An RBF network trained in two stages, after Moody and Darken (Neural Computation, 1989).

    k-means places Gaussian units within each class. Their common width is the mean distance from
    a centre to its nearest neighbour. Their activations, normalized to sum to 1, feed a logistic
    output layer. Distances are Euclidean: scale the features, and one-hot code nominal ones.

    Parameters
    ----------
    units_per_class : the clusters in each class, or fewer if it has fewer distinct rows.
    n_starts : networks trained from different centres; the least training loss is kept.
    C : the inverse of the output layer's ridge penalty.
    max_iter : the limit on the output layer's Newton steps.
    random_state : seeds the centres.

    Examples
    --------
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], list("aabb")
    >>> RBFNetworkClassifier(random_state=0).fit(X, y).predict([[0.9, 0.9], [0.1, 0.9]]).tolist()
    ['a', 'b']
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "units_per_class": [Interval(Integral, 1, None, closed="left")],
        "n_starts": [Interval(Integral, 1, None, closed="left")],
        "C": [Interval(Real, 0, None, closed="neither")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        *,
        units_per_class: int = 2,
        n_starts: int = 3,
        C: float = 1000.0,
        max_iter: int = 200,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.units_per_class = units_per_class
        self.n_starts = n_starts
        self.C = C
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Trains ``n_starts`` networks and keeps the best."""
        self._validate_params()
        values, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("an RBF network needs two classes or more, but y has one class")
        random = check_random_state(self.random_state)
        starts = [self._train(values, classes, random) for _ in range(self.n_starts)]
        self.loss_, self.centers_, self.width_, self.output_ = min(starts, key=lambda s: s[0])
        self.n_iter_ = int(self.output_.n_iter_.max())
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each row's probability of each class in ``classes_``."""
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float64, reset=False)
        return self.output_.predict_proba(_activations(values, self.centers_, self.width_))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Each row's likeliest class."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def _train(
        self, values: np.ndarray, classes: np.ndarray, random: np.random.RandomState
    ) -> tuple[float, np.ndarray, float, LogisticRegression]:
        """Trains one network. Returns its loss, centres, width and output layer."""
        by_class = [self._cluster(values[classes == c], random) for c in np.unique(classes)]
        centers = np.vstack(by_class)
        apart = cdist(centers, centers)
        nearest = np.where(apart > 0, apart, np.inf).min(axis=1)
        width = float(nearest.mean()) if apart.any() else 1.0
        hidden = _activations(values, centers, width)
        output = LogisticRegression(C=self.C, solver="newton-cholesky", max_iter=self.max_iter)
        scores = output.fit(hidden, classes).predict_proba(hidden)
        of_true_class = scores[np.arange(len(classes)), classes].clip(min=1e-300)
        return float(-np.log(of_true_class).mean()), centers, width, output

    def _cluster(self, members: np.ndarray, random: np.random.RandomState) -> np.ndarray:
        distinct = {row.tobytes(): row for row in members}
        if len(distinct) <= self.units_per_class:
            return np.array(list(distinct.values()))
        clusters = KMeans(self.units_per_class, n_init=1, random_state=random)
        return clusters.fit(members).cluster_centers_
