import json
from pathlib import Path

import numpy as np

from samehand.formats.stored import model
from samehand.pipeline import verify_case
from samehand.stylometry.reevaluation.basis import reference_digest
from samehand.stylometry.reference import packing

STORED = Path(__file__).parents[2] / "pipeline" / "stored"


def test_a_stored_reference_is_packed_again_with_the_same_content():
    stored = (STORED / "model-1" / "reference-en.npz").read_bytes()
    assert reference_digest(packing.pack(packing.unpack(stored))) == reference_digest(stored)


def test_the_schema_has_every_stored_array_with_its_type():
    rows = {tuple(line.split()[:2]) for line in packing.__doc__.splitlines()}
    with np.load(STORED / "model-1" / "reference-en.npz") as arrays:
        kinds = {(n, "str" if a.dtype.kind == "U" else a.dtype.name) for n, a in arrays.items()}
    assert kinds <= rows


def test_a_model_of_an_older_method_version_says_so(monkeypatch):
    case = json.loads((STORED / "model-1-cases.json").read_text())[0]

    def said():
        verdict = verify_case(case["known"], case["questioned"], model=STORED / "model-1")
        return [warning for warning in verdict.warnings if warning.startswith("older model: ")]

    monkeypatch.setattr(model, "METHOD_VERSION", 1)
    assert said() == []
    monkeypatch.setattr(model, "METHOD_VERSION", 2)
    assert "method version 1" in said()[0]
