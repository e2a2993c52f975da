"""Proposes the places where a text changes, in hand or only in subject.

Names and subjects are welcome here: where the hand changes they mostly change too, and they show
the place far more sharply than habits do. The method is kernel change-point detection: the pieces
are those whose units are most alike by the model's cosine, at a price for each cut.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from samehand.stylometry.model.background import Floats
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.counts import encode
from samehand.stylometry.segmenting.units import Layout
from samehand.stylometry.text.hashing import Positions

SHORTEST_PIECE = 300
"""Words. Less says too little of a hand."""
MOST_PIECES = 30
_UNIT_WORDS, _MOST_UNITS = 30, 600
_PRICE = 3.5


def change_points(layout: Layout, comparer: Comparer, clean: Callable[[str], str]) -> list[int]:
    """The words at which the pieces start, and then the number of words."""
    edges = layout.units(max(_UNIT_WORDS, layout.lengths[-1] / _MOST_UNITS), 0, layout.words)
    gains, price = _gains(_likeness(layout, edges, comparer, clean), layout.lengths[edges]), _PRICE
    while len(cuts := _best_cuts(gains, price)) > MOST_PIECES + 1:
        price *= 1.3
    return list(edges[cuts].tolist())


def sharpest_change(
    layout: Layout, start: int, end: int, comparer: Comparer, clean: Callable[[str], str]
) -> int | None:
    """The word at which some words are best cut in two; None if they are too few."""
    length = layout.lengths[end] - layout.lengths[start]
    edges = layout.units(max(_UNIT_WORDS, length / _MOST_UNITS), start, end)
    if len(edges) < 3:
        return None
    likeness = _likeness(layout, edges, comparer, clean)
    gains = _gains(likeness, layout.lengths[edges], shortest=0)
    return int(edges[1 + (gains[0, 1:-1] + gains[1:-1, -1]).argmax()])


def _likeness(
    layout: Layout, edges: Positions, comparer: Comparer, clean: Callable[[str], str]
) -> Floats:
    units = comparer.profiles(encode([clean(layout.between(*span)) for span in pairwise(edges)]))
    likeness = _standardised(comparer.likeness(units, units).astype(float))
    # Units that touch are alike in any text, and would make every few sentences a piece.
    touching = np.eye(len(units), k=1, dtype=bool)
    likeness[touching | touching.T] = 0
    return _standardised(likeness)


def _standardised(likeness: Floats) -> Floats:
    """In standard deviations from what is usual for both units."""
    np.fill_diagonal(likeness, 0)
    means = likeness.sum(axis=0) / max(len(likeness) - 1, 1)
    centred = likeness - means - means[:, None] + means.mean()
    np.fill_diagonal(centred, 0)
    return centred / (centred.std() + 1e-9)


def _gains(likeness: Floats, lengths: Positions, shortest: int = SHORTEST_PIECE) -> Floats:
    """At [a, b], how well the units from a up to b hold together; -inf if they are too short."""
    sums = np.pad(likeness.cumsum(axis=0).cumsum(axis=1), (1, 0))
    inside = sums.diagonal() + sums.diagonal()[:, None] - 2 * sums
    sizes = np.arange(len(sums)) - np.arange(len(sums))[:, None]
    allowed = lengths - lengths[:, None] >= shortest
    allowed[0, -1] = True
    return np.where(allowed, inside / np.maximum(sizes, 1), -np.inf)


def _best_cuts(gains: Floats, price: float) -> list[int]:
    best, previous = np.zeros(len(gains)), np.zeros(len(gains), np.intp)
    for end in range(1, len(gains)):
        totals = best[:end] + gains[:end, end] - price
        previous[end], best[end] = totals.argmax(), totals.max()
    cuts = [len(gains) - 1]
    while cuts[-1]:
        cuts.append(int(previous[cuts[-1]]))
    return cuts[::-1]
