"""Decides at each fork of the tree whether its two sides are one hand.

It is a logistic regression on `SIGNS`, whose weights ``benchmarks/clusters.py --fit`` gives.
"""

import numpy as np

from samehand.stylometry.clustering.likeness import Likeness
from samehand.stylometry.clustering.tree import Floats, Labels, Tree

SIGNS = {
    "score": 0.54,
    "cosine": 2.54,
    # Among more texts, more strangers look alike by chance; and so do two single texts.
    "log_texts": -0.91,
    "few_pairs": -1.16,
    # Where hands recur, a few pairs stand far above the others.
    "skew": 1.14,
    "constant": 0.02,
}
# Below even odds, since one refused fork also refuses all those above it.
_JOIN_ABOVE = -0.5
_USUAL_COSINE = 0.05


def signs_at_forks(tree: Tree, likeness: Likeness, texts: int) -> Floats:
    """Shaped (fork, sign). ``texts`` is the size of the whole collection."""
    others, under = max(len(tree) - 1, 1), tree.texts_under
    skew = float((np.square(likeness.scores) * likeness.scores).sum()) / (len(tree) * others)
    signs = np.empty((len(tree.forks), len(SIGNS)))
    for row, score, (left, right) in zip(signs, tree.scores, tree.forks, strict=True):
        between = likeness.cosines[under[left][:, None], under[right]]
        # Centring leaves unrelated texts at -1 / (n - 1).
        cosine = np.arcsinh((between.mean() + 1 / others) / _USUAL_COSINE)
        row[:] = score, cosine, np.log(texts), between.size**-0.5, np.arcsinh(skew), 1
    return signs


def cut(tree: Tree, likeness: Likeness, texts: int, clusters: int | None = None) -> Labels:
    """Each text's group. With ``clusters``, just the loosest forks are cut."""
    if clusters:
        return tree.groups([fork < len(tree) - clusters for fork in range(len(tree.forks))])
    odds = signs_at_forks(tree, likeness, texts) @ np.array(list(SIGNS.values()))
    return tree.groups((odds > _JOIN_ABOVE).tolist())
