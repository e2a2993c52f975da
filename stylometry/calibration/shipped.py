"""The calibrations that come with the package."""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path

from samehand.stylometry.calibration.calibration import Calibration

_CONFIGS = files("samehand.configs")


@cache
def shipped_calibrations() -> tuple[Calibration, ...]:
    """One for each built-in method and preset."""
    return calibrations_in(Path(str(_CONFIGS / "calibration.json")))


@cache
def calibrations_in(file: Path) -> tuple[Calibration, ...]:
    """Those under the key ``calibrations`` of a JSON file."""
    return tuple(map(Calibration.from_json, json.loads(file.read_bytes())["calibrations"]))
