"""Distances from one vector of relative frequencies to each row of a table."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def _ratio(above: Floats, below: Floats, *, empty: float) -> Floats:
    return np.divide(above, below, out=np.full(above.shape, empty, float), where=below > 0)


def _minkowski(vector: Floats, rows: Floats, power: float) -> Floats:
    return (np.abs(rows - vector) ** power).sum(axis=1) ** (1 / power)


def _cosine(vector: Floats, rows: Floats, _: float) -> Floats:
    lengths = np.sqrt((rows * rows).sum(axis=1) * (vector * vector).sum())
    distances = 1 - _ratio((rows * vector).sum(axis=1), lengths, empty=0)
    return np.where((rows == vector).all(axis=1), 0, np.maximum(distances, 0))


def _canberra(vector: Floats, rows: Floats, _: float) -> Floats:
    return _ratio(np.abs(rows - vector), rows + vector, empty=0).sum(axis=1)


def _min_max(vector: Floats, rows: Floats, _: float) -> Floats:
    minima, maxima = np.minimum(rows, vector), np.maximum(rows, vector)
    return 1 - _ratio(minima.sum(axis=1), maxima.sum(axis=1), empty=1)


# The third argument is Minkowski's power. Equal vectors, even empty ones, are at distance 0.
DISTANCES: dict[str, Callable[[Floats, Floats, float], Floats]] = {
    "euclidean": lambda vector, rows, _: _minkowski(vector, rows, 2),
    "manhattan": lambda vector, rows, _: np.abs(rows - vector).sum(axis=1),
    "minkowski": _minkowski,
    "cosine": _cosine,
    "canberra": _canberra,
    "minmax": _min_max,
}
