"""A problem's deviation ratio under every setting of a grid.

A category's ratio does not depend on the other categories or on the threshold, so this table is all
that a search needs. It is what `knn.measure` gives, with counts and distances shared between cells.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.records import Problem
from samehand.stylometry.features.categories import CATEGORIES, Parameters, Subject
from samehand.stylometry.features.counting import CodeCounts, count, most_frequent, table
from samehand.stylometry.features.distances import DISTANCES, Floats
from samehand.stylometry.features.fingerprints import text_digest
from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.methods.knn import Knn, KnnSettings, ratio_of
from samehand.stylometry.methods.registry import METHODS
from samehand.stylometry.text.languages import function_codes, language
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.tuning.grid import Grid

Sides = tuple[tuple[str, ...], tuple[str, ...]]


class Tabulated(NamedTuple):
    """One problem's ratios under every setting of a grid."""

    id: str
    digests: tuple[int, ...]
    """Of the known texts, then of the questioned one."""
    ratios: Floats
    """In the shape of the grid; NaN where a category has nothing to compare."""


def digests_of(problem: Problem) -> tuple[int, ...]:
    """The digests of the known texts, then of the questioned one."""
    return tuple(text_digest(document.text) for document in problem.documents)


def tabulate(problem: Problem, grid: Grid) -> Tabulated:
    """Works out a normalized problem's ratios under every setting of the grid."""
    counts_in = _counter(problem, grid.start.knn)
    known = [document.text for document in problem.known]
    done: dict[Sides, Floats] = {}
    layers = []
    for method, chunks in grid.chunkings:
        kind = METHODS[method]
        assert issubclass(kind, Knn)
        settings = grid.start.knn.model_copy(update={"chunks": chunks})
        known_parts, questioned_parts = kind.chunks(known, problem.questioned.text, settings)
        sides = tuple(known_parts), tuple(questioned_parts)
        if sides not in done:
            done[sides] = _layer(sides, counts_in, grid)
        layers.append(done[sides])
    return Tabulated(problem.id, digests_of(problem), np.array(layers))


def _counter(
    problem: Problem, settings: KnnSettings
) -> Callable[[str, str, Parameters], CodeCounts]:
    code = problem.language or ""
    texts = (Tokens(document.text) for document in problem.documents)
    function = function_codes(code, texts, settings.fallback_function_words)

    @cache
    def subject(text: str) -> Subject:
        return Subject(Reading(Tokens(text), function), language(code), settings)

    @cache
    def counts_in(text: str, category: str, parameters: Parameters) -> CodeCounts:
        return count(CATEGORIES[category].find(subject(text), parameters).codes)

    return counts_in


def _layer(
    sides: Sides, counts_in: Callable[[str, str, Parameters], CodeCounts], grid: Grid
) -> Floats:
    """Returns one chunking's ratios, indexed by distance, k and variant."""
    chunks, parts = sides
    layer = np.full(grid.shape[1:], np.nan)
    if len(chunks) < 2:
        return layer

    @cache
    def tables(category: str, counted: Parameters) -> list[Floats]:
        known = [counts_in(chunk, category, counted) for chunk in chunks]
        sets = ([counts_in(part, category, counted), *known] for part in parts)
        return [table(texts, most_frequent(texts)) for texts in sets]

    for place, (category, parameters) in enumerate(grid.variants):
        wholes = tables(category, parameters.model_copy(update={"top": None}))
        vectors = (_frequencies(whole, parameters.top, grid.start.knn) for whole in wholes)
        if found := [_ratios(rows, grid) for rows in vectors if rows is not None]:
            layer[:, :, place] = _median_low(found)
    return layer


def _frequencies(whole: Floats, top: int | None, settings: KnnSettings) -> Floats | None:
    """``whole`` counts every feature, in the questioned text and then in each chunk."""
    counts = whole
    if top:
        rows = {"both": whole, "known": whole[1:], "questioned": whole[:1]}[settings.top_from]
        totals = rows.sum(axis=0)
        best = np.argsort(-totals, kind="stable")[: min(top, np.count_nonzero(totals))]
        counts = whole.take(np.sort(best), axis=1)
    filled = counts.sum(axis=1) > 0
    if not filled[0] or np.count_nonzero(filled) < 3:
        return None
    sizes = (counts if settings.relative_to == "top" else whole).sum(axis=1)
    return counts[filled] / sizes[filled, None]


def _ratios(vectors: Floats, grid: Grid) -> Floats:
    """By distance and k."""
    power, chunks = grid.start.knn.minkowski_p, vectors[1:]
    by_name = {}
    for name in {name for names in grid.distances for name in names}:
        outer = DISTANCES[name](vectors[0], chunks, power)
        nearest = int(outer.argmin())
        around = DISTANCES[name](chunks[nearest], chunks, power)
        around[nearest] = np.inf
        around.sort()
        least, others = float(outer[nearest]), around[:-1]
        inners = (float(near.sum()) / len(near) for near in (others[:k] for k in grid.neighbours))
        by_name[name] = [ratio_of(least, inner) for inner in inners]
    return np.array([_median_low([by_name[name] for name in names]) for names in grid.distances])


def _median_low(found: Sequence[Floats | list[float]]) -> Floats | list[float]:
    return found[0] if len(found) == 1 else np.sort(np.array(found), axis=0)[(len(found) - 1) // 2]
