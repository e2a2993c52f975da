"""Discretizes the data, and plans and runs the trials of the grid.

Trials with identical training data share one fitted model.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from samehand.stylometry.estimators.discretizers import (
    Discretizer,
    EqualFrequencyDiscretizer,
    EqualWidthDiscretizer,
    FayyadIraniDiscretizer,
    KononenkoDiscretizer,
)
from samehand.stylometry.study.classifiers import Task, train
from samehand.stylometry.study.groups import Group, grouped_folds, random_folds
from samehand.stylometry.study.settings import Scheme, StudySettings
from samehand.stylometry.study.table import FeatureTable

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
    cuts = _fit(scheme, FeatureTable.stack([training, test]) if mode == "Gd" else training)
    if mode == "Id":
        own = _fit(scheme, test)
        test_bins = align_bins(own.transform(test.values), own.n_bins_, cuts.n_bins_)
    else:
        test_bins = cuts.transform(test.values)
    return Coded(cuts.transform(training.values), test_bins, tuple(cuts.n_bins_.tolist()))


def align_bins(bins: np.ndarray, count: np.ndarray, training_count: np.ndarray) -> np.ndarray:
    """Maps each test bin to the training bin at the same relative position."""
    return (2 * bins + 1) * training_count // (2 * count)


def _fit(scheme: Scheme, table: FeatureTable) -> Discretizer:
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
