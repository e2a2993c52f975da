"""How well each text fits each student, once what varies within one student is taken out.

The differences between one student's texts show how subject and task move a text. Every text is
regressed on those *contrasts*, and the rests are compared. The contrast between a hand-in and its
student's earlier work is the most useful, but it must not judge itself. So when a hand-in meets a
student, both its own student's contrast and that student's are left out. An own pair and a swapped
one are then scored alike, and the swapped ones show exactly how a stranger's text fares.

A *fit* is in standard deviations above a stranger's.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.screening.likeness import Floats, Likeness

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
# Added to the diagonal: how far a contrast is distrusted as chance.
_RIDGE = 0.4
# A row's or a column's spread is drawn towards the common one, as by so many more values.
_USUAL_VALUES = 8
# A copy, or a text under the wrong name, must not stretch the spread of its row and column.
_MOST_DEVIATIONS = 3.5
_TINY = 1e-9


class Layout(NamedTuple):
    """Which of a likeness's texts are asked about, and which are each student's known ones."""

    asked: Indices
    owners: Indices
    """For each text in ``asked``, its student's place in ``known``; -1 if there is none."""
    known: Sequence[Indices]

    @property
    def is_own(self) -> Flags:
        """Shaped (asked text, student)."""
        return self.owners[:, None] == np.arange(len(self.known))


def fits_of(likenesses: Sequence[Likeness], layout: Layout) -> Floats:
    """The fit of each asked text to each student."""
    others = ~layout.is_own
    parts = [
        weight * standardised(_net_cosines(cosines, layout), others)
        for weight, cosines in likenesses
    ]
    return standardised(np.sum(parts, axis=0), others)


def fits_among_asked(likenesses: Sequence[Likeness], layout: Layout) -> Floats:
    """The fit of each asked text to each other one, which shows a common outside hand."""
    owners, parts = layout.owners, []
    others = ((owners[:, None] != owners) | (owners < 0)) & ~np.eye(len(owners), dtype=bool)
    for weight, cosines in likenesses:
        contrasts = _known_contrasts(layout, len(cosines))
        along = contrasts @ cosines[:, layout.asked]
        inner = contrasts @ cosines @ contrasts.T + _RIDGE * np.eye(len(contrasts))
        net = cosines[np.ix_(layout.asked, layout.asked)] - along.T @ np.linalg.solve(inner, along)
        lengths = np.sqrt(np.maximum(net.diagonal(), _TINY))
        parts.append(weight * standardised(net / lengths / lengths[:, None], others))
    fits = standardised(np.sum(parts, axis=0), others)
    return np.where(others, (fits + fits.T) / 2, 0)


def standardised(scores: Floats, is_stranger: Flags) -> Floats:
    """Each score against the strangers' scores in its column, and then against those in its row."""
    by_column = _standardised_rows(scores.T, is_stranger.T).T
    return _standardised_rows(by_column, is_stranger)


def _standardised_rows(scores: Floats, is_stranger: Flags) -> Floats:
    """A stranger's score is left out of its own mean and spread, as a student's own score is."""
    low, middle, high = np.quantile(scores[is_stranger], [0.16, 0.5, 0.84])
    reach = _MOST_DEVIATIONS * (high - low) / 2
    kept = np.where(is_stranger, np.clip(scores, middle - reach, middle + reach), 0)
    counts, sums, squares = (
        each.sum(axis=1, keepdims=True) - each for each in (is_stranger * 1.0, kept, kept**2)
    )
    means = sums / np.maximum(counts, 1)
    scatter = squares - sums * means
    usual = _USUAL_VALUES * kept[is_stranger].var()
    return (scores - means) / np.sqrt((scatter + usual) / (counts - 1 + _USUAL_VALUES) + _TINY)


def _known_contrasts(layout: Layout, size: int) -> Floats:
    pairs = [pair for texts in layout.known for pair in pairwise(texts)]
    contrasts = np.zeros((len(pairs), size))
    for row, pair in zip(contrasts, pairs, strict=True):
        row[list(pair)] = 0.5**0.5, -(0.5**0.5)
    return contrasts


def _net_cosines(cosines: Floats, layout: Layout) -> Floats:
    """The cosine between the rests of each asked text and each student's mean known text."""
    students, size = len(layout.known), len(cosines)
    # One more student, with no texts, owns those that have no owner.
    known, own = np.zeros((2, students + 1, size))
    for student, texts in enumerate(layout.known):
        known[student, texts] = 1 / len(texts)
        if len(asked := layout.asked[layout.owners == student]):
            own[student, asked] = 1 / len(asked)
            own[student] -= known[student]
            own[student] /= np.linalg.norm(own[student])
    contrasts = np.vstack([own, _known_contrasts(layout, size)])
    along = contrasts @ cosines
    precision = np.linalg.inv(along @ contrasts.T + _RIDGE * np.eye(len(contrasts)))
    weights = precision @ along
    net = cosines - along.T @ weights

    # Leaving out the contrasts T adds  w_T' inverse(precision_TT) w_T  to a product of rests.
    rows, columns = layout.owners % (students + 1), np.arange(students)
    known = known[:students]
    of_asked, of_known = weights[: students + 1, layout.asked], weights[: students + 1] @ known.T
    asked_pair = of_asked[rows, np.arange(len(rows))][:, None], of_asked[:students].T
    known_pair = of_known[rows], of_known[columns, columns][None]
    first, second = precision[rows, rows][:, None], precision[columns, columns]
    between, is_own = precision[np.ix_(rows, columns)], layout.is_own
    determinant = np.where(is_own, 1, first * second - between**2)

    def put_back(x: tuple[Floats, Floats], y: tuple[Floats, Floats]) -> Floats:
        both = x[0] * y[0] * second + x[1] * y[1] * first - (x[0] * y[1] + x[1] * y[0]) * between
        return np.where(is_own, x[0] * y[0] / first, both / determinant)

    across = net[layout.asked] @ known.T + put_back(asked_pair, known_pair)
    asked_squares = net.diagonal()[layout.asked, None] + put_back(asked_pair, asked_pair)
    known_squares = (known @ net * known).sum(axis=1) + put_back(known_pair, known_pair)
    return across / np.sqrt(np.maximum(asked_squares * known_squares, _TINY))
