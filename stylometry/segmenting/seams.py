"""Proposes the places where a text changes, in hand or only in subject.

Names and subjects are welcome here: where the hand changes they mostly change too, and they show
the place far more sharply than habits do. The method is kernel change-point detection: the pieces
are those whose units are most alike, at a price for each cut.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from samehand.stylometry.features.aspects import ASPECT_VIEWS, CAPITALS, GRAMMAR, MARKS, WORDING
from samehand.stylometry.features.occurrences import Occurrences, Reading
from samehand.stylometry.segmenting.units import Layout
from samehand.stylometry.text.hashing import Positions
from samehand.stylometry.text.languages import function_codes
from samehand.stylometry.text.tokens import Tokens

Floats = NDArray[np.float64]
SHORTEST_PIECE = 300
"""Words. Less says too little of a hand."""
MOST_PIECES = 30
_UNIT_WORDS, _MOST_UNITS, _FUNCTION_WORDS = 30, 600, 40
_WEIGHTS = {WORDING: 1.0, GRAMMAR: 0.3, MARKS: 0.3, CAPITALS: 0.1}
_PRICE = 4.0


def seams(layout: Layout, code: str) -> list[int]:
    """The words at which the pieces start, and then the number of words."""
    length = int(layout.lengths[-1])
    edges = layout.units(max(_UNIT_WORDS, length / _MOST_UNITS), 0, layout.words)
    gains = _gains(_likeness(layout, edges, code), layout.lengths[edges])
    price = _PRICE
    while len(cuts := _best_cuts(gains, price)) > MOST_PIECES + 1:
        price *= 1.3
    return list(edges[cuts].tolist())


def _likeness(layout: Layout, edges: Positions, code: str) -> Floats:
    """Between the units, in standard deviations from what is usual for both."""
    tokens = Tokens(layout.between(edges[0], edges[-1]))
    reading = Reading(tokens, function_codes(code, [tokens], _FUNCTION_WORDS))
    starts = layout.starts[edges[:-1]] - layout.starts[edges[0]]
    total = np.zeros((len(starts), len(starts)))
    for view in ASPECT_VIEWS.values():
        total += _WEIGHTS[view.family] * _standardised(_cosines(view.find(reading), starts))
    # Units that touch are alike in any text, and would make every few sentences a piece.
    touching = np.eye(len(starts), k=1, dtype=bool)
    total[touching | touching.T] = 0
    return _standardised(total)


def _cosines(found: Occurrences, starts: Positions) -> Floats:
    """A feature counts once a unit, and the more the fewer units have it."""
    assert found.units
    firsts = np.arange(len(found.codes)) if found.firsts is None else found.firsts
    units = starts.searchsorted(found.units.starts[firsts], "right") - 1
    features, columns = np.unique(found.codes, return_inverse=True)
    rows = sparse.csr_array((np.ones(len(units)), (units, columns)), (len(starts), len(features)))
    spread = np.bincount(rows.indices, minlength=len(features))
    rows.data = np.log((len(starts) + 1) / spread[rows.indices]) ** 0.5
    products = (rows @ rows.T).toarray()
    lengths = np.sqrt(products.diagonal() + 1e-9)
    return products / np.outer(lengths, lengths)


def _standardised(likeness: Floats) -> Floats:
    np.fill_diagonal(likeness, 0)
    means = likeness.sum(axis=0) / max(len(likeness) - 1, 1)
    centred = likeness - means - means[:, None] + means.mean()
    np.fill_diagonal(centred, 0)
    return centred / (centred.std() + 1e-9)


def _gains(likeness: Floats, lengths: Positions) -> Floats:
    """At [a, b], how well the units from a up to b hold together; -inf if they are too short."""
    sums = np.pad(likeness.cumsum(axis=0).cumsum(axis=1), (1, 0))
    inside = sums.diagonal() + sums.diagonal()[:, None] - 2 * sums
    sizes = np.arange(len(sums)) - np.arange(len(sums))[:, None]
    allowed = lengths - lengths[:, None] >= SHORTEST_PIECE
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
