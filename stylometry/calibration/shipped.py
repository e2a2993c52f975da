"""The calibrations and backgrounds that come with the package."""

import json
from functools import cache
from importlib.resources import files

from samehand.stylometry.calibration.calibration import Calibration
from samehand.stylometry.reference.background import Background
from samehand.stylometry.reference.packing import unpack_background
from samehand.stylometry.text.languages import listed_languages

_CONFIGS = files("samehand.configs")


@cache
def shipped_calibrations() -> tuple[Calibration, ...]:
    stored = json.loads((_CONFIGS / "calibration.json").read_bytes())
    return tuple(Calibration.from_json(entry) for entry in stored["calibrations"])


@cache
def shipped_background(code: str) -> Background | None:
    if code not in listed_languages():
        return None
    path = _CONFIGS / "languages" / code / "background.npz"
    return unpack_background(path.read_bytes()) if path.is_file() else None
