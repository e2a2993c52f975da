"""Each run costs a second or two of Beam's set-up, so one story covers many changes."""

import json
import shutil
from pathlib import Path

from samehand.formats.persistence.state import StoredRun
from samehand.pipeline.config.options import resolve_options
from samehand.pipeline.jobs.fit import fit
from samehand.pipeline.jobs.reevaluate import _plan


def work(result):
    return result["recomputed"], result["reused"]


def test_with_a_model_only_what_changed_is_recomputed(
    problems, rerun, writers, assert_as_fresh, tmp_path
):
    model, out = tmp_path / "model", tmp_path / "out"
    writers.pan_folder(tmp_path / "training", 24, words=160)
    fit([tmp_path / "training"], model)
    options = "--model", model, "--out", out, "--set", "alerts.max_flipped=0"
    assert work(rerun(*options)) == (10, 0)

    # None of this needs a text measured again.
    (problems / "EN001").rename(problems / "renamed")
    (problems / "EN002/unknown.txt").rename(problems / "EN002/unknown-new.txt")
    shutil.copytree(problems / "EN003", problems / "twin")
    (problems / "EN004/unknown.txt").write_text("Too short.")
    (problems / "truth.txt").write_text("EN002 Y\nEN003 N\ntwin Y\n")
    outputs = ["output.shards=2", "output.pan13=true"]
    second = rerun(*options, *(f"--set={each}" for each in outputs), status=4)
    assert work(second) == (0, 10) and second["rejected"] == 1
    assert (second["added"], second["removed"]) == (["renamed", "twin"], ["EN001"])
    assert second["edited"] == second["changed"] == ["EN004"]
    assert_as_fresh(out, second["folder"], model=model, overrides=outputs)
    assert "unknown-new.txt has only" in "".join(p.read_text() for p in out.glob("verdicts*.csv"))
    for folder in (out, Path(second["folder"])):
        assert json.loads((folder / "run.json").read_text())["status"] == 4
        alerts = json.loads((folder / "alerts.json").read_text())
        assert [alert["key"] for alert in alerts["alerts"]] == ["alerts.max_flipped"]
        assert [(flip["id"], flip["after"]) for flip in alerts["flips"]] == [("EN004", "rejected")]

    with open(problems / "EN005/known02.txt", "a") as stream:
        stream.write("And one more.")
    third = rerun("--model", model, "--out", out, "--keep", 2, status=3)
    assert work(third) == (1, 9) and third["edited"] == ["EN005"] and third["pruned"] == [1]
    assert third["metrics"]["accuracy"]["before"] == second["summary"]["overall"]["accuracy"]
    assert not (out / "alerts.json").exists() and not (out / "kept").exists()


def test_the_batch_as_reference_invalidates_its_language_unless_pinned(
    problems, rerun, writers, assert_as_fresh, tmp_path
):
    def reference(result, code):
        return Path(result["folder"], f"reference-{code}.npz").read_bytes()

    def label(folder, language):
        (folder / "contents.json").write_text(json.dumps({"language": language}))

    (problems / "truth.txt").unlink()
    shutil.move(problems, tmp_path / "english")
    problems.mkdir()
    label(Path(shutil.move(tmp_path / "english", problems)), "English")
    writers.pan_folder(problems / "other", 8, words=140, truth=False)
    label(problems / "other", "German")
    first = rerun("--pin-reference")
    assert first["summary"]["references"] == {"batch": 18}

    (problems / "english/EN001/unknown.txt").write_text(writers.text(7, "new", 150))
    label(problems / "other", "Dutch")
    pinned = rerun("--pin-reference")
    assert work(pinned) == (1 + 8, 9) and len(pinned["edited"]) == 9
    assert pinned["summary"]["references"] == {"batch": 18} and pinned["reference_from"] == 1
    assert reference(pinned, "en") == reference(first, "en")

    renewed = rerun("--pin-reference", "--renew-reference")
    assert work(renewed) == (10, 8) and renewed["edited"] == []
    assert "reference:en" in renewed["invalidated_by"] and renewed["reference_from"] == 3
    assert_as_fresh(renewed["folder"])


def test_other_settings_renew_a_pinned_reference_with_a_warning():
    basis, warnings = _plan(1, None, resolve_options(), True, []).basis, []
    previous = StoredRun("", {"references": {"en": "hash"}, "reevaluation": {"basis": basis}})
    assert _plan(
        2, previous, resolve_options(overrides=["alerts.max_flipped=1"]), True, warnings
    ).pinned
    assert not _plan(
        2, previous, resolve_options(overrides=["reference.size=50"]), True, warnings
    ).pinned
    assert len(warnings) == 1 and "is renewed" in warnings[0]
