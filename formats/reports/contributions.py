"""The parts of a ratio as bars, each named in words."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from samehand.formats.reports.wording import contribution_title
from samehand.stylometry.calibration.terms import CONTEXT
from samehand.stylometry.evidence.habits import Habit, Habits

_HELD_BACK = "Held back", "The cases that the method was calibrated on cannot vouch for more"


class Bar(NamedTuple):
    """One contribution to the evidence, as a report draws it."""

    title: str
    note: str
    value: float
    length: float
    """As a share of the longest."""
    habit: Habit | None
    """One of its family that speaks the same way."""


def bars_of(
    contributions: Mapping[str, float], habits: Habits | None = None, total: float | None = None
) -> list[Bar]:
    """The starting point, if there is one, and then the parts from the highest to the lowest.

    Given the log10 LR as ``total``, the bars' values add up to it at two decimals, and a last bar
    has what its bound took off.

    >>> parts = {"hand.grammar": 0.626, "hand.wording": 0.628, "hand.punctuation": 0.627}
    >>> [bar.value for bar in bars_of(parts, total=1.881)]
    [0.63, 0.63, 0.62]
    """
    longest = max([1.0, *map(abs, contributions.values())])
    ordered = sorted(contributions.items(), key=lambda part: (part[0] != CONTEXT, -part[1]))
    bars = [
        Bar(
            *contribution_title(name, contributions),
            value,
            abs(value) / longest,
            _example(name.partition(".")[2], value, habits),
        )
        for name, value in ordered
        if value or name != CONTEXT
    ]
    if total is None or not bars:
        return bars
    held_back = total - sum(contributions.values())
    if abs(held_back) >= 0.005:
        bars.append(Bar(*_HELD_BACK, held_back, min(abs(held_back) / longest, 1), None))
    values = _rounded_to_sum([bar.value for bar in bars], total)
    return [bar._replace(value=value) for bar, value in zip(bars, values, strict=True)]


def _rounded_to_sum(values: Sequence[float], total: float) -> list[float]:
    """To hundredths, by the largest remainder."""
    hundredths = [math.floor(100 * value) for value in values]
    by_remainder = sorted(range(len(values)), key=lambda n: hundredths[n] - 100 * values[n])
    for number in by_remainder[: max(round(100 * round(total, 2)) - sum(hundredths), 0)]:
        hundredths[number] += 1
    return [each / 100 for each in hundredths]


def _example(family: str, value: float, habits: Habits | None) -> Habit | None:
    if not habits or not value:
        return None
    speaking = habits.agreeing if value > 0 else habits.differing
    return next((habit for habit in speaking if habit.family == family), None)
