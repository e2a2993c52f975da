"""The dendrogram of a collection's texts, and where it is cut into hands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from scipy.special import expit

from samehand.stylometry.model.background import Floats

Labels = NDArray[np.intp]

WEIGHTS = {
    "constant": 1.33,
    "ratio": 3.87,
    "punctuation": -1.33,
    "subject": 0.33,
    "rivals": -2.82,
    "median": 3.87,
    "size": -0.13,
    "separation": -1.32,
}
"""Of `RatioTree.fork_inputs`, as ``benchmarks/clusters.py --fit`` gives them."""
JOIN_ABOVE = 0.7
"""Grouping two strangers' texts costs over twice as much as parting one author's."""
_RIVALS, _RIVALS_SHARE, _USUAL_STRANGER = 8, 0.5, -0.5
_PER_TENFOLD_TEXTS = 0.3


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

    def fork_inputs(self, ratios: Floats, traits: Floats) -> Floats:
        """What tells whether a fork's two sides are one hand, with a column for each of `WEIGHTS`.

        ``ratio`` is the mean log10 LR between the sides. ``punctuation`` and ``subject`` are the
        means of ``traits``, which is shaped (text, text, 2). ``rivals`` is the mean of the sides'
        best ratios with texts outside the fork, which is high among essays on one prompt.
        ``median`` is that of all pairs, up to 0: it is lowest where the hands are many and a high
        ratio is most often chance. ``size`` is the log10 of the fork's number of texts.
        ``separation`` is how far the mean ratio within the looser side lies above ``ratio``, at
        this fork or at any below it. It is 0 where a side is one text.
        """
        ratios = ratios * (1 - np.eye(len(self), dtype=ratios.dtype))
        under, sums, rows = self.texts_under, dict(enumerate(ratios)), []
        gaps = [0.0] * len(self)
        median = min(np.median(squareform(ratios, checks=False)), 0) if self.forks else 0
        for node, (left, right) in enumerate(self.forks, len(self)):
            sides = np.stack([sums.pop(left), sums.pop(right)])
            sums[node], means = sides.sum(axis=0), sides / [[len(under[left])], [len(under[right])]]
            ratio = means[0, under[right]].mean()
            between = traits[under[left][:, None], under[right]].mean(axis=(0, 1))
            rivals = _best_mean(np.delete(means, under[node], axis=1)).mean()
            sizes = np.array([len(under[left]), len(under[right])])
            totals = np.array([sides[0, under[left]].sum(), sides[1, under[right]].sum()])
            gap = min(totals / (sizes * (sizes - 1))) - ratio if sizes.min() > 1 else 0
            gaps.append(max(gap, gaps[left], gaps[right]))
            rows.append([1, ratio, *between, rivals, median, np.log10(sizes.sum()), gaps[node]])
        return np.reshape(rows, (-1, len(WEIGHTS)))

    def hands(self, ratios: Floats, traits: Floats, among: int) -> Labels:
        """Each text's group. The texts may be one shard of a collection of ``among``.

        A logistic regression on `fork_inputs` gives the chance that a pair across a fork is by one
        author. A group is all that lies under a fork where that is over `JOIN_ABOVE`. The forks
        within it may look doubtful, since their rivals are the same author's other texts.
        """
        # The rivals in other shards are unseen, and among more texts more are alike by chance.
        unseen = WEIGHTS["ratio"] * _PER_TENFOLD_TEXTS * np.log10(among / len(self))
        chances = expit(self.fork_inputs(ratios, traits) @ list(WEIGHTS.values()) - unseen)
        return self._groups((chances > JOIN_ABOVE).tolist())

    def cut(self, clusters: int) -> Labels:
        """Each text's group, when the loosest forks are cut to leave so many."""
        return self._groups([fork < len(self) - clusters for fork in range(len(self.forks))])

    def _groups(self, joins: Sequence[bool]) -> Labels:
        """Each text's group: the highest fork over it that ``joins``."""
        labels = np.arange(len(self))
        for node in len(self) + np.flatnonzero(joins):
            labels[self.texts_under[node]] = node
        return np.unique(labels, return_inverse=True)[1]
