"""The values that a search may give each setting of the k-NN verifier."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, TypeVar

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.features.categories import CATEGORIES, Parameters
from samehand.stylometry.verifier.settings import VerifierSettings

T = TypeVar("T")


class Chunking(NamedTuple):
    """A way to cut the known texts: a method, and the number of chunks if that is fixed."""

    method: str
    chunks: int | None


class Variant(NamedTuple):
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
        """The ways to cut the known texts."""
        return _distinct([Chunking(self.start.methods[0], self.start.knn.chunks), *_CHUNKINGS])

    @cached_property
    def distances(self) -> list[tuple[str, ...]]:
        """The sets of distances."""
        return _distinct([self.start.knn.distances, *_DISTANCES])

    @cached_property
    def neighbours(self) -> list[int | None]:
        """The values of ``k``."""
        return _distinct([self.start.knn.k, *_NEIGHBOURS])

    @cached_property
    def variants(self) -> list[Variant]:
        """Every category with every choice of its parameters."""
        found = []
        for name, category in CATEGORIES.items():
            found.append(Variant(name, self.start.knn.parameters[name]))
            ranges = _PARAMETERS.get(name, {})
            for values in product(*ranges.values()):
                given = category.defaults | dict(zip(ranges, values, strict=True))
                found.append(Variant(name, Parameters(**given)))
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
        """``start``, with the searched keys replaced."""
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
