"""Learns from a class what a fit is worth, and where to draw the line.

Swapped pairs show the fits of strangers' texts. The students' own pairs are a mixture: a share p
of them are strangers' texts too, and the rest are honest. With a likelihood ratio

    LR(fit) = exp(slope (fit - neutral))

own pairs are  p + (1 - p) LR  times as dense as swapped ones at each fit. The three unknowns are
estimated together on a grid. Earlier texts tried against each other are known to be honest, and so
tell the slope and the neutral point apart from p. They are on other tasks and have less known text,
so they count for little beside the hand-ins.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.screening.likeness import Floats

_FITS, _STEP = np.linspace(-3, 4, 29, retstep=True)
# Only these fits enter the estimate. The line is drawn among them; higher up the ratio bends, and
# swapped pairs are often no strangers: copies, misfiled texts, one student under two names.
_LOW = _FITS <= 1.5
_SHARES, _SLOPES, _NEUTRALS = np.meshgrid(
    np.linspace(0, 0.95, 96), np.linspace(0.3, 3.5, 21), np.linspace(0, 4, 41), sparse=True
)
# What is believed before any text is seen: a mean and a standard deviation.
_USUAL_SLOPE, _USUAL_NEUTRAL = (1.5, 0.6), (1.4, 0.9)
# Outsiders are taken to be few, as if so many honest hand-ins had been seen already.
_HONEST_BEFOREHAND = 4
_MOST_TRIALS_WORTH = 8


class Pairs(NamedTuple):
    """The fits of texts to their own students, and to the other students."""

    own: Floats
    swapped: Floats


class Threshold(NamedTuple):
    """What a class's fits mean."""

    slope: float
    neutral: float
    """The fit that favours neither the student nor a stranger."""
    outsiders: float
    bound: float
    """The largest |log10 LR| for which a class of this size can vouch."""
    flag_below: float
    honest_flagged: float

    def log10_lr(self, fit: float) -> float:
        """The evidence for the student's own hand."""
        unbounded = self.slope * (fit - self.neutral) / math.log(10)
        return min(max(unbounded, -self.bound), self.bound)


def threshold_for(hand_ins: Pairs, trials: Pairs | None, false_alarms: float) -> Threshold:
    """The highest line below which ``false_alarms`` of the honest hand-ins are expected.

    It is never above the neutral point: a text that favours its student is not flagged.
    """
    ratios = np.exp(_SLOPES[..., None] * (_FITS - _NEUTRALS[..., None]))
    honest_density = (1 - _SHARES[..., None]) * ratios
    density = _SHARES[..., None] + honest_density
    belief = _log_prior() + _log_likelihood(hand_ins, density)
    if trials:
        belief += _log_likelihood(trials, ratios) * min(1, _MOST_TRIALS_WORTH / len(trials.own))
    belief = np.exp(belief - belief.max())
    belief /= belief.sum()
    outsiders, slope, neutral = (float((belief * x).sum()) for x in (_SHARES, _SLOPES, _NEUTRALS))

    fits = np.sort(hand_ins.own)
    chances = np.tensordot(belief, honest_density / density, 3)
    honest = np.interp(fits, _FITS, chances, right=1).cumsum()
    flagged = int(np.count_nonzero((honest <= false_alarms * honest[-1]) & (fits < neutral)))
    ceiling = min(float(fits[flagged]), neutral) if flagged < len(fits) else neutral
    flagged = int(np.count_nonzero(fits < ceiling))  # Ties go to the student.
    honest_flagged = float(honest[flagged - 1]) if flagged else 0.0
    # Within the gap to the next hand-in, the line is where one more text would still be flagged.
    affordable = np.interp(false_alarms * honest[-1] - honest_flagged, chances, _FITS)
    floor = np.nextafter(fits[flagged - 1], np.inf) if flagged else -np.inf
    flag_below = float(np.clip(affordable, floor, ceiling))
    return Threshold(slope, neutral, outsiders, math.log10(len(fits)), flag_below, honest_flagged)


def _log_prior() -> Floats:
    slope = (_SLOPES - _USUAL_SLOPE[0]) / _USUAL_SLOPE[1]
    neutral = (_NEUTRALS - _USUAL_NEUTRAL[0]) / _USUAL_NEUTRAL[1]
    return _HONEST_BEFOREHAND * np.log(1 - _SHARES) - (slope**2 + neutral**2) / 2


def _log_likelihood(pairs: Pairs, density: Floats) -> Floats:
    """Of which pairs are own and which are swapped, given their fits."""
    own, swapped = _binned(pairs.own), _binned(pairs.swapped)
    odds = density[..., _LOW] * (len(pairs.own) / len(pairs.swapped))
    return np.log(odds) @ own - np.log1p(odds) @ (own + swapped)


def _binned(fits: Floats) -> NDArray[np.intp]:
    nearest = np.searchsorted(_FITS + _STEP / 2, fits)
    return np.bincount(nearest, minlength=len(_FITS) + 1)[:-1][_LOW]
