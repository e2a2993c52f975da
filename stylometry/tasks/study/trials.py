"""The paper's seven classifiers, and the trials in which they are run."""

import hashlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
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
from threadpoolctl import ThreadpoolController

from samehand.stylometry.estimators import C45Classifier, PARTClassifier, RBFNetworkClassifier
from samehand.stylometry.estimators.discretizers import (
    Discretizer,
    EqualFrequencyDiscretizer,
    EqualWidthDiscretizer,
    FayyadIraniDiscretizer,
    KononenkoDiscretizer,
)
from samehand.stylometry.tasks.study.groups import Group, grouped_folds, random_folds
from samehand.stylometry.tasks.study.settings import Scheme, StudySettings
from samehand.stylometry.tasks.study.table import FeatureTable

# --- The paper's seven classifiers, set up for numeric or for nominal features.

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


# --- Discretizes the data, and plans and runs the trials of the grid.
# Trials with identical training data share one fitted model.

_DISCRETIZERS = {
    "equal_width": EqualWidthDiscretizer,
    "equal_frequency": EqualFrequencyDiscretizer,
    "fayyad_irani": FayyadIraniDiscretizer,
    "kononenko": KononenkoDiscretizer,
}


class Coded(NamedTuple):
    """Training and test values after discretizing. ``levels`` is as in `Task`."""

    training: np.ndarray
    test: np.ndarray
    levels: tuple[int, ...] | None


def discretize(
    scheme: Scheme, mode: str | None, training: FeatureTable, test: FeatureTable
) -> Coded:
    """Discretizes both sets.

    Mode TLd fits the cuts on the training set, Gd on both sets together, and Id on each separately.
    """
    if scheme.discretizer == "none":
        return Coded(training.values, test.values, None)
    cuts = _fit_discretizer(
        scheme, FeatureTable.stack([training, test]) if mode == "Gd" else training
    )
    if mode == "Id":
        own = _fit_discretizer(scheme, test)
        test_bins = align_bins(own.transform(test.values), own.n_bins_, cuts.n_bins_)
    else:
        test_bins = cuts.transform(test.values)
    return Coded(cuts.transform(training.values), test_bins, tuple(cuts.n_bins_.tolist()))


def align_bins(bins: np.ndarray, count: np.ndarray, training_count: np.ndarray) -> np.ndarray:
    """Maps each test bin to the training bin at the same relative position."""
    return (2 * bins + 1) * training_count // (2 * count)


def _fit_discretizer(scheme: Scheme, table: FeatureTable) -> Discretizer:
    options = {} if scheme.bins is None else {"n_bins": scheme.bins}
    return _DISCRETIZERS[scheme.discretizer](**options).fit(table.values, table.authors)


class AccuracyKey(NamedTuple):
    """One accuracy to measure. ``kind`` is cv, grouped_cv or test; only a test has a mode."""

    group: int
    scheme: Scheme
    kind: str
    test_mode: str | None = None


@dataclass(frozen=True, eq=False)
class StudyTrial:
    """One evaluation: train on ``task`` and predict ``values``."""

    estimate: AccuracyKey
    task: Task
    values: np.ndarray
    authors: np.ndarray

    def fingerprint(self) -> str:
        """Equal for trials that would train the same model."""
        task = self.task
        digest = hashlib.sha256(ascii((task.levels, task.authors.tolist())).encode())
        digest.update(task.values.tobytes())
        return digest.hexdigest()


class Tally(NamedTuple):
    """The number of correct predictions in one trial."""

    estimate: AccuracyKey
    correct: int
    total: int


class Fit(NamedTuple):
    """One trained model, and how it did in each trial that shared it."""

    classifier: str
    converged: bool
    tallies: tuple[Tally, ...]


def plan_trials(group: Group, scheme: Scheme, settings: StudySettings) -> Iterator[StudyTrial]:
    """The folds, which serve all test modes, and a trial on the test set for each mode."""
    table = group.training
    once = discretize(scheme, "TLd", table, table) if settings.discretize_once else None
    for kind, make_folds in (("cv", random_folds), ("grouped_cv", grouped_folds)):
        for kept, left_out in make_folds(table, settings.folds, settings.seed):
            training, test = table.take(kept), table.take(left_out)
            if once is None:
                coded = discretize(scheme, "TLd", training, test)
            else:
                coded = Coded(once.training[kept], once.training[left_out], once.levels)
            task = Task(coded.training, training.authors, coded.levels)
            yield StudyTrial(
                AccuracyKey(group.number, scheme, kind), task, coded.test, test.authors
            )
    if group.test is not None:
        for mode in settings.modes_of(scheme):
            coded = discretize(scheme, mode, table, group.test)
            task = Task(coded.training, table.authors, coded.levels)
            estimate = AccuracyKey(group.number, scheme, "test", mode)
            yield StudyTrial(estimate, task, coded.test, group.test.authors)


def run_trials(trials: Sequence[StudyTrial], settings: StudySettings) -> list[Fit]:
    """Trains each classifier once for trials that share a fingerprint."""
    fits = []
    # Sums split over threads round differently, and results must not depend on the machine's cores.
    with _thread_pools().limit(limits=1):
        for classifier in settings.classifiers:
            model, converged = train(classifier, trials[0].task, settings)
            tallies = tuple(
                Tally(t.estimate, int((model.predict(t.values) == t.authors).sum()), len(t.authors))
                for t in trials
            )
            fits.append(Fit(classifier, converged, tallies))
    return fits


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
