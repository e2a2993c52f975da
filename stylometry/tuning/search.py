"""A genetic algorithm over a grid: tournaments, uniform crossover and mutation, with an elite."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from samehand.stylometry.tuning.grid import Candidate, Grid
from samehand.stylometry.tuning.objective import Problems
from samehand.stylometry.tuning.settings import TuningSettings

_POPULATION, _ELITE, _TOURNAMENT = 100, 2, 3
_CROSSOVER, _MUTATION, _GENE_MUTATION = 0.6, 0.7, 0.08
_GENE_SWAP = 0.5
_SHARED_GENES = 3

Genome = list[int]
"""Chunking, distances and k; whether each category votes; and each category's variant."""


class Found(NamedTuple):
    """The best candidate of a search, with the threshold that suits it."""

    candidate: Candidate
    threshold: float
    history: list[tuple[int, float]]
    """After each generation: the evaluations so far, and the fittest candidate's score."""


class _Rated(NamedTuple):
    genome: Genome
    fitness: float


def search(problems: Problems, grid: Grid, settings: TuningSettings, seed: int) -> Found:
    """The fittest of the candidates tried, of which the first is the grid's starting config.

    Each change to that config costs fitness, and more so the fewer the problems: among thousands of
    candidates, most of those that seem a little better are only lucky.
    """
    cost = settings.caution / math.sqrt(len(problems.truth))
    places = list(grid.by_category.values())
    switches = slice(_SHARED_GENES, _SHARED_GENES + len(places))
    choices = (*grid.shape[:_SHARED_GENES], *[2] * len(places), *map(len, places))
    highest = [size - 1 for size in choices]
    rng = random.Random(seed)

    def decoded(genome: Genome) -> Candidate:
        if sum(genome[switches]) % 2 == 0:  # A majority needs an odd number.
            genome[rng.randrange(switches.start, switches.stop)] ^= 1
        genes = zip(places, genome[switches], genome[switches.stop :], strict=True)
        variants = tuple(own[at] for own, votes, at in genes if votes)
        return Candidate(genome[0], genome[1], genome[2], variants)

    tried: dict[Candidate, tuple[float, float, float]] = {}
    history: list[tuple[int, float]] = []
    elite: list[_Rated] = []
    young = _founders(grid, highest, rng)
    spent = 0
    while young := young[: settings.budget - spent]:
        population = list(elite)
        for genome in young:
            if (candidate := decoded(genome)) not in tried:
                score, threshold = problems.merit(candidate, settings.metric)
                tried[candidate] = score - cost * grid.changes(candidate), score, threshold
            population.append(_Rated(genome, tried[candidate][0]))
        spent += len(young)
        elite = sorted(population, key=_fitness, reverse=True)[:_ELITE]
        history.append((spent, tried[decoded(elite[0].genome)][1]))
        young = _offspring(population, highest, rng)
    best = decoded(elite[0].genome)
    return Found(best, tried[best][2], history)


def _fitness(rated: _Rated) -> float:
    return rated.fitness


def _offspring(population: Sequence[_Rated], highest: Genome, rng: random.Random) -> list[Genome]:
    """Copies of the winners of small tournaments, crossed in pairs and mutated."""
    young = []
    for _ in range(_POPULATION):
        rivals = [rng.choice(population) for _ in range(_TOURNAMENT)]
        young.append(list(max(rivals, key=_fitness).genome))
    for first, second in zip(young[0::2], young[1::2], strict=True):
        if rng.random() < _CROSSOVER:
            for at in range(len(first)):
                if rng.random() < _GENE_SWAP:
                    first[at], second[at] = second[at], first[at]
    return [
        _mutated(genome, highest, _GENE_MUTATION, rng) if rng.random() < _MUTATION else genome
        for genome in young
    ]


def _mutated(genome: Genome, highest: Genome, chance: float, rng: random.Random) -> Genome:
    genes = zip(genome, highest, strict=True)
    return [rng.randint(0, most) if rng.random() < chance else gene for gene, most in genes]


def _founders(grid: Grid, highest: Genome, rng: random.Random) -> list[Genome]:
    """The starting config; each category alone, which a crowd would outvote; and ever more
    distant kin of the starting config."""
    voting = [int(own[0] in grid.first.variants) for own in grid.by_category.values()]
    zeros = [0] * len(voting)
    start = [0, 0, 0, *voting, *zeros]
    alone = [
        [chunking, 0, 0, *zeros[:at], 1, *zeros[at + 1 :], *zeros]
        for chunking in range(len(grid.chunkings))
        for at in range(len(voting))
    ]
    count = _POPULATION // 2
    kin = [_mutated(start, highest, n / count, rng) for n in range(1, count)]
    return [start, *alone, *kin]
