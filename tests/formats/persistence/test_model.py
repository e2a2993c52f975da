import json
import shutil
from importlib.resources import files
from pathlib import Path

import numpy as np

from samehand.pipeline import verify_case
from samehand.stylometry.model import packing
from samehand.stylometry.tasks.reevaluation import reference_digest

STORED = Path(__file__).parents[2] / "pipeline" / "stored"


def test_a_stored_reference_is_packed_again_with_the_same_content():
    stored = (STORED / "model-1" / "reference-en.npz").read_bytes()
    assert reference_digest(packing.pack(packing.unpack(stored))) == reference_digest(stored)


def test_the_schema_has_every_stored_array_with_its_type():
    rows = {tuple(line.split()[:2]) for line in packing.__doc__.splitlines()}
    with np.load(STORED / "model-1" / "reference-en.npz") as arrays:
        kinds = {(n, "str" if a.dtype.kind == "U" else a.dtype.name) for n, a in arrays.items()}
    assert kinds <= rows


def demo(*names):
    return [
        (files("samehand.configs") / "demo" / f"writer-{n}.txt").read_text("utf-8") for n in names
    ]


def test_weights_whose_figures_have_not_changed_are_kept_in_silence():
    case = json.loads((STORED / "model-1-cases.json").read_text())[0]
    verdict = verify_case(case["known"], case["questioned"], model=STORED / "model-1")
    assert not [warning for warning in verdict.warnings if warning.startswith("older model")]


def test_a_model_of_76d6939_keeps_its_settings_and_reference_and_gives_sound_verdicts():
    known, own, other = demo("h_bakery", "h_outing"), *demo("h_snow", "i_river")
    same, different = (verify_case(known, q, model=STORED / "model-76d6939") for q in (own, other))
    assert (same.verdict, different.verdict) == ("same", "different")
    assert (same.reference, same.methods.keys()) == ("model", {"hand", "cohort"})
    assert any(each.startswith("older model: its weights for hand were") for each in same.warnings)


def test_weights_for_the_earlier_default_are_not_applied_to_todays_figures(tmp_path):
    altered = shutil.copytree(STORED / "model-76d6939", tmp_path / "model")
    stored = json.loads((altered / "model.json").read_text())
    for calibration in stored["calibrations"]:
        if calibration["methods"] == ["hand"]:
            calibration["weights"] = dict.fromkeys(calibration["weights"], -9.0)
    (altered / "model.json").write_text(json.dumps(stored))
    *known, questioned = demo("h_bakery", "h_outing", "h_snow")
    ratios = {
        verify_case(known, questioned, model=m).log10_lr
        for m in (altered, STORED / "model-76d6939")
    }
    assert len(ratios) == 1
