"""Scores a text against each candidate: a cosine, net of how one author's texts vary."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from samehand.stylometry.attribution.parts import Counted
from samehand.stylometry.features.distances import Floats
from samehand.stylometry.features.space import UNIT, CountRows, Space, Vocabulary

DECIMALS = 5
"""Of a score."""
_RIDGE = 0.3
# How much chance there is in a profile, for each part and each work behind it. Both were set on
# training texts, so that a candidate with little text neither draws nor repels the others' texts.
_PART_NOISE, _WORK_NOISE = 40, 2
_DILUTION = 2
_TINY = 1e-9
# With 1,000 candidates there are 5,000 parts, and every whole temporary copy would be 200 MB.
_BLOCK = 250


@dataclass(frozen=True, eq=False)
class Ranker:
    """A linear score for each candidate, over the vectors of ``space``."""

    space: Space
    weights: NDArray[np.float32]
    """One column a candidate."""
    offsets: Floats

    def scores(self, counts: CountRows) -> Floats:
        """One text's score for each candidate."""
        return (self.space.vectors(counts) @ self.weights - self.offsets).round(DECIMALS)


def fit_ranker(parts: Iterable[Counted], vocabulary: Vocabulary, authors: int) -> Ranker:
    """Learns each candidate's profile.

    Each of ``authors`` needs a part.

    A profile is an author's mean, less the mean author, under the inverse of the covariance within
    authors. There are more features than parts, so all is worked out as mixtures of the parts.
    """
    ordered = sorted(parts, key=lambda part: (part.share.author, part.turn))
    widest = np.result_type(*{part.dtype for part in ordered})
    counts = np.empty((len(ordered), len(vocabulary.columns)), widest)
    for row, part in enumerate(ordered):
        counts[row] = part.counts
    sizes = np.bincount([part.share.author for part in ordered], minlength=authors)
    by_work = {part.share.work: part.share.author for part in ordered}
    works = np.bincount(list(by_work.values()), minlength=authors)

    space = Space.fit(vocabulary, counts)
    rows = np.empty(counts.shape, np.int16)  # The vectors are whole numbers of up to `UNIT`.
    for block in _blocks(len(rows)):
        rows[block] = space.vectors(counts[block])
    del counts
    scale = UNIT**2 * len(vocabulary.family_columns)
    profiles = _whitened_means(_gram(rows, vocabulary, scale), sizes)

    # The mean author leans on the candidates whose profiles are surest.
    trust = 1 / (1 + _PART_NOISE / sizes + _WORK_NOISE / works)
    trust /= trust.sum()
    profiles -= (profiles @ trust)[:, None]
    weights = np.empty((len(vocabulary.columns), authors), np.float32)
    squares, offsets = np.zeros(authors), np.zeros(authors)
    for block in _blocks(len(weights)):
        features = rows[:, block].astype(np.float64)
        weights[block] = directions = features.T @ profiles / scale
        means = _by_author(features, sizes)
        origin = trust @ means
        squares += ((means - origin).T * directions).sum(axis=0)
        offsets += origin @ directions
    # Chance makes a profile from few parts longer, and so its cosines smaller.
    factors = np.sqrt(1 + _DILUTION / sizes) / np.sqrt(np.maximum(squares, _TINY))
    weights *= factors
    return Ranker(space, weights, offsets * factors)


def _blocks(count: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, count, _BLOCK)]


def _gram(rows: NDArray[np.int16], vocabulary: Vocabulary, scale: float) -> Floats:
    """The dot product of every two parts. Within a family it is exact in single precision."""
    gram = np.zeros((len(rows), len(rows)))
    for columns in vocabulary.family_columns.values():
        family = rows[:, columns]
        for features in _blocks(family.shape[1]):
            some = family[:, features].astype(np.float32)
            for block in _blocks(len(rows)):
                gram[block, : block.stop] += some[block] @ some[: block.stop].T
    for block in _blocks(len(rows)):
        gram[: block.start, block] = gram[block, : block.start].T
    gram /= scale
    return gram


def _by_author(rows: Floats, sizes: NDArray[np.intp]) -> Floats:
    """The mean of each author's rows, which stand together. ``sizes`` says how many each has."""
    means = np.add.reduceat(rows, np.cumsum(sizes) - sizes)
    means /= sizes[:, None]
    return means


def _whitened_means(gram: Floats, sizes: NDArray[np.intp]) -> Floats:
    """Each author's mean under the inverse of the covariance within authors. Uses up ``gram``."""

    def keep_within(mixtures: Floats) -> Floats:
        """Takes each author's mean off their rows, in place."""
        for block in _blocks(mixtures.shape[1]):
            mixtures[:, block] -= np.repeat(_by_author(mixtures[:, block], sizes), sizes, axis=0)
        return mixtures

    products = keep_within(_by_author(gram, sizes).T)
    scatter = keep_within(keep_within(gram).T)
    scatter[np.diag_indices_from(scatter)] += _RIDGE
    factor = linalg.cho_factor(scatter, overwrite_a=True, check_finite=False)
    whitened = keep_within(linalg.cho_solve(factor, products, overwrite_b=True, check_finite=False))
    whitened *= -1
    owners = np.repeat(np.arange(len(sizes)), sizes)
    whitened[np.arange(len(owners)), owners] += 1 / sizes[owners]
    return whitened
