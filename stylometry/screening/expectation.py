"""Asks more of a hand-in where more can be expected.

A student whose earlier texts are long and much alike usually fits their own hand-in very well, so a
middling fit speaks against it. For a student with no marked style it says nothing. If own fits
scatter around an expected m as strangers' do around 0, the two are equally likely at m / 2. So half
of what is expected beyond the class's mean is taken off each fit.
"""

import numpy as np

from samehand.stylometry.screening.fits import Flags
from samehand.stylometry.screening.likeness import Floats

# As if so many hand-ins had shown no effect, so that a small class is hardly adjusted.
_RIDGE = 30
_MOST_DEVIATIONS = 2.5
_TINY = 1e-9


def against_expectation(
    fits: Floats, is_own: Flags, of_hand_ins: Floats, of_students: Floats
) -> Floats:
    """The fits, less half of what the class shows that these conditions add to an own fit.

    The conditions have a row for each hand-in and for each student. NaN stands for the usual.
    """
    by_row, by_column = _standard(of_hand_ins), _standard(of_students)
    rows, columns = np.nonzero(is_own)
    conditions = np.hstack([by_row[rows], by_column[columns]])
    conditions -= conditions.mean(axis=0)
    own = np.clip(fits[is_own], *np.quantile(fits[is_own], [0.05, 0.9]))
    inner = conditions.T @ conditions + _RIDGE * np.eye(conditions.shape[1])
    effects = np.linalg.solve(inner, conditions.T @ (own - own.mean()))
    of_row, of_column = np.split(effects, [by_row.shape[1]])
    return fits - ((by_row @ of_row)[:, None] + by_column @ of_column) / 2


def _standard(conditions: Floats) -> Floats:
    known = np.ma.masked_invalid(conditions)
    standard = (known - known.mean(axis=0)) / (known.std(axis=0) + _TINY)
    return np.clip(standard.filled(0), -_MOST_DEVIATIONS, _MOST_DEVIATIONS)
