import numpy as np
import pytest

from samehand.stylometry.model.comparer import MODEL_FOLDER, shipped_model
from samehand.stylometry.verifier.measuring import References

# The log10 LR of a writer's first two texts against the third of the same or another writer.
# These change only when the model is remade, and `METHOD_VERSION` must then rise.
WITHOUT_REFERENCE = {"aa": 1.18, "ab": -0.133, "cc": 1.276, "cf": -0.344, "hh": 1.135, "hd": -0.588}
WITH_REFERENCE = {"aa": 1.867, "ab": -0.536, "cc": 2.028, "cf": -0.386, "hh": 2.191, "hd": -0.687}


def test_the_shipped_model_gives_these_ratios(bench, demo, reference_of):
    for pinned, references in (
        (WITHOUT_REFERENCE, References()),
        (WITH_REFERENCE, reference_of(demo)),
    ):
        problems = {pair: bench.problem(demo[pair[0]][:2], demo[pair[1]][2]) for pair in pinned}
        found = {pair: bench.verdict(each, references).log10_lr for pair, each in problems.items()}
        assert found == pytest.approx(pinned, abs=2e-3)


def test_fifteen_languages_have_a_background_and_any_other_has_the_universal_one():
    model = shipped_model()
    assert " ".join(model.languages) == "cs de el en es fr it ja nl no pl pt ro sv und zh"
    assert model.background("fi") is model.background("und")
    assert model.background("fi").universal and not model.background("ja").universal


def test_the_shipped_files_are_small_and_hold_no_text():
    assert (
        sum(file.stat().st_size for file in MODEL_FOLDER.parent.rglob("*") if file.is_file()) < 25e6
    )
    for code in shipped_model().languages:
        with np.load(MODEL_FOLDER / f"{code}.npz", allow_pickle=False) as archive:
            assert all(archive[name].dtype.kind in "iufb" for name in archive)
            assert archive["authors"].min() >= 3
