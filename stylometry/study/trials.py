"""Breaks the grid into trials, so that each distinct training table is fitted once."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from samehand.stylometry.study.classifiers import Task, train
from samehand.stylometry.study.discretizing import Coded, discretize
from samehand.stylometry.study.groups import Group
from samehand.stylometry.study.sampling import grouped_folds, random_folds
from samehand.stylometry.study.settings import Scheme, StudySettings


class Estimate(NamedTuple):
    """One accuracy to measure. ``kind`` is cv, grouped_cv or test; only a test has a mode."""

    group: int
    scheme: Scheme
    kind: str
    test_mode: str | None = None


@dataclass(frozen=True, eq=False)
class Trial:
    """Train on ``task`` and predict ``values``, towards one estimate."""

    estimate: Estimate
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
    """How many of one trial's rows a model gave to the right author."""

    estimate: Estimate
    correct: int
    total: int


class Fit(NamedTuple):
    """One trained model, and how it did in each trial that shared it."""

    classifier: str
    converged: bool
    tallies: tuple[Tally, ...]


def plan_trials(group: Group, scheme: Scheme, settings: StudySettings) -> Iterator[Trial]:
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
            yield Trial(Estimate(group.number, scheme, kind), task, coded.test, test.authors)
    if group.test is not None:
        for mode in settings.modes_of(scheme):
            coded = discretize(scheme, mode, table, group.test)
            task = Task(coded.training, table.authors, coded.levels)
            estimate = Estimate(group.number, scheme, "test", mode)
            yield Trial(estimate, task, coded.test, group.test.authors)


def run_trials(trials: Sequence[Trial], settings: StudySettings) -> list[Fit]:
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
