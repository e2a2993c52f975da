"""Ward's tree of a table's rows, and the consensus of several such trees (Eder 2017)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from samehand.stylometry.core.dendrogram import Dendrogram
from samehand.stylometry.tables.deltas import Floats


def ward_tree(distances: Floats) -> Dendrogram:
    """The tree that R's ``hclust(method = "ward.D")`` gives for a square matrix, as in stylo."""
    # SciPy squares the distances before it joins them, and ward.D does not.
    rows = linkage(np.sqrt(squareform(distances, checks=False).clip(0)), "ward")
    return Dendrogram(rows[:, :2].astype(int).tolist(), (rows[:, 2] ** 2).tolist())


def consensus(trees: Sequence[Dendrogram], strength: float) -> Dendrogram:
    """The branches that more than half of the trees have, and at least ``strength`` of them.

    Any two such branches are in one tree together, so they nest. A fork's height is the number of
    forks on the longest way from it to a text.

    >>> ab, bc = Dendrogram([(0, 1), (2, 3)], [1, 2]), Dendrogram([(1, 2), (0, 3)], [1, 2])
    >>> consensus([ab, ab, bc], 0.5).forks, consensus([ab, bc], 0.5).forks
    ([[0, 1], [3, 2]], [[0, 1, 2]])
    """
    texts = trees[0].texts
    votes = Counter(tuple(sorted(under)) for tree in trees for under in tree.texts_under[texts:])
    shares = {branch: count / len(trees) for branch, count in votes.items()}
    kept = [branch for branch, share in shares.items() if share > 0.5 and share >= strength]
    kept.sort(key=lambda branch: (len(branch), branch))
    highest, forks, heights = list(range(texts)), [], [0] * texts
    for node, branch in enumerate(kept, texts):
        forks.append(list(dict.fromkeys(highest[text] for text in branch)))
        heights.append(1 + max(heights[child] for child in forks[-1]))
        for text in branch:
            highest[text] = node
    return Dendrogram(forks, heights[texts:], [shares[branch] for branch in kept])
