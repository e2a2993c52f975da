"""Decides which pieces of a text share a hand, from the verifier's log10 likelihood ratios."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.model.background import Floats

# All in log10 LR. ``benchmarks/segments.py --fitted`` chose them. Pieces of one text share its
# kind and edition, so strangers' ratios are higher than between texts.
NEUTRAL, SEVERAL_BELOW = 0.5, -0.5
# Of the text's own strongest evidence of two hands, the share that tells any further two apart.
_APART_SHARE = 0.3
# Any author has an odd page, so a split's ratio is weighed by its smaller side's length.
_USUAL_WORDS, _MOST_WORDS, _LENGTH_POWER = 1000, 1250, 2.5
# What a change between the known hand and another must earn.
_PRICE_OF_A_CHANGE = 0.4

Between = Callable[[Sequence[Sequence[int]]], Floats]
"""The square matrix of ratios between some groups of pieces, each pooled into one text. They
are taken before the model bounds them, since those bounds allow for a change of genre."""
ToKnown = Callable[[Sequence[tuple[int, int]]], list[float]]
"""The ratios against the known texts of some stretches, each given as in `runs_of`."""


def hands_among(pieces: Sequence[int], between: Between, words: Floats) -> list[int]:
    """The hand of each of these pieces, numbered as they appear. ``words`` has all the lengths.

    The two groups with the highest ratio are pooled and compared anew, until one is left. If some
    step went against clear evidence, there are several hands. They are the groups as they were
    before the first step that went against a good share of that evidence. The text so sets its own
    scale, which matters where the model does not know the language's neutral point.
    """
    groups, steps = [[piece] for piece in pieces], []
    while len(groups) > 1:
        ratios = np.where(np.tri(len(groups), dtype=bool), -np.inf, between(groups))
        first, second = np.unravel_index(ratios.argmax(), ratios.shape)
        smaller = min(words[groups[first]].sum(), words[groups[second]].sum(), _MOST_WORDS)
        evidence = (ratios.max() - NEUTRAL) * (smaller / _USUAL_WORDS) ** _LENGTH_POWER
        hands = {piece: hand for hand, group in enumerate(groups) for piece in group}
        steps.append((evidence, [hands[piece] for piece in pieces]))
        groups[first] += groups.pop(second)
    strongest = min((evidence for evidence, _ in steps), default=0)
    if strongest >= SEVERAL_BELOW:
        return [0] * len(pieces)
    return next(before for evidence, before in steps if evidence <= _APART_SHARE * strongest)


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


def hands_beside_known(to_known: ToKnown, between: Between, words: Floats) -> list[int]:
    """Hand 0 is the known author, and the other pieces' hands are numbered from 1.

    Short pieces may each lean one way and yet, read together, the other. The longer text is the
    better evidence, so a stretch of several pieces goes to the side that it favours as a whole.
    """
    singly = to_known([(at, at + 1) for at in range(len(words))])
    to_next = between([[at] for at in range(len(words))]).diagonal(1).tolist()
    is_known = np.array(known_pieces(singly, to_next))
    # Each pass only grows one side, so it ends. The known author's comes last, and so no stretch
    # that favours them is called another hand.
    for side in (False, True):
        while True:
            hands = _numbered(is_known, between, words)
            doubted = [(a, b) for a, b in runs_of(hands) if is_known[a] != side]
            leaning = zip(doubted, to_known(doubted), strict=True)
            moved = [span for span, ratio in leaning if (ratio > 0 if side else ratio < 0)]
            if not moved:
                break
            for start, end in moved:
                is_known[start:end] = side
    return hands


def runs_of(hands: Sequence[object]) -> list[tuple[int, int]]:
    """The first piece of each stretch in one hand, and the piece after its last."""
    changes = (at for at in range(1, len(hands)) if hands[at] != hands[at - 1])
    return list(pairwise([0, *changes, len(hands)]))


def _numbered(is_known: NDArray[np.bool_], between: Between, words: Floats) -> list[int]:
    others = np.flatnonzero(~is_known)
    hands = np.zeros(len(is_known), int)
    hands[others] = 1 + np.array(hands_among(others.tolist(), between, words), int)
    return list(hands.tolist())
