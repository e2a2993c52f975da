"""The dendrogram of a collection's texts, and where it is cut into hands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from samehand.stylometry.model.background import Floats

Labels = NDArray[np.intp]

# All in log10 LR, or shares of one. ``benchmarks/clusters.py --fitted`` chose them.
JOIN_ABOVE = 0.05
_RIVALS, _RIVALS_SHARE, _USUAL_STRANGER = 8, 0.5, -0.5
_PER_TENFOLD_TEXTS, _FOR_ONE_PAIR = 0.3, 0.25


def _best_mean(ratios: Floats) -> Floats:
    """The mean of the highest few along the last axis. Usual strangers make up their number."""
    padding = np.full((*ratios.shape[:-1], _RIVALS), _USUAL_STRANGER, ratios.dtype)
    padded = np.concatenate([ratios, padding], axis=-1)
    return np.asarray(np.partition(padded, -_RIVALS)[..., -_RIVALS:].mean(axis=-1))


@dataclass(frozen=True, eq=False)
class RatioTree:
    """Nodes 0 to n - 1 are the texts, and fork f is node n + f. The closest forks come first."""

    forks: list[tuple[int, int]]
    scores: Floats
    """At each fork, the mean margin between its two sides."""

    @classmethod
    def grow(cls, ratios: Floats) -> "RatioTree":
        """Average linkage on a square matrix of log10 LRs.

        A pair's margin is its ratio less a share of both texts' best ratios, so that a text which
        is a little like many draws none of them to it.
        """
        if len(ratios) < 2:
            return cls([], np.empty(0))
        best = _best_mean(np.where(np.eye(len(ratios), dtype=bool), -np.inf, ratios))
        margins = ratios - _RIVALS_SHARE * np.add.outer(best, best) / 2
        pairs = squareform(margins, checks=False).astype(np.float64)
        rows = linkage(pairs.max() - pairs, "average")
        return cls([(int(row[0]), int(row[1])) for row in rows], pairs.max() - rows[:, 2])

    def __len__(self) -> int:
        return len(self.forks) + 1

    @cached_property
    def texts_under(self) -> list[Labels]:
        """For each node, its texts from left to right."""
        under = list(np.arange(len(self))[:, None])
        for left, right in self.forks:
            under.append(np.concatenate([under[left], under[right]]))
        return under

    def branches(self) -> Iterator[int]:
        """For each fork, a hash that is the same in any tree with just these texts under a fork."""
        return (hash(np.sort(texts).tobytes()) for texts in self.texts_under[len(self) :])

    def hands(self, ratios: Floats, among: int) -> Labels:
        """Each text's group, in a collection of ``among`` texts.

        With r the mean log10 LR over the p pairs between a fork's sides, and s the mean of their
        best ratios with texts outside the fork, the sides are one hand if

            r - a s - b log10(among) - c / sqrt(p) > JOIN_ABOVE

        Essays on one prompt all have high ratios, and so a high s. The last two terms are a prior:
        among more texts, more strangers are alike by chance, and most of all two single texts.
        """
        under, sums, joins = self.texts_under, dict(enumerate(ratios)), []
        for node, (left, right) in enumerate(self.forks, len(self)):
            sizes = np.array([[len(under[left])], [len(under[right])]])
            sides = np.stack([sums.pop(left), sums.pop(right)])
            sums[node], means = sides.sum(axis=0), sides / sizes
            rivals = _best_mean(np.delete(means, under[node], axis=1)).mean()
            prior = _PER_TENFOLD_TEXTS * np.log10(among) + _FOR_ONE_PAIR / np.sqrt(sizes.prod())
            joins.append(
                means[0, under[right]].mean() - _RIVALS_SHARE * rivals - prior > JOIN_ABOVE
            )
        return self._groups(joins)

    def cut(self, clusters: int) -> Labels:
        """Each text's group, when the loosest forks are cut to leave so many."""
        return self._groups([fork < len(self) - clusters for fork in range(len(self.forks))])

    def _groups(self, joins: Sequence[bool]) -> Labels:
        """Each text's group: the highest node over it under which every fork ``joins``."""
        labels, whole = np.arange(len(self)), [True] * len(self)
        for node, (left, right) in enumerate(self.forks, len(self)):
            whole.append(joins[node - len(self)] and whole[left] and whole[right])
            if whole[node]:
                labels[self.texts_under[node]] = node
        return np.unique(labels, return_inverse=True)[1]
