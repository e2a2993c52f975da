"""The Delta distances between the rows of a frequency table, as the R package stylo has them.

With z each column's standard scores, and n columns in falling order of frequency (i = 1 … n)::

    Burrows's   sum |z - z'| / n
    Eder's      sum |z - z'| (n - i + 2) / n
    cosine      1 - z·z' / (|z| |z'|)
"""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist, squareform

Floats = NDArray[np.float64]
DELTAS = {"burrows": "Burrows's Delta", "eder": "Eder's Delta", "cosine": "Cosine Delta"}


def standard_scores(frequencies: Floats) -> Floats:
    """By the sample's standard deviation. A column that never varies scores 0 throughout."""
    varies = np.ptp(frequencies, axis=0) > 0
    spread = np.where(varies, frequencies.std(axis=0, ddof=1), np.inf)
    return (frequencies - frequencies.mean(axis=0)) / spread


def deltas(frequencies: Floats) -> dict[str, Floats]:
    """Each of `DELTAS` as a square matrix, from two rows or more."""
    scores, columns = standard_scores(frequencies), frequencies.shape[1]
    by_rank = np.arange(columns + 1, 1, -1) / columns
    found = {
        "burrows": pdist(scores, "cityblock") / columns,
        "eder": pdist(scores * by_rank, "cityblock"),
        # A row that is the very mean has no direction, and so is unrelated to any other.
        "cosine": np.nan_to_num(pdist(scores, "cosine"), nan=1),
    }
    return {name: squareform(distances) for name, distances in found.items()}
