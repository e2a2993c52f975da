"""Remakes the shipped backgrounds, and the calibrations of the methods other than the default.

    python benchmarks/refit_calibration.py [--only METHOD ...]

Run it after any change to cleaning, views or methods. It rewrites files under ``configs/``.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from training_sets import (
    Row,
    background_from,
    calibrated,
    only,
    training_sets,
    with_reference,
    without_reference,
)

from samehand.pipeline import load_config
from samehand.stylometry.methods.registry import METHODS
from samehand.stylometry.tasks.fitting import logistic
from samehand.stylometry.text.languages import listed_languages
from samehand.stylometry.verifier.calibration import Calibration

CONFIGS = Path(__file__).resolve().parent.parent / "configs"
BY_FAMILY = ("cohort", "background", "variation")


def write_backgrounds() -> None:
    for code in listed_languages():
        if background := background_from(training_sets(), code):
            path = CONFIGS / "languages" / code / "background.npz"
            path.write_bytes(background.packed())


def familiarity_weights(rows: Sequence[Row]) -> list[float]:
    seen = np.array([row.condition == "seen genre" for row in rows])
    figures = [row.measurement.figures["background"] for row in rows]
    table = np.array([[1, each["halves.length"], each["halves.agreement"]] for each in figures])
    weights = np.array([row.source.weight / len(row.source.labelled.problems) for row in rows])
    weights *= len(rows) / 2 / np.where(seen, weights[seen].sum(), weights[~seen].sum())
    return logistic(table, seen, weights, np.zeros(3), np.eye(3) / 1000).round(1).tolist()


def calibrations(preset: str, methods: Sequence[str]) -> Iterator[Calibration]:
    sets = training_sets()
    if lone := [name for name in methods if name in ("background", "variation")]:
        settings = load_config(preset, {"methods": ["cohort"]})
        rows = list(without_reference(sets, settings))
        print(preset, "familiarity weights:", familiarity_weights(only(rows, ["background"])))
        yield from (calibrated(only(rows, [name]), settings) for name in lone)
    if others := [name for name in methods if name not in lone]:
        settings = load_config(preset, {"methods": others})
        # The slow methods have one figure each, which fewer problems pin down well enough.
        rows = list(with_reference(sets, settings, most=None if others == ["cohort"] else 50))
        yield from (calibrated(only(rows, [name]), settings) for name in others)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [name for name in METHODS if not METHODS[name].calibration_file]
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    wanted = parser.parse_args().only
    if "background" in wanted:
        write_backgrounds()
    by_family = [name for name in wanted if name in BY_FAMILY]
    fitted = [
        *calibrations("default", by_family),
        *calibrations("topic-robust", by_family),
        *calibrations("default", [name for name in wanted if name not in BY_FAMILY]),
    ]
    path = CONFIGS / "calibration.json"
    stored = json.loads(path.read_text())
    kept = [each for each in stored["calibrations"] if not set(each["methods"]) & set(wanted)]
    entries = sorted([*kept, *map(asdict, fitted)], key=lambda each: list(each["methods"]))
    lines = ",\n".join(map(json.dumps, entries))
    path.write_text(f'{{"format": 1, "calibrations": [\n{lines}\n]}}\n')


if __name__ == "__main__":
    main()
