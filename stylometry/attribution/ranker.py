"""Scores a text against each candidate: a cosine, net of how one author's texts vary."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.attribution.parts import Counted
from samehand.stylometry.features.distances import Floats
from samehand.stylometry.features.space import UNIT, CountRows, Space, Vocabulary

_RIDGE = 0.3
# How much chance there is in a profile, for each part and each work behind it. Both were set on
# training texts, so that a candidate with little text neither draws nor repels the others' texts.
_PART_NOISE, _WORK_NOISE = 40, 2
_DILUTION = 2
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Ranker:
    """A linear score for each candidate, over the vectors of ``space``."""

    space: Space
    weights: NDArray[np.float32]
    """One column a candidate."""
    offsets: Floats

    def scores(self, counts: CountRows) -> Floats:
        """One text's score for each candidate."""
        return (self.space.vectors(counts) @ self.weights - self.offsets).round(5)


def fit_ranker(parts: Iterable[Counted], vocabulary: Vocabulary, authors: int) -> Ranker:
    """Learns each candidate's profile.

    Each of ``authors`` needs a part.

    A profile is an author's mean, less the mean author, under the inverse of the covariance within
    authors. There are more features than parts, so all is worked out as mixtures of the parts.
    """
    ordered = sorted(parts, key=lambda part: (part.share.author, part.turn))
    counts = np.array([part.counts for part in ordered])
    owners = np.array([part.share.author for part in ordered])
    sizes = np.bincount(owners, minlength=authors)
    by_work = {part.share.work: part.share.author for part in ordered}
    works = np.bincount(list(by_work.values()), minlength=authors)

    space = Space.fit(vocabulary, counts)
    rows = space.vectors(counts)
    families = vocabulary.family_columns.values()
    gram = np.zeros((len(rows), len(rows)))
    for columns in families:
        gram += rows[:, columns] @ rows[:, columns].T
    scale = UNIT**2 * len(families)
    gram /= scale
    means = np.eye(authors)[owners] / sizes

    def within(mixtures: NDArray[np.floating]) -> NDArray[np.floating]:
        return mixtures - (means.T @ mixtures)[owners]

    scatter = within(within(gram).T)
    scatter[np.diag_indices_from(scatter)] += _RIDGE
    whitened = means - within(np.linalg.solve(scatter, within(gram @ means)))

    # The mean author leans on the candidates whose profiles are surest.
    trust = 1 / (1 + _PART_NOISE / sizes + _WORK_NOISE / works)
    trust /= trust.sum()
    origin = means @ trust
    profiles = whitened - (whitened @ trust)[:, None]
    products = gram @ profiles
    lengths = np.sqrt(np.maximum(((means - origin[:, None]) * products).sum(axis=0), _TINY))
    # Chance makes a profile from few parts longer, and so its cosines smaller.
    factors = np.sqrt(1 + _DILUTION / sizes) / lengths
    weights = rows.T @ (profiles * factors / scale).astype(np.float32)
    return Ranker(space, weights, origin @ products * factors)
