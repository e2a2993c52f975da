"""Remakes all that the default method ships: its language models, scales and calibration.

    python benchmarks/refit_hand.py [--cache FOLDER] [--only models|scales]

It takes about half an hour on one core, and rewrites ``configs/hand``. No held-out author and no
test folder is read for it. ``--cache`` keeps each source's measurements, for another fit of the
scales; empty the folder after any change to cleaning, views or signals.
"""

import argparse
import json
import pickle
from dataclasses import asdict
from itertools import combinations
from pathlib import Path

import numpy as np
from everyday import lessons, observing, weighting
from everyday.models import language_model, model_for_any_language
from everyday.observing import Observation, observe
from everyday.sources import fitted_on

from samehand.stylometry.calibration.calibration import Calibration, bounded
from samehand.stylometry.features.views import FAMILIES
from samehand.stylometry.methods.hand.language_model import ANY_LANGUAGE
from samehand.stylometry.methods.hand.scales import WITH_REFERENCE, Scale, scale_for
from samehand.stylometry.reference.packing import pack_arrays
from samehand.stylometry.verifier.settings import VerifierSettings

FOLDER = Path(__file__).resolve().parent.parent / "configs" / "hand"
# Some thousands of independent hands stand behind the scales, and support no greater ratio.
_BOUND = 3.0
# Under a ratio of 1.6 either way, the verdict is undecided.
_BAND = 0.2
_WORDS = (60, 8000)


def write_models() -> None:
    texts = [text for some in fitted_on().values() for text in some]
    for code in (*sorted({text.language for text in texts}), ANY_LANGUAGE):
        if code == ANY_LANGUAGE:
            model = model_for_any_language(texts)
        else:
            model = language_model(text for text in texts if text.language == code)
        (FOLDER / f"{code}.npz").write_bytes(pack_arrays(model.arrays(), level=9))
        print(f"{code}: {model.kind_hands.sum()} hands in {len(model.kind_hands)} kinds")


def observed(source: str, cache: Path | None) -> list[Observation]:
    file = cache / f"{source}.pkl" if cache else None
    if file and file.exists():
        return pickle.loads(file.read_bytes())
    found = observe(source)
    if file:
        file.write_bytes(pickle.dumps(found))
    return found


def write_scales(scales: dict[str, Scale]) -> None:
    def rounded(array: np.ndarray) -> list:
        return array.astype(float).round(5).tolist()

    lines = [f'"{name}": {json.dumps(asdict(s), default=rounded)}' for name, s in scales.items()]
    (FOLDER / "scales.json").write_text(
        '{"format": 1, "scales": {\n' + ",\n".join(lines) + "\n}}\n"
    )


def write_calibration(observations: list[Observation], scales: dict[str, Scale]) -> None:
    """It only adds the families' shares up, and records how plain lessons' ratios are spread."""
    plain = [each for each in observations if each.variant == lessons.PLAIN]
    among = [row for row in weighting.rows_among(plain, scales) if row.reference == observing.RIGHT]
    entries = []
    for reference, rows in (("any", among), ("none", list(weighting.rows_alone(plain)))):
        names = [WITH_REFERENCE if row.reference else scale_for(row.signals) for row in rows]
        weighed = (scales[name].weigh(row.signals) for name, row in zip(names, rows, strict=True))
        ratios = np.array([bounded(each.log10_lr, _BOUND) for each in weighed])
        same = np.array([row.lesson.same for row in rows])
        spreads = [
            np.quantile(ratios[answer], np.linspace(0, 1, 101)).round(2).tolist()
            for answer in (same, ~same)
        ]
        cases = len({id(row.lesson) for row in rows})
        signature = VerifierSettings().signature(("hand",))
        for families in (some for size in (3, 2, 1) for some in combinations(FAMILIES, size)):
            weights = {f"hand.{family}": 1.0 for family in families}
            facts = signature, weights, _BOUND, _BAND, _WORDS, *spreads, cases
            entries.append(asdict(Calibration(("hand",), families, reference, *facts)))
    lines = ",\n".join(map(json.dumps, entries))
    (FOLDER / "calibration.json").write_text(f'{{"format": 1, "calibrations": [\n{lines}\n]}}\n')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--only", choices=("models", "scales"))
    options = parser.parse_args()
    if options.only != "scales":
        write_models()
    if options.only != "models":
        observations = [
            each for name in sorted(fitted_on()) for each in observed(name, options.cache)
        ]
        scales = weighting.fitted_scales(observations)
        write_scales(scales)
        write_calibration(observations, scales)


if __name__ == "__main__":
    main()
