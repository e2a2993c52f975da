"""The grid of the k-NN verifier's settings, and a problem's deviation ratio at each point.

A category's ratio depends on neither the other categories nor the threshold, so a table of these
ratios is all that a search needs. They equal the verifier's own, but counts and distances are
shared between cells.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import Any, NamedTuple, TypeVar

import numpy as np

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Problem
from samehand.stylometry.features.categories import CATEGORIES, CategoryInput, Parameters
from samehand.stylometry.features.views import TaggedText
from samehand.stylometry.filtering.copies import text_digest
from samehand.stylometry.methods.knn import DISTANCES, Knn, KnnSettings, ratio_of
from samehand.stylometry.methods.registry import METHODS
from samehand.stylometry.text.hashing import CodeCounts, count, most_frequent, table
from samehand.stylometry.text.languages import function_codes, language
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.settings import VerifierSettings

T = TypeVar("T")


class Chunking(NamedTuple):
    """A way to cut the known texts: a method, and the number of chunks if that is fixed."""

    method: str
    chunks: int | None


class _Variant(NamedTuple):
    """A category with one choice of its parameters."""

    category: str
    parameters: Parameters


class GridPoint(NamedTuple):
    """A value for every searched setting except the threshold, as indices into a `Grid`."""

    chunking: int
    distances: int
    k: int
    variants: tuple[int, ...]


_CHUNKINGS = (
    Chunking("knn", None),
    Chunking("knn", 3),
    Chunking("knn", 5),
    Chunking("knn_matched", None),
)
_DISTANCES = (
    ("manhattan",),
    ("euclidean",),
    ("cosine",),
    ("canberra",),
    ("manhattan", "cosine", "canberra"),
)
_NEIGHBOURS = (None, 1, 2)
_TOPS = (50, 200, None)
# A category that is missing here is searched with its own defaults.
_PARAMETERS: dict[str, dict[str, tuple[int | None, ...]]] = {
    "F1": {"top": (6, 18)},
    "F2": {"top": (25, None)},
    "F3": {"n": (2, 3, 4), "top": _TOPS},
    "F4": {"k": (2, 3), "top": _TOPS},
    "F5": {"k": (2, 3), "top": _TOPS},
    "F6": {"top": (20, 50, None)},
    "F7": {"n": (2,), "top": _TOPS},
    "F8": {"top": (10, None)},
    "F9": {"n": (1, 2), "top": _TOPS},
    "F10": {"n": (2,), "top": (50, None)},
    "F11": {"n": (2,), "k": (1, 2), "top": _TOPS},
    "F12": {"n": (2,), "k": (1, 2), "top": _TOPS},
}


@dataclass(frozen=True)
class Grid:
    """The values that a search may try.

    Every list begins with the value that ``start`` has, so the search can keep that.
    """

    start: VerifierSettings

    def __post_init__(self) -> None:
        if self.start.decision != "vote":
            raise InputError(
                "tune searches the k-NN verifier, and this config uses another; "
                "start from --config paper, or from a file that extends it"
            )

    @cached_property
    def chunkings(self) -> list[Chunking]:
        return _distinct([Chunking(self.start.methods[0], self.start.knn.chunks), *_CHUNKINGS])

    @cached_property
    def distances(self) -> list[tuple[str, ...]]:
        return _distinct([self.start.knn.distances, *_DISTANCES])

    @cached_property
    def neighbours(self) -> list[int | None]:
        """The values of ``k``."""
        return _distinct([self.start.knn.k, *_NEIGHBOURS])

    @cached_property
    def variants(self) -> list[_Variant]:
        """Every category with every choice of its parameters."""
        found = []
        for name, category in CATEGORIES.items():
            found.append(_Variant(name, self.start.knn.parameters[name]))
            ranges = _PARAMETERS.get(name, {})
            for values in product(*ranges.values()):
                given = category.defaults | dict(zip(ranges, values, strict=True))
                found.append(_Variant(name, Parameters(**given)))
        return _distinct(found)

    @cached_property
    def by_category(self) -> dict[str, list[int]]:
        """The indices of each category's variants."""
        return {
            name: [at for at, variant in enumerate(self.variants) if variant.category == name]
            for name in CATEGORIES
        }

    @property
    def shape(self) -> tuple[int, ...]:
        """The numbers of chunkings, sets of distances, values of ``k`` and variants."""
        return len(self.chunkings), len(self.distances), len(self.neighbours), len(self.variants)

    @cached_property
    def first(self) -> GridPoint:
        """The candidate that stands for ``start``."""
        variants = sorted(self.by_category[name][0] for name in self.start.knn.categories)
        return GridPoint(0, 0, 0, tuple(variants))

    def changes(self, candidate: GridPoint) -> int:
        """In how many settings it differs from ``start``. A category counts as one."""
        altered = set(candidate.variants).symmetric_difference(self.first.variants)
        moved = [at for at in (candidate.chunking, candidate.distances, candidate.k) if at != 0]
        return len(moved) + len({self.variants[at].category for at in altered})

    def settings(self, candidate: GridPoint, threshold: float) -> VerifierSettings:
        """Returns ``start`` with the searched keys replaced."""
        chunking = self.chunkings[candidate.chunking]
        chosen = dict(self.variants[at] for at in candidate.variants)
        knn: dict[str, Any] = {
            "categories": tuple(chosen),
            "parameters": self.start.knn.parameters | chosen,
            "chunks": chunking.chunks,
            "k": self.neighbours[candidate.k],
            "distances": self.distances[candidate.distances],
            "threshold": threshold,
        }
        changes = {"methods": (chunking.method,), "knn": self.start.knn.model_copy(update=knn)}
        return self.start.model_copy(update=changes)


def _distinct(values: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(values))


# --- Tabulating a problem's ratios

_Sides = tuple[tuple[str, ...], tuple[str, ...]]


class Tabulated(NamedTuple):
    """One problem's ratios under every setting of a grid."""

    id: str
    digests: tuple[int, ...]
    """The digests of the known texts, then of the questioned one."""
    ratios: Floats
    """In the shape of the grid; NaN where a category has nothing to compare."""


def digests_of(problem: Problem) -> tuple[int, ...]:
    return tuple(text_digest(document.text) for document in problem.documents)


def tabulate(problem: Problem, grid: Grid) -> Tabulated:
    """Works out a normalized problem's ratios under every setting of the grid."""
    counts_in = _cached_counter(problem, grid.start.knn)
    known = [document.text for document in problem.known]
    done: dict[_Sides, Floats] = {}
    layers = []
    for method, chunks in grid.chunkings:
        kind = METHODS[method]
        assert issubclass(kind, Knn)
        settings = grid.start.knn.model_copy(update={"chunks": chunks})
        known_parts, questioned_parts = kind.chunks(known, problem.questioned.text, settings)
        sides = tuple(known_parts), tuple(questioned_parts)
        if sides not in done:
            done[sides] = _chunking_ratios(sides, counts_in, grid)
        layers.append(done[sides])
    return Tabulated(problem.id, digests_of(problem), np.array(layers))


def _cached_counter(
    problem: Problem, settings: KnnSettings
) -> Callable[[str, str, Parameters], CodeCounts]:
    code = problem.language or ""
    texts = (Tokens(document.text) for document in problem.documents)
    function = function_codes(code, texts, settings.fallback_function_words)

    @cache
    def subject(text: str) -> CategoryInput:
        return CategoryInput(TaggedText(Tokens(text), function), language(code), settings)

    @cache
    def counts_in(text: str, category: str, parameters: Parameters) -> CodeCounts:
        return count(CATEGORIES[category].find(subject(text), parameters).codes)

    return counts_in


def _chunking_ratios(
    sides: _Sides, counts_in: Callable[[str, str, Parameters], CodeCounts], grid: Grid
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
        if found := [_deviation_ratios(rows, grid) for rows in vectors if rows is not None]:
            layer[:, :, place] = _median_low(found)
    return layer


def _frequencies(whole: Floats, top: int | None, settings: KnnSettings) -> Floats | None:
    """Returns the relative frequencies of the ``top`` features; None if too few rows have any.

    ``whole`` counts every feature, in the questioned text and then in each chunk.
    """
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


def _deviation_ratios(vectors: Floats, grid: Grid) -> Floats:
    """Returns the ratios by set of distances and by k. The first vector is the questioned one."""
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
