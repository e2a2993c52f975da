"""A genetic search over the grid, and its nested cross-validation.

It uses tournament selection, uniform crossover, mutation and elitism. The whole search is repeated
without each fold, which estimates the score without selection bias.
"""

import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.evaluation.folds import grouped_folds
from samehand.stylometry.methods.knn import vote
from samehand.stylometry.tasks.tuning.grid import Grid, GridPoint, Tabulated

METRICS = {"final": "AUC x c@1", "accuracy": "accuracy"}
_MIN_PER_CLASS = 2
_MIN_THRESHOLD = 1e-4


@dataclass(frozen=True)
class TuningSettings:
    """How long to search, by which metric, and how readily to leave the starting config."""

    budget: int = 10_000
    """Candidates that each search evaluates."""
    folds: int = 10
    metric: str = "final"
    caution: float = 0.3
    """Each change to the config must gain this much, over the square root of the problem count."""

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise InputError(f"metric must be one of {', '.join(METRICS)}, not {self.metric!r}")
        for name, least in (("budget", 1), ("folds", 2), ("caution", 0)):
            if not least <= getattr(self, name) < math.inf:
                raise InputError(f"{name} must be {least} or more, not {getattr(self, name)}")


@dataclass(frozen=True, eq=False)
class RatioTable:
    """Labelled problems' ratios, in the shape of the grid with one more axis for the problem."""

    ratios: Floats
    truth: NDArray[np.bool_]

    def only(self, places: Sequence[int]) -> "RatioTable":
        """Returns the problems at these indices."""
        return RatioTable(self.ratios.take(places, axis=-1), self.truth.take(places))

    def scores(self, candidate: GridPoint, threshold: float) -> list[float]:
        """Each problem's score, exactly as ``verify`` would give it."""
        by_problem = self._category_ratios(candidate).T
        return [vote(ratios[~np.isnan(ratios)].tolist(), threshold) for ratios in by_problem]

    def medians(self, candidate: GridPoint) -> Floats:
        """The ratio that decides each vote; NaN where every category abstains."""
        ordered = np.sort(self._category_ratios(candidate), axis=0)
        if not np.isnan(ordered[-1]).any():
            return ordered[len(ordered) // 2]
        voters, each = (~np.isnan(ordered)).sum(axis=0), np.arange(ordered.shape[1])
        return (ordered[(voters - 1) // 2, each] + ordered[voters // 2, each]) / 2

    def _category_ratios(self, candidate: GridPoint) -> Floats:
        return self.ratios[candidate[:3]].take(candidate.variants, axis=0)

    def evaluate(self, candidate: GridPoint, metric: str) -> tuple[float, float]:
        """Returns the candidate's metric, and the threshold chosen for it."""
        medians = self.medians(candidate)
        threshold = _threshold(medians, self.truth)
        undecided = np.isnan(medians)
        medians[undecided] = threshold
        accuracy = float(np.mean(((medians <= threshold) == self.truth) & ~undecided))
        if metric == "accuracy":
            return accuracy, threshold
        sames, others = np.sort(medians[self.truth]), medians[~self.truth]
        wins = sames.searchsorted(others).sum() + sames.searchsorted(others, "right").sum()
        auc = wins / (2 * len(sames) * len(others))
        return float(auc * accuracy * (1 + undecided.mean())), threshold


def _threshold(medians: Floats, truth: NDArray[np.bool_]) -> float:
    """Picks the threshold that accepts as many problems as are truly same-author.

    Maximising accuracy instead would overfit.
    """
    voted = ~np.isnan(medians)
    if not voted.any():
        return 1.0
    ordered, sames = np.sort(medians[voted]), np.count_nonzero(truth[voted])
    around = ordered.take([sames - 1, sames], mode="clip")
    return max(round(float(around.mean()), 6), _MIN_THRESHOLD)


# --- The genetic search

_POPULATION = 100
_ELITE = 2
_TOURNAMENT = 3
_CROSSOVER, _GENE_SWAP = 0.6, 0.5  # The probability for a pair, and then for each of its genes.
_MUTATION, _GENE_MUTATION = 0.7, 0.08
_SHARED_GENES = 3

_Genome = list[int]
"""Chunking, distances and k; whether each category votes; and each category's variant."""


class SearchResult(NamedTuple):
    """The best candidate of a search, with the threshold that suits it."""

    candidate: GridPoint
    threshold: float
    history: list[tuple[int, float]]
    """After each generation: the evaluations so far, and the fittest candidate's score."""


class _Rated(NamedTuple):
    genome: _Genome
    fitness: float


def search(problems: RatioTable, grid: Grid, settings: TuningSettings, seed: int) -> SearchResult:
    """Returns the fittest candidate found, starting from the grid's initial config.

    Each change from that config is penalised, more so with fewer problems, since among thousands of
    candidates most small gains are chance.
    """
    cost = settings.caution / math.sqrt(len(problems.truth))
    places = list(grid.by_category.values())
    switches = slice(_SHARED_GENES, _SHARED_GENES + len(places))
    choices = (*grid.shape[:_SHARED_GENES], *[2] * len(places), *map(len, places))
    highest = [size - 1 for size in choices]
    rng = random.Random(seed)

    def decoded(genome: _Genome) -> GridPoint:
        if sum(genome[switches]) % 2 == 0:  # A majority needs an odd number.
            genome[rng.randrange(switches.start, switches.stop)] ^= 1
        genes = zip(places, genome[switches], genome[switches.stop :], strict=True)
        variants = tuple(own[at] for own, votes, at in genes if votes)
        return GridPoint(genome[0], genome[1], genome[2], variants)

    tried: dict[GridPoint, tuple[float, float, float]] = {}
    history: list[tuple[int, float]] = []
    elite: list[_Rated] = []
    offspring = _first_generation(grid, highest, rng)
    spent = 0
    while offspring := offspring[: settings.budget - spent]:
        population = list(elite)
        for genome in offspring:
            if (candidate := decoded(genome)) not in tried:
                score, threshold = problems.evaluate(candidate, settings.metric)
                tried[candidate] = score - cost * grid.changes(candidate), score, threshold
            population.append(_Rated(genome, tried[candidate][0]))
        spent += len(offspring)
        elite = sorted(population, key=lambda rated: rated.fitness, reverse=True)[:_ELITE]
        history.append((spent, tried[decoded(elite[0].genome)][1]))
        offspring = _offspring(population, highest, rng)
    best = decoded(elite[0].genome)
    return SearchResult(best, tried[best][2], history)


def _offspring(population: Sequence[_Rated], highest: _Genome, rng: random.Random) -> list[_Genome]:
    """Copies of the winners of small tournaments, crossed in pairs and mutated."""
    offspring = []
    for _ in range(_POPULATION):
        rivals = [rng.choice(population) for _ in range(_TOURNAMENT)]
        offspring.append(list(max(rivals, key=lambda rated: rated.fitness).genome))
    for first, second in zip(offspring[0::2], offspring[1::2], strict=True):
        if rng.random() < _CROSSOVER:
            for at in range(len(first)):
                if rng.random() < _GENE_SWAP:
                    first[at], second[at] = second[at], first[at]
    return [
        _mutated(genome, highest, _GENE_MUTATION, rng) if rng.random() < _MUTATION else genome
        for genome in offspring
    ]


def _mutated(genome: _Genome, highest: _Genome, chance: float, rng: random.Random) -> _Genome:
    genes = zip(genome, highest, strict=True)
    return [rng.randint(0, most) if rng.random() < chance else gene for gene, most in genes]


def _first_generation(grid: Grid, highest: _Genome, rng: random.Random) -> list[_Genome]:
    """Returns the initial config, each category alone, and ever more mutated configs."""
    voting = [int(own[0] in grid.first.variants) for own in grid.by_category.values()]
    zeros = [0] * len(voting)
    start = [0, 0, 0, *voting, *zeros]
    alone = [
        [chunking, 0, 0, *zeros[:at], 1, *zeros[at + 1 :], *zeros]
        for chunking in range(len(grid.chunkings))
        for at in range(len(voting))
    ]
    count = _POPULATION // 2
    mutants = [_mutated(start, highest, n / count, rng) for n in range(1, count)]
    return [start, *alone, *mutants]


# --- Nested cross-validation


@dataclass(frozen=True)
class TuningSet:
    """The labelled problems of a search, and their folds."""

    ids: list[str]
    problems: RatioTable
    digests: frozenset[int]
    folds: list[list[int]]
    """Empty if shared texts make independent folds impossible."""


class FoldSearch(NamedTuple):
    """What one search found, and the problems that it did not see."""

    held_out: tuple[int, ...]
    """Empty for the search on all problems."""
    found: SearchResult


def build_tuning_set(
    tables: Iterable[Tabulated], truth: Mapping[str, bool], folds: int, seed: int, place: str
) -> TuningSet:
    """Stacks the labelled problems' tables and splits them into folds. Errors name ``place``."""
    # By content, so that neither names nor order reach the search.
    labelled = sorted((t for t in tables if t.id in truth), key=lambda t: (t.digests, truth[t.id]))
    answers = [truth[table.id] for table in labelled]
    sames, others = answers.count(True), answers.count(False)
    if min(sames, others) < _MIN_PER_CLASS:
        raise InputError(
            f"{place}: tuning takes at least {_MIN_PER_CLASS} usable problems of each answer; "
            f"there are {sames} same-author and {others} different-author ones"
        )
    texts = [table.digests for table in labelled]
    return TuningSet(
        [table.id for table in labelled],
        RatioTable(np.stack([table.ratios for table in labelled], axis=-1), np.array(answers)),
        frozenset().union(*texts),
        grouped_folds(texts, answers, folds, seed) or [],
    )


def search_without(
    held_out: Iterable[int], training: TuningSet, grid: Grid, settings: TuningSettings
) -> FoldSearch:
    """Searches on all the problems but those at the places ``held_out``."""
    held = tuple(sorted(held_out))
    rest = training.problems.only(sorted(set(range(len(training.ids))).difference(held)))
    return FoldSearch(held, search(rest, grid, settings, grid.start.seed))


def nested_scores(training: TuningSet, searches: Iterable[FoldSearch]) -> dict[str, float]:
    """Each problem's score under the config that was found without it."""
    scores: dict[str, float] = {}
    for held_out, (candidate, threshold, _) in searches:
        if held_out:
            found = training.problems.only(held_out).scores(candidate, threshold)
            scores.update(zip((training.ids[at] for at in held_out), found, strict=True))
    return scores
