"""Array types, and two array functions that NumPy lacks."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Flags = NDArray[np.bool_]
Positions = NDArray[np.intp]


def concatenated_ranges(starts: NDArray[np.integer], sizes: NDArray[np.integer]) -> Positions:
    """Concatenates ``range(start, start + size)`` for each start and size."""
    return np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())


def softmax(values: Floats, axis: int) -> Floats:
    """As ``scipy.special.softmax``, whose import would add a tenth of a second to every start."""
    weights = np.exp(values - values.max(axis=axis, keepdims=True))
    return weights / weights.sum(axis=axis, keepdims=True)
