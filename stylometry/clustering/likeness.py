"""How alike each pair of texts is, once what the whole collection shares is taken away."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.clustering.vectors import BLOCKS, Packed

Matrix = NDArray[np.float32]
# In a small collection a text's own spread is unsure, so the usual one counts as this many pairs.
_PRIOR_PAIRS = 3
_TINY = 1e-6


class Likeness(NamedTuple):
    """Two square matrices, both with zeros on the diagonal."""

    cosines: Matrix
    scores: Matrix
    """The cosines as standard scores among both texts' other cosines. A bland text that is a
    little like everything so draws no others to it."""


def block_products(vectors: Sequence[Packed]) -> Matrix:
    """The products of the centred vectors in each block, shaped (block, text, text)."""
    products = np.empty((BLOCKS, len(vectors), len(vectors)), np.float32)
    for block, columns in zip(products, np.split(np.array(vectors), BLOCKS, axis=1), strict=True):
        centred = columns - columns.mean(axis=0, dtype=np.float32)
        np.matmul(centred, centred.T, out=block)
    return products


def likeness_from(products: Matrix) -> Likeness:
    """From the products of all the blocks together, or of a resample of them."""
    others = max(len(products) - 1, 1)
    lengths = np.sqrt(products.diagonal() + _TINY)
    cosines = products / np.outer(lengths, lengths)
    np.fill_diagonal(cosines, 0)
    means = cosines.sum(axis=1) / others
    variances = np.maximum(np.square(cosines).sum(axis=1) / others - means**2, 0)
    prior = _PRIOR_PAIRS / (len(products) + _PRIOR_PAIRS)
    roots = ((1 - prior) * variances + prior * variances.mean() + _TINY) ** 0.25
    scores = (cosines - np.add.outer(means, means) / 2) / np.outer(roots, roots)
    np.fill_diagonal(scores, 0)
    return Likeness(cosines, scores)
