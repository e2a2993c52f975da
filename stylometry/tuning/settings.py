"""The options of a search."""

import math
from dataclasses import dataclass

from samehand.stylometry.core.errors import InputError

METRICS = {"final": "AUC x c@1", "accuracy": "accuracy"}


@dataclass(frozen=True)
class TuningSettings:
    """How long to search, by which metric, and how readily to leave the starting config."""

    budget: int = 10_000
    """Candidates that each search evaluates."""
    folds: int = 10
    metric: str = "final"
    caution: float = 0.3
    """The gain that each change must bring, times the square root of the number of problems."""

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise InputError(f"metric must be one of {', '.join(METRICS)}, not {self.metric!r}")
        for name, least in (("budget", 1), ("folds", 2), ("caution", 0)):
            if not least <= getattr(self, name) < math.inf:
                raise InputError(f"{name} must be {least} or more, not {getattr(self, name)}")
