"""The Delta distances between the rows of a frequency table, as the R package stylo has them.

With z each column's standard scores, and n columns in falling order of frequency (i = 1 … n)::

    Burrows's   sum |z - z'| / n
    Eder's      sum |z - z'| (n - i + 2) / n
    cosine      1 - z·z' / (|z| |z'|)
"""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist, squareform

from samehand.stylometry.tables.options import DELTAS

Floats = NDArray[np.float64]


def standard_scores(frequencies: Floats) -> Floats:
    """By the sample's standard deviation. A column that never varies scores 0 throughout."""
    varies = np.ptp(frequencies, axis=0) > 0
    spread = np.where(varies, frequencies.std(axis=0, ddof=1), np.inf)
    return (frequencies - frequencies.mean(axis=0)) / spread


def delta(frequencies: Floats, name: str) -> Floats:
    """One of `DELTAS` as a square matrix, from two rows or more."""
    scores, columns = standard_scores(frequencies), frequencies.shape[1]
    if name == "cosine":
        # A row that is the very mean has no direction, and so is unrelated to any other.
        return squareform(np.nan_to_num(pdist(scores, "cosine"), nan=1))
    weights = np.arange(columns + 1, 1, -1) if name == "eder" else 1
    return squareform(pdist(scores * weights, "cityblock") / columns)


def deltas(frequencies: Floats) -> dict[str, Floats]:
    """Each of `DELTAS` by its name."""
    return {name: delta(frequencies, name) for name in DELTAS}
