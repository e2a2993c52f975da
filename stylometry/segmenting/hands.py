"""Decides which pieces of a text share a hand, from the verifier's log10 likelihood ratios."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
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

ToKnown = Callable[[Sequence[tuple[int, int]]], list[float]]
"""The ratios against the known texts of some stretches, each given as in `runs_of`."""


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


def hands_beside_known(to_known: ToKnown, ratios: Floats, words: Floats) -> list[int]:
    """Hand 0 is the known author, and the other pieces' hands are numbered from 1.

    Short pieces may each lean one way and yet, read together, the other. The longer text is the
    better evidence, so a stretch of several pieces goes to the side that it favours as a whole.
    """
    singly = to_known([(at, at + 1) for at in range(len(words))])
    is_known = np.array(known_pieces(singly, ratios.diagonal(1).tolist()))
    # Each pass only grows one side, so it ends. The known author's comes last, and so no stretch
    # that favours them is called another hand.
    for side in (False, True):
        while True:
            hands = _numbered(is_known, ratios, words)
            doubted = [(a, b) for a, b in runs_of(hands) if is_known[a] != side]
            leaning = zip(doubted, to_known(doubted), strict=True)
            moved = [span for span, ratio in leaning if (ratio > 0 if side else ratio < 0)]
            if not moved:
                break
            for start, end in moved:
                is_known[start:end] = side
    return hands


def runs_of(hands: Sequence[int]) -> list[tuple[int, int]]:
    """The first piece of each stretch in one hand, and the piece after its last."""
    changes = (at for at in range(1, len(hands)) if hands[at] != hands[at - 1])
    return list(pairwise([0, *changes, len(hands)]))


def _numbered(is_known: NDArray[np.bool_], ratios: Floats, words: Floats) -> list[int]:
    others = np.flatnonzero(~is_known)
    hands = np.zeros(len(is_known), int)
    hands[others] = 1 + np.array(hands_among(ratios[np.ix_(others, others)], words[others]), int)
    return list(hands.tolist())
