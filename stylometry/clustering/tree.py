"""The tree of a collection's texts, by average linkage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from samehand.stylometry.clustering.likeness import Matrix

Labels = NDArray[np.intp]
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes 0 to n - 1 are the texts, and fork f is node n + f. The closest forks come first."""

    forks: list[tuple[int, int]]
    scores: Floats
    """At each fork, the mean score between its two sides."""

    @classmethod
    def grow(cls, scores: Matrix) -> "Tree":
        """Joins the two most alike groups, again and again."""
        if len(scores) < 2:
            return cls([], np.empty(0))
        pairs = squareform(scores, checks=False).astype(np.float64)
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

    def groups(self, joins: Sequence[bool]) -> Labels:
        """Each text's group: the highest node over it under which every fork ``joins``."""
        labels, whole = np.arange(len(self)), [True] * len(self)
        for node, (left, right) in enumerate(self.forks, len(self)):
            whole.append(joins[node - len(self)] and whole[left] and whole[right])
            if whole[node]:
                labels[self.texts_under[node]] = node
        return np.unique(labels, return_inverse=True)[1]

    def pruned(self, kept: Sequence[int]) -> tuple["Tree", list[int]]:
        """The tree of the ``kept`` texts, numbered in that order; and its forks' numbers here."""
        now = {text: place for place, text in enumerate(kept)}
        forks: list[tuple[int, int]] = []
        origins = []
        for fork, sides in enumerate(self.forks):
            left = [now[side] for side in sides if side in now]
            if len(left) == 2:
                forks.append((left[0], left[1]))
                origins.append(fork)
                now[len(self) + fork] = len(kept) + len(forks) - 1
            elif left:
                now[len(self) + fork] = left[0]
        return Tree(forks, self.scores[origins]), origins
