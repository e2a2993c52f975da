"""Principal components of a table's correlation matrix, as stylo's "PCR" has them."""

from typing import NamedTuple

import numpy as np

from samehand.stylometry.tables.deltas import Floats, standard_scores

_MOST_COMPONENTS = 5


class Components(NamedTuple):
    """The first few principal components."""

    scores: Floats
    """Shaped (row, component)."""
    loadings: Floats
    """Shaped (column, component): the correlation of each column with each component."""
    shares: list[float]
    """Of all the variance."""


def principal_components(frequencies: Floats) -> Components | None:
    """None if fewer than two can be had. Each one's largest loading is positive."""
    count = min(_MOST_COMPONENTS, len(frequencies) - 1, frequencies.shape[1])
    if count < 2 or not np.ptp(frequencies, axis=0).any():
        return None
    left, sizes, right = np.linalg.svd(standard_scores(frequencies), full_matrices=False)
    axes = right[:count].T
    scales = sizes[:count] * np.sign(axes[np.abs(axes).argmax(axis=0), range(count)])
    shares = sizes[:count] ** 2 / (sizes**2).sum()
    loadings = axes * scales / np.sqrt(len(frequencies) - 1)
    return Components(left[:, :count] * scales, loadings, shares.tolist())
