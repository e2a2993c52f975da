"""Finds the known text that is least like its fellows."""

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.cases import Figures

MISFIT, MISFIT_PART = "known.misfit", "known.misfit_part"


def correlations_of(products: NDArray[np.float64]) -> NDArray[np.float64]:
    lengths = np.sqrt(np.maximum(products.diagonal(axis1=-2, axis2=-1), 1e-9))
    return products / lengths[..., :, None] / lengths[..., None, :]


def misfit_figures(likeness: NDArray[np.float64]) -> Figures:
    """From the known parts' likenesses, where 0 is that of strangers. It takes three parts.

    The figure nears 1 where the others agree well and this one agrees with none of them.
    """
    count = len(likeness)
    if count < 3:
        return {}
    sums = likeness.sum(axis=1) - likeness.diagonal()
    own, rest = sums / (count - 1), (sums.sum() - 2 * sums) / ((count - 1) * (count - 2))
    gaps = (rest - 2 * np.maximum(own, -0.02)) / (np.maximum(rest, 0) + 0.1)
    return {MISFIT: float(gaps.max()), MISFIT_PART: int(gaps.argmax())}
