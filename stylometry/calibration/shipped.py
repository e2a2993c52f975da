"""The calibrations that come with the package."""

import json
from functools import cache
from importlib.resources import files

from samehand.stylometry.calibration.calibration import Calibration

_CONFIGS = files("samehand.configs")


@cache
def shipped_calibrations() -> tuple[Calibration, ...]:
    """One for each built-in method and preset."""
    stored = json.loads((_CONFIGS / "calibration.json").read_bytes())
    return tuple(Calibration.from_json(entry) for entry in stored["calibrations"])
