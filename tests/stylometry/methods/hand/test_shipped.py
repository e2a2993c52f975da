from pathlib import Path

import numpy as np
import pytest

from samehand.stylometry.methods.hand.language_model import FOLDER, shipped_languages, shipped_model
from samehand.stylometry.verifier.measuring import References

# The log10 LR of a writer's first two texts against the third of the same or another writer.
# These change only when the model is remade, and `METHOD_VERSION` must then rise.
WITHOUT_REFERENCE = {
    "aa": 1.048,
    "ab": -0.495,
    "cc": 0.952,
    "cf": -0.03,
    "hh": 1.222,
    "hd": -0.642,
}
WITH_REFERENCE = {"aa": 1.909, "ab": -0.845, "cc": 1.867, "cf": -0.433, "hh": 1.782, "hd": -0.967}


def test_the_shipped_model_gives_these_ratios(bench, demo, reference_of):
    for pinned, references in (
        (WITHOUT_REFERENCE, References()),
        (WITH_REFERENCE, reference_of(demo)),
    ):
        problems = {pair: bench.problem(demo[pair[0]][:2], demo[pair[1]][2]) for pair in pinned}
        found = {pair: bench.verdict(each, references).log10_lr for pair, each in problems.items()}
        assert found == pytest.approx(pinned, abs=2e-3)


def test_twelve_languages_have_a_model_and_any_other_has_the_common_one():
    assert " ".join(shipped_languages()) == "cs de el en es fr it nl no pt ro sv und"
    assert shipped_model("fi") is shipped_model("und")
    assert shipped_model("fi").aspects == ["marks", "capitals"]


def test_the_shipped_files_are_small_and_hold_no_text():
    configs = Path(str(FOLDER)).parent
    assert sum(file.stat().st_size for file in configs.rglob("*") if file.is_file()) < 25e6
    for code in shipped_languages():
        with np.load(configs / "hand" / f"{code}.npz", allow_pickle=False) as archive:
            assert [name for name in archive if archive[name].dtype.kind not in "iuf"] == ["views"]
            assert archive["kind_hands"].min() >= 5
