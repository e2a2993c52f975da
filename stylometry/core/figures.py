"""The scores and diagnostics that a method reports for a case."""

import math
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Figures = dict[str, float]
"""One method's figures by name, as verdicts, calibrations and output files hold them."""

Number = TypeVar("Number", float, NDArray[np.floating])

MAX_BOUND = 3.0
"""The largest log10 likelihood ratio that any calibration may give."""
_LINEAR_SHARE = 0.6
_DECIMALS = 6
# Output files store only a name and a value, so a dot in the name marks a diagnostic.
_DOT = "."


class Figure(NamedTuple):
    """A named number. ``weighed`` ones are the calibration's inputs; the others are diagnostics."""

    name: str
    value: float
    weighed: bool = True


def for_people(name: str, value: float) -> Figure:
    """Returns a diagnostic figure, named as ``topic.what``.

    It is stored and may trigger a warning or an undecided verdict, but is no input to the
    calibration.
    """
    return Figure(name, value, weighed=False)


def by_name(figures: Iterable[Figure]) -> Figures:
    """Returns the figures as a dict, rounded so that floating-point noise changes no verdict."""
    stored = {}
    for figure in figures:
        if figure.weighed != is_weighed(figure.name):
            raise ValueError(
                f"{figure}: the name of a weighed figure has no dot, and that of a figure for "
                "people has one"
            )
        stored[figure.name] = round(float(figure.value), _DECIMALS)
    return stored


def is_weighed(name: str) -> bool:
    """Whether a figure of this name is an input to the calibration."""
    return _DOT not in name


def bounded(value: Number, bound: float) -> Number:
    """A soft clip: small values are unchanged, and large ones approach the bound."""
    knee = _LINEAR_SHARE * bound
    beyond = (abs(value) - knee) * (abs(value) > knee)
    return value * (1 - beyond**2 / (beyond + bound - knee) / (abs(value) + (value == 0)))


_TYPICAL_WORDS, _MIN_WORDS, _MAX_WORDS = 700, 30, 10_000


def log_length(words: float) -> float:
    """Returns the clipped logarithm of a length, which is 0 for a typical text."""
    return math.log(min(max(words, _MIN_WORDS), _MAX_WORDS) / _TYPICAL_WORDS)
