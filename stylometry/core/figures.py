"""The scores and diagnostics that a method reports for a case."""

from collections.abc import Iterable
from typing import NamedTuple

Figures = dict[str, float]
"""One method's figures by name, as verdicts, calibrations and output files hold them."""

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
