import io
import shutil
from dataclasses import replace

import numpy as np
import pytest

from samehand.pipeline.config.loading import load_config
from samehand.stylometry.core.records import Document, Problem, Rejection
from samehand.stylometry.tasks import reevaluation
from samehand.stylometry.tasks.reevaluation import (
    ProblemNames,
    content_digest,
    with_names,
    without_names,
)

KNOWN, QUESTIONED = Document("k.txt", "one", "aa"), Document("q.txt", "two", "bb")
PROBLEM = Problem("P1", (KNOWN,), QUESTIONED, "en", "/in/P1")


def basis_with(overrides=(), model=None, source="batch", release="1"):
    return reevaluation.basis_of(load_config("default", overrides), model, source, release)


def key(problem=PROBLEM, reference="r", **changes):
    return without_names(problem, basis_with(**changes), reference).id


def test_names_outputs_and_alerts_leave_the_key_alone():
    moved = replace(PROBLEM, id="P2", path="/far", known=(replace(KNOWN, name="other.txt"),))
    assert key(moved, overrides=["output.pan13=true", "alerts.max_flipped=1"]) == key()
    assert content_digest(moved) == content_digest(PROBLEM)


def test_all_that_reaches_a_verdict_changes_the_key(monkeypatch):
    edits = [{"text": "three"}, {"sha256": "cc"}, {"warnings": ("w",)}, {"encoding": "cp1252"}]
    keys = [
        key(),
        *(key(replace(PROBLEM, questioned=replace(QUESTIONED, **edit))) for edit in edits),
        key(replace(PROBLEM, known=(QUESTIONED,), questioned=KNOWN)),
        key(replace(PROBLEM, language="nl")),
        key(reference="s"),
        key(overrides=["seed=1"]),
        key(overrides=["knn.threshold=1.234"]),
        key(model="m"),
        key(source="corpus"),
        key(release="2"),
    ]
    monkeypatch.setattr(reevaluation, "METHOD_VERSION", reevaluation.METHOD_VERSION + 1)
    assert len({*keys, key()}) == len(keys) + 1


@pytest.mark.parametrize("name", ["calibration.json", "languages/en/function_words.txt"])
def test_shipped_data_is_part_of_the_basis(name, tmp_path, monkeypatch):
    before = basis_with()
    shutil.copytree(str(reevaluation.files("samehand.configs")), tmp_path / "configs")
    monkeypatch.setattr(reevaluation, "files", lambda _: tmp_path / "configs")
    monkeypatch.setattr(reevaluation, "_shipped_digest", reevaluation._shipped_digest.__wrapped__)
    assert basis_with() == before
    with open(tmp_path / "configs" / name, "a") as stream:
        stream.write(" ")
    assert reevaluation.basis_differences(before, basis_with()) == ["shipped_data"]


def test_a_pinned_reference_outlives_a_release_or_model_but_not_a_setting():
    assert reevaluation.reference_still_fits(basis_with(), basis_with(model="m", release="2"))
    assert not reevaluation.reference_still_fits(basis_with(), basis_with(["reference.size=50"]))


def test_a_reference_has_one_digest_however_it_is_packed():
    def packed(values, save=np.savez):
        save(stream := io.BytesIO(), counts=values)
        return stream.getvalue()

    digest = reevaluation.reference_digest(packed([1, 2]))
    assert digest == reevaluation.reference_digest(packed([1, 2], np.savez_compressed))
    assert digest != reevaluation.reference_digest(packed([1, 3]))


def test_a_failure_gets_its_problems_names_back():
    bare = without_names(PROBLEM, {}, None)
    failure = Rejection(bare.id, bare.path, f"{bare.questioned.name} broke")
    assert with_names(failure, ProblemNames.of(PROBLEM)) == Rejection("P1", "/in/P1", "q.txt broke")
