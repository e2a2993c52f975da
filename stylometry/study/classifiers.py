"""The paper's seven classifiers, set up for numeric or for nominal features."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

from samehand.stylometry.estimators import C45Classifier, PARTClassifier, RBFNetworkClassifier
from samehand.stylometry.study.settings import StudySettings

MAX_LBFGS_STEPS = 10_000


@dataclass(frozen=True, eq=False)
class Task:
    """A training set.

    ``levels`` has each feature's number of bins, or is None for numeric features.
    """

    values: np.ndarray
    authors: np.ndarray
    levels: tuple[int, ...] | None

    @property
    def nominal(self) -> Literal["all"] | None:
        """Which features are bins, in the form that the tree learners take."""
        return None if self.levels is None else "all"


class Trained(NamedTuple):
    """A fitted model, and whether its optimiser reached an optimum."""

    model: BaseEstimator
    converged: bool


def train(classifier: str, task: Task, settings: StudySettings) -> Trained:
    """Fits the named classifier. Restarts of a network are chosen by training loss alone."""
    if not np.ptp(task.values, axis=0).any():
        # An MDL discretizer may find no cut at all, and then there is nothing to learn.
        return Trained(DummyClassifier().fit(task.values, task.authors), converged=True)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        model = _TRAINERS[classifier](task, settings)
    return Trained(model, not any(issubclass(w.category, ConvergenceWarning) for w in caught))


def one_hot(bins: np.ndarray, levels: tuple[int, ...]) -> np.ndarray:
    """One-hot encodes the bins of each feature."""
    columns = [bins[:, [j]] == np.arange(count) for j, count in enumerate(levels) if count > 1]
    return np.hstack(columns).astype(float)


def _coding(task: Task, scaler: BaseEstimator | None) -> BaseEstimator | None:
    if task.levels is None:
        return scaler
    return FunctionTransformer(one_hot, kw_args={"levels": task.levels})


def _fit(task: Task, *steps: BaseEstimator | None) -> BaseEstimator:
    present = [step for step in steps if step is not None]
    return make_pipeline(*present).fit(task.values, task.authors)


def _naive_bayes(task: Task, settings: StudySettings) -> BaseEstimator:
    if task.levels is None:
        return _fit(task, StandardScaler(), GaussianNB())
    return _fit(task, CategoricalNB(min_categories=task.levels))


def _c45(task: Task, settings: StudySettings) -> BaseEstimator:
    return _fit(task, C45Classifier(nominal=task.nominal))


def _knn(task: Task, settings: StudySettings) -> BaseEstimator:
    neighbours = KNeighborsClassifier(min(settings.neighbours, len(task.values)), algorithm="brute")
    return _fit(task, _coding(task, MinMaxScaler()), neighbours)


def _part(task: Task, settings: StudySettings) -> BaseEstimator:
    return _fit(task, PARTClassifier(nominal=task.nominal))


def _random_forest(task: Task, settings: StudySettings) -> BaseEstimator:
    return _fit(task, _coding(task, None), RandomForestClassifier(random_state=settings.seed))


def _rbf(task: Task, settings: StudySettings) -> BaseEstimator:
    network = RBFNetworkClassifier(n_starts=settings.starts, random_state=settings.seed)
    return _fit(task, _coding(task, StandardScaler()), network)


def _mlp(task: Task, settings: StudySettings) -> BaseEstimator:
    hidden = max(2, (task.values.shape[1] + len(np.unique(task.authors))) // 2)
    starts = []
    for start in range(settings.starts):
        # On tables this small, L-BFGS converges in a fraction of gradient descent's time.
        network = MLPClassifier(
            (hidden,),
            activation="tanh",
            solver="lbfgs",
            alpha=0.1,
            max_iter=MAX_LBFGS_STEPS,
            max_fun=2 * MAX_LBFGS_STEPS,
            random_state=settings.seed + start,
        )
        starts.append(_fit(task, _coding(task, StandardScaler()), network))
    return min(starts, key=lambda model: model[-1].loss_)


_TRAINERS: dict[str, Callable[[Task, StudySettings], BaseEstimator]] = {
    "naive_bayes": _naive_bayes,
    "c45": _c45,
    "knn": _knn,
    "part": _part,
    "random_forest": _random_forest,
    "rbf": _rbf,
    "mlp": _mlp,
}
