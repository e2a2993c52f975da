"""The numbers that a method measures."""

from collections.abc import Iterable
from typing import NamedTuple

Figures = dict[str, float]
"""One method's figures by name, as verdicts, calibrations and output files hold them."""

_DECIMALS = 6
# Output files have only a name and a number for each figure, so the name has to carry the
# difference: that of a figure for people has a dot.
_DOT = "."


class Figure(NamedTuple):
    """One number. Calibration turns the ``weighed`` ones into evidence; the rest are for people."""

    name: str
    value: float
    weighed: bool = True


def for_people(name: str, value: float) -> Figure:
    """A figure that is shown and stored, but adds no evidence. Name it as ``topic.what``."""
    return Figure(name, value, weighed=False)


def by_name(figures: Iterable[Figure]) -> Figures:
    """The figures as they are stored, rounded so that the last bits of a float move no verdict."""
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
    """Whether the stored figure of this name is one that calibration weighs."""
    return _DOT not in name
