"""The verbal scales on which a likelihood ratio can be put into words."""

import math
from typing import NamedTuple

from samehand.stylometry.calibration.calibration import STRENGTHS


class Scale(NamedTuple):
    """Names for ranges of a ratio, whichever proposition it favours.

    >>> SCALES["samehand"].words(-2.1), SCALES["enfsi"].words(-2.1), SCALES["enfsi"].words(0.25)
    ('strong', 'moderately strong', None)
    """

    title: str
    steps: dict[str, int]
    """Each name, with the least ratio that has it."""

    def words(self, log10_lr: float) -> str | None:
        """The name of this ratio's step; None below the first."""
        reached = [name for name, least in self.steps.items() if abs(log10_lr) >= math.log10(least)]
        return reached[-1] if reached else None

    def ranges(self, band: float) -> list[tuple[str, float, float]]:
        """Each step's name and its ends in log10. The first starts no lower than ``band``."""
        starts = [max(math.log10(least), band) for least in self.steps.values()]
        ranges = zip(self.steps, starts, [*starts[1:], math.inf], strict=True)
        return [(name, start, end) for name, start, end in ranges if start < end]


SCALES = {
    "samehand": Scale(
        "samehand's scale of three steps",
        {name: 10**power for power, name in enumerate(STRENGTHS)},
    ),
    "enfsi": Scale(
        "the scale of the ENFSI Guideline for Evaluative Reporting in Forensic Science (2015)",
        {
            "weak": 2,
            "moderate": 10,
            "moderately strong": 100,
            "strong": 1_000,
            "very strong": 10_000,
            "extremely strong": 1_000_000,
        },
    ),
}
DEFAULT_SCALE = SCALES["samehand"]
