"""Repeats the whole search without each fold, to learn how much of its score is selection."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.evaluation.folds import grouped_folds
from samehand.stylometry.tuning.grid import Grid
from samehand.stylometry.tuning.objective import Problems
from samehand.stylometry.tuning.ratios import Tabulated
from samehand.stylometry.tuning.search import Found, search
from samehand.stylometry.tuning.settings import TuningSettings

_FEWEST_OF_A_KIND = 2


@dataclass(frozen=True)
class Training:
    """The labelled problems of a search, and their folds."""

    ids: list[str]
    problems: Problems
    digests: frozenset[int]
    folds: list[list[int]]
    """Empty where shared texts allow no clean ones."""


class Searched(NamedTuple):
    """What one search found, and the problems that it did not see."""

    held_out: tuple[int, ...]
    """Empty for the search on all problems."""
    found: Found


def gather(
    tables: Iterable[Tabulated], truth: Mapping[str, bool], folds: int, seed: int, place: str
) -> Training:
    """Joins the labelled problems' tables and deals them into folds. Errors name ``place``."""
    # By content, so that neither names nor order reach the search.
    labelled = sorted((t for t in tables if t.id in truth), key=lambda t: (t.digests, truth[t.id]))
    answers = [truth[table.id] for table in labelled]
    sames, others = answers.count(True), answers.count(False)
    if min(sames, others) < _FEWEST_OF_A_KIND:
        raise InputError(
            f"{place}: tuning takes at least {_FEWEST_OF_A_KIND} usable problems of each answer; "
            f"there are {sames} same-author and {others} different-author ones"
        )
    texts = [table.digests for table in labelled]
    return Training(
        [table.id for table in labelled],
        Problems(np.stack([table.ratios for table in labelled], axis=-1), np.array(answers)),
        frozenset().union(*texts),
        grouped_folds(texts, answers, folds, seed) or [],
    )


def search_without(
    held_out: Iterable[int], training: Training, grid: Grid, settings: TuningSettings
) -> Searched:
    """Searches on all the problems but those at the places ``held_out``."""
    held = tuple(sorted(held_out))
    rest = training.problems.only(sorted(set(range(len(training.ids))).difference(held)))
    return Searched(held, search(rest, grid, settings, grid.start.seed))


def nested_scores(training: Training, searches: Iterable[Searched]) -> dict[str, float]:
    """Each problem's score under the config that was found without it."""
    return {
        training.ids[index]: score
        for held, (candidate, threshold, _) in searches
        if held
        for index, score in zip(
            held, training.problems.only(held).scores(candidate, threshold), strict=True
        )
    }
