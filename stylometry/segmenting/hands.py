"""Decides which pieces of a text share a hand, from the verifier's log10 likelihood ratios."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage, to_tree
from scipy.spatial.distance import squareform

from samehand.stylometry.segmenting.seams import Floats

# The pieces were cut where they differ most, and one hand is the usual answer. So a first split
# needs more evidence than a further one does.
_SEVERAL_BELOW, _APART_BELOW = -0.38, -0.05
# Any author has an odd page. A first split's evidence grows with the root of its smaller side.
_USUAL_WORDS, _MOST_WORDS = 1000, 2500
# What a change between the known hand and another must earn, as a log10 ratio.
_PRICE_OF_A_CHANGE = 0.4


def hands_among(ratios: Floats, words: Floats) -> list[int]:
    """Each piece's hand, numbered as they appear, from the ratios of all pairs and the lengths."""
    if len(ratios) < 2:
        return [0] * len(ratios)
    top = ratios.max()
    tree = linkage(squareform(top - ratios, checks=False), "average")
    left = np.isin(np.arange(len(ratios)), to_tree(tree).get_left().pre_order())
    across = np.average(ratios[left][:, ~left], weights=np.outer(words[left], words[~left]))
    smaller = min(words[left].sum(), words[~left].sum(), _MOST_WORDS)
    if across * (smaller / _USUAL_WORDS) ** 0.5 >= _SEVERAL_BELOW:
        return [0] * len(ratios)
    labels = fcluster(tree, top - _APART_BELOW, "distance").tolist()
    in_order = list(dict.fromkeys(labels))
    return [in_order.index(label) for label in labels]


def known_pieces(ratios: Sequence[float], to_next: Sequence[float]) -> list[bool]:
    """Which pieces are the known author's, from each one's ratio against the known texts.

    It is the reading with the most evidence, less a price for each change (Viterbi's algorithm).
    A change is cheaper where a piece's ratio ``to_next`` says that the two differ.
    """
    readings: dict[bool, tuple[float, list[bool]]] = {False: (0, []), True: (0, [])}
    for ratio, to_previous in zip(ratios, [0, *to_next], strict=True):
        following, price = {}, max(_PRICE_OF_A_CHANGE + min(to_previous, 0), 0)
        for is_known in (False, True):
            staying, (total, path) = readings[is_known], readings[not is_known]
            total, path = max(staying, (total - price, path))
            following[is_known] = (total + (ratio if is_known else 0), [*path, is_known])
        readings = following
    return max(readings.values())[1]


def hands_beside_known(to_known: Sequence[float], ratios: Floats, words: Floats) -> list[int]:
    """Hand 0 is the known author, and the other pieces' hands are numbered from 1."""
    others = np.flatnonzero(np.logical_not(known_pieces(to_known, ratios.diagonal(1).tolist())))
    hands = np.zeros(len(to_known), int)
    hands[others] = 1 + np.array(hands_among(ratios[np.ix_(others, others)], words[others]), int)
    return list(hands.tolist())
