"""The parts of a ratio as bars, each named in words."""

from collections.abc import Mapping
from typing import NamedTuple

from samehand.formats.reports.wording import contribution_title
from samehand.stylometry.calibration.terms import CONTEXT
from samehand.stylometry.evidence.habits import Habit, Habits


class Bar(NamedTuple):
    """One contribution to the evidence, as a report draws it."""

    title: str
    note: str
    value: float
    length: float
    """As a share of the longest."""
    habit: Habit | None
    """One of its family that speaks the same way."""


def bars_of(contributions: Mapping[str, float], habits: Habits | None = None) -> list[Bar]:
    """The starting point, if there is one, and then the parts from the highest to the lowest."""
    longest = max([1.0, *map(abs, contributions.values())])
    ordered = sorted(contributions.items(), key=lambda part: (part[0] != CONTEXT, -part[1]))
    return [
        Bar(
            *contribution_title(name, contributions),
            value,
            abs(value) / longest,
            _example(name.partition(".")[2], value, habits),
        )
        for name, value in ordered
        if value or name != CONTEXT
    ]


def _example(family: str, value: float, habits: Habits | None) -> Habit | None:
    if not habits or not value:
        return None
    speaking = habits.agreeing if value > 0 else habits.differing
    return next((habit for habit in speaking if habit.family == family), None)
