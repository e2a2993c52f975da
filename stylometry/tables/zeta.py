"""Craig's Zeta: which features one group's slices have, and the other's lack."""

from typing import NamedTuple

from samehand.stylometry.tables.counting import Totals

_FEWEST_SLICES = 2


class Marker(NamedTuple):
    """One feature. Its ``zeta`` runs from 2 (only the first group's) to 0 (only the second's)."""

    feature: str
    zeta: float
    first: float
    """The share of the first group's slices that have it."""
    second: float


def zeta(first: Totals, second: Totals) -> list[Marker]:
    """Every feature that is in two slices or more, the first group's markers first."""
    markers = []
    for feature, slices in (first.rows_with + second.rows_with).items():
        if slices >= _FEWEST_SLICES:
            here, there = (group.rows_with[feature] / group.rows for group in (first, second))
            markers.append(Marker(feature, round(here + 1 - there, 12), here, there))
    return sorted(markers, key=lambda marker: (-marker.zeta, marker.feature))
