"""Trains the paper's seven classifiers on each cell of the study's grid.

Trials with identical training data share one fitted model.
"""

import hashlib
import warnings
from collections.abc import Iterator, Sequence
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

MAX_LBFGS_STEPS = 10_000
_DISCRETIZERS = {
    "equal_width": EqualWidthDiscretizer,
    "equal_frequency": EqualFrequencyDiscretizer,
    "fayyad_irani": FayyadIraniDiscretizer,
    "kononenko": KononenkoDiscretizer,
}


@dataclass(frozen=True, eq=False)
class DiscretizedTable:
    """``levels`` has each feature's number of bins, or is None for numeric features."""

    values: np.ndarray
    authors: np.ndarray
    levels: tuple[int, ...] | None


def train(
    name: str, training_set: DiscretizedTable, settings: StudySettings
) -> tuple[BaseEstimator, bool]:
    """Fits the named classifier, and returns it with whether its optimiser converged."""
    if not np.ptp(training_set.values, axis=0).any():
        # An MDL discretizer may find no cut at all, and then there is nothing to learn.
        return DummyClassifier().fit(training_set.values, training_set.authors), True
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        model = _fit_classifier(name, training_set, settings)
    return model, not any(issubclass(w.category, ConvergenceWarning) for w in caught)


def _fit_classifier(
    name: str, training_set: DiscretizedTable, settings: StudySettings
) -> BaseEstimator:
    nominal: Literal["all"] | None = None if training_set.levels is None else "all"

    def fit(*steps: BaseEstimator) -> BaseEstimator:
        return make_pipeline(*steps).fit(training_set.values, training_set.authors)

    def fit_encoded(classifier: BaseEstimator, *scalers: BaseEstimator) -> BaseEstimator:
        """Numeric features are scaled, and bins are one-hot encoded."""
        if training_set.levels is None:
            return fit(*scalers, classifier)
        return fit(
            FunctionTransformer(_one_hot, kw_args={"levels": training_set.levels}), classifier
        )

    match name:
        case "naive_bayes" if training_set.levels is None:
            return fit(StandardScaler(), GaussianNB())
        case "naive_bayes":
            return fit(CategoricalNB(min_categories=training_set.levels))
        case "c45":
            return fit(C45Classifier(nominal=nominal))
        case "part":
            return fit(PARTClassifier(nominal=nominal))
        case "knn":
            neighbours = min(settings.neighbours, len(training_set.values))
            return fit_encoded(KNeighborsClassifier(neighbours, algorithm="brute"), MinMaxScaler())
        case "random_forest":
            return fit_encoded(RandomForestClassifier(random_state=settings.seed))
        case "rbf":
            network = RBFNetworkClassifier(n_starts=settings.starts, random_state=settings.seed)
            return fit_encoded(network, StandardScaler())
        case "mlp":
            seeds = range(settings.seed, settings.seed + settings.starts)
            starts = [fit_encoded(_mlp(training_set, seed), StandardScaler()) for seed in seeds]
            return min(starts, key=lambda model: model[-1].loss_)  # By training loss alone.
    raise KeyError(name)


def _mlp(training_set: DiscretizedTable, seed: int) -> MLPClassifier:
    hidden = max(2, (training_set.values.shape[1] + len(np.unique(training_set.authors))) // 2)
    # On tables this small, L-BFGS converges in a fraction of gradient descent's time.
    return MLPClassifier(
        (hidden,),
        activation="tanh",
        solver="lbfgs",
        alpha=0.1,
        max_iter=MAX_LBFGS_STEPS,
        max_fun=2 * MAX_LBFGS_STEPS,
        random_state=seed,
    )


def _one_hot(bins: np.ndarray, levels: tuple[int, ...]) -> np.ndarray:
    columns = [bins[:, [j]] == np.arange(count) for j, count in enumerate(levels) if count > 1]
    return np.hstack(columns).astype(float)


# --- Discretizing


class Discretized(NamedTuple):
    """Training and test values after discretizing. ``levels`` is as in `DiscretizedTable`."""

    training: np.ndarray
    test: np.ndarray
    levels: tuple[int, ...] | None


def discretize(
    scheme: Scheme, mode: str | None, training: FeatureTable, test: FeatureTable
) -> Discretized:
    """Discretizes both sets.

    Mode TLd fits the cuts on the training set, Gd on both sets together, and Id on each separately.
    """
    if scheme.discretizer == "none":
        return Discretized(training.values, test.values, None)
    fitted_on = FeatureTable.stack([training, test]) if mode == "Gd" else training
    cuts = _fit_discretizer(scheme, fitted_on)
    if mode == "Id":
        own = _fit_discretizer(scheme, test)
        test_bins = align_bins(own.transform(test.values), own.n_bins_, cuts.n_bins_)
    else:
        test_bins = cuts.transform(test.values)
    return Discretized(cuts.transform(training.values), test_bins, tuple(cuts.n_bins_.tolist()))


def align_bins(bins: np.ndarray, count: np.ndarray, training_count: np.ndarray) -> np.ndarray:
    """Maps each test bin to the training bin at the same relative position."""
    return (2 * bins + 1) * training_count // (2 * count)


def _fit_discretizer(scheme: Scheme, table: FeatureTable) -> Discretizer:
    options = {} if scheme.bins is None else {"n_bins": scheme.bins}
    return _DISCRETIZERS[scheme.discretizer](**options).fit(table.values, table.authors)


# --- Trials


class AccuracyKey(NamedTuple):
    """One accuracy to measure. ``kind`` is cv, grouped_cv or test; only a test has a mode."""

    group: int
    scheme: Scheme
    kind: str
    test_mode: str | None = None


@dataclass(frozen=True, eq=False)
class StudyTrial:
    """One evaluation: train on ``training_set`` and predict ``values``."""

    estimate: AccuracyKey
    training_set: DiscretizedTable
    values: np.ndarray
    authors: np.ndarray

    def fingerprint(self) -> str:
        """Returns a hash that is equal for trials that would train the same model."""
        training_set = self.training_set
        digest = hashlib.sha256(
            ascii((training_set.levels, training_set.authors.tolist())).encode()
        )
        digest.update(training_set.values.tobytes())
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
    """Yields a trial for each fold, and one on the test set for each test mode."""
    table = group.training
    once = discretize(scheme, "TLd", table, table) if settings.discretize_once else None
    for kind, make_folds in (("cv", random_folds), ("grouped_cv", grouped_folds)):
        for kept, left_out in make_folds(table, settings.folds, settings.seed):
            training, test = table.take(kept), table.take(left_out)
            if once is None:
                coded = discretize(scheme, "TLd", training, test)
            else:
                coded = Discretized(once.training[kept], once.training[left_out], once.levels)
            training_set = DiscretizedTable(coded.training, training.authors, coded.levels)
            estimate = AccuracyKey(group.number, scheme, kind)
            yield StudyTrial(estimate, training_set, coded.test, test.authors)
    if group.test is not None:
        for mode in settings.modes_of(scheme):
            coded = discretize(scheme, mode, table, group.test)
            training_set = DiscretizedTable(coded.training, table.authors, coded.levels)
            estimate = AccuracyKey(group.number, scheme, "test", mode)
            yield StudyTrial(estimate, training_set, coded.test, group.test.authors)


def run_trials(trials: Sequence[StudyTrial], settings: StudySettings) -> list[Fit]:
    """Trains each classifier once for trials that share a fingerprint."""
    fits = []
    # Sums split over threads round differently, and results must not depend on the machine's cores.
    with _thread_pools().limit(limits=1):
        for classifier in settings.classifiers:
            model, converged = train(classifier, trials[0].training_set, settings)
            tallies = tuple(
                Tally(t.estimate, int((model.predict(t.values) == t.authors).sum()), len(t.authors))
                for t in trials
            )
            fits.append(Fit(classifier, converged, tallies))
    return fits


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
