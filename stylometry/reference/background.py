"""A language's aggregate statistics, used by the method ``background`` in place of a reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.references import Passage
from samehand.stylometry.features.space import UNIT, Space, Vectors
from samehand.stylometry.reference.cohort import build_cohort, main_directions
from samehand.stylometry.reference.packing import pack_arrays, unpack_arrays
from samehand.stylometry.text.languages import listed_languages

_DIRECTIONS = 24
_RIDGE = 0.01
# Coarse steps lose nothing that matters, and compress to half the size.
_STEP = UNIT / 250


@dataclass(frozen=True, eq=False)
class CountedBackground:
    """Feature frequencies, variances and principal directions. It contains no text."""

    space: Space
    directions: NDArray[np.int16]
    """The principal directions of variation between genres, and within one author."""

    @cached_property
    def rows(self) -> Vectors:
        """The directions as vectors."""
        return self.directions.astype(np.float32)

    @cached_property
    def precision(self) -> NDArray[np.floating]:
        """For each family, the matrix that regresses a text on the rows."""
        gram = self.space.products(self.rows, self.rows)
        return np.linalg.inv(gram + _RIDGE * np.eye(len(self.rows)))

    def packed(self) -> bytes:
        """The bytes of a ``background.npz``."""
        return pack_arrays({"directions": self.directions, **self.space.arrays()}, level=9)


@cache
def shipped_background(code: str) -> CountedBackground | None:
    """The background that comes with the package for a language, if there is one."""
    path = files("samehand.configs") / "languages" / code / "background.npz"
    if code not in listed_languages() or not path.is_file():
        return None
    arrays = unpack_arrays(path.read_bytes())
    return CountedBackground(Space.from_arrays(arrays), arrays["directions"])


def build_background(
    genres: Sequence[Sequence[Passage]], code: str, views: tuple[str, ...]
) -> CountedBackground:
    """Computes a language's statistics from passages of several genres."""
    cohort = build_cohort([passage for genre in genres for passage in genre], code, views)
    space, rows = cohort.space, cohort.rows[: len(cohort)]
    together = (cohort.groups[:, None] == cohort.groups).astype(np.float32)
    within = np.rint(rows - together @ rows / together.sum(axis=1, keepdims=True))
    varying = np.vstack([within, cohort.drift], dtype=np.float32)
    parts = np.split(rows, np.cumsum([len(genre) for genre in genres])[:-1])
    means = np.rint([part.mean(axis=0) for part in parts])
    directions = np.vstack(
        [
            main_directions(space, means, len(genres) - 1),
            main_directions(space, varying, _DIRECTIONS),
        ]
    )
    return CountedBackground(space, (np.rint(directions / _STEP) * _STEP).astype(np.int16))
