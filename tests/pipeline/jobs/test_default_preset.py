"""The default verifier, and models, through the public functions."""

import json
import shutil
from importlib.resources import files
from pathlib import Path

import apache_beam as beam
import numpy as np
import pytest

from samehand.pipeline import (
    Document,
    Execution,
    InputError,
    Problem,
    fit,
    load_judge,
    load_model,
    verify_case,
    verify_corpus,
)
from samehand.pipeline.runners import run_pipeline
from samehand.stylometry.core.figures import bounded
from samehand.stylometry.verifier.calibration import Lengths
from samehand.transforms import ReadReference, Verify

STORED = Path(__file__).parents[1] / "stored"


def verdicts(out):
    return {v["id"]: v for v in map(json.loads, (out / "verdicts.jsonl").read_text().splitlines())}


def ratios(out):
    return {id: (v["score"], v["log10_lr"]) for id, v in verdicts(out).items()}


@pytest.fixture(scope="module")
def home(tmp_path_factory, writers):
    home = tmp_path_factory.mktemp("default")
    writers.pan_folder(home / "set", 24, known=2, words=300, writers=12)
    verify_corpus(home / "set", home / "out", execution=Execution(1))
    return home


@pytest.fixture(scope="module")
def model(home):
    fit(home / "set", home / "model")
    return home / "model"


def test_the_batch_is_the_reference_and_the_writers_are_told_apart(home):
    summary = json.loads((home / "out/summary.json").read_text())
    assert summary["references"] == {"batch": 24}
    assert summary["overall"]["auc"] > 0.95
    assert summary["overall"]["min_cllr"] <= summary["overall"]["cllr"] < 1


def test_two_workers_and_no_truth_give_the_same_bytes(home, tmp_path):
    shutil.copytree(home / "set", tmp_path / "set", ignore=shutil.ignore_patterns("truth.txt"))
    summary = verify_corpus(tmp_path / "set", tmp_path / "out", execution=Execution(2))
    assert "overall" not in summary
    for name in ("answers.txt", "verdicts.jsonl", "reference-en.npz"):
        assert (tmp_path / "out" / name).read_bytes() == (home / "out" / name).read_bytes()


def test_renaming_and_reordering_change_no_verdict(home, tmp_path):
    names = {f"EN{n:03d}": f"case-{100 - n}" for n in range(1, 25)}
    for old, new in names.items():
        folder = shutil.copytree(home / "set" / old, tmp_path / "set" / new)
        (folder / "known01.txt").rename(folder / "known03.txt")
    verify_corpus(tmp_path / "set", tmp_path / "out")
    assert ratios(tmp_path / "out") == {names[id]: r for id, r in ratios(home / "out").items()}


def test_one_case_gets_the_graphs_numbers(home, tmp_path, writers):
    reference = writers.corpus_folder(tmp_path / "others", 12, words=300)
    verify_corpus(home / "set", tmp_path / "out", reference=reference)
    folder = home / "set/EN003"
    verdict = verify_case(folder.glob("known*"), folder / "unknown.txt", reference=reference)
    assert verdict.reference == "corpus"
    assert verdict.methods == verdicts(tmp_path / "out")["EN003"]["methods"]


def test_with_a_model_the_rest_of_the_batch_does_not_matter(home, model, tmp_path):
    verify_corpus(home / "set", tmp_path / "all", model=model)
    shutil.copytree(home / "set/EN002", tmp_path / "one/EN002")
    verify_corpus(tmp_path / "one", tmp_path / "out", model=model)
    verdict = verdicts(tmp_path / "out")["EN002"]
    assert verdict == verdicts(tmp_path / "all")["EN002"]
    assert verdict["reference"] == "model"
    assert any(each.startswith("shared with training") for each in verdict["warnings"])


def test_a_model_has_each_modes_calibration_a_grouped_estimate_and_no_text(model, writers):
    loaded = load_model(model)
    assert {c.reference for c in loaded.calibrations} == {"model", "batch", "corpus", "none"}
    assert loaded.training["estimate"]["auc"] > 0.9
    with np.load(model / "reference-en.npz", allow_pickle=False) as archive:
        assert [name for name in archive if archive[name].dtype.kind not in "biuf"] == ["views"]
    assert "harbour" not in (model / "model.json").read_text()


def test_a_model_learns_from_its_labels(home, model, tmp_path):
    flipped = (home / "set/truth.txt").read_text().translate(str.maketrans("YN", "NY"))
    (tmp_path / "truth.txt").write_text(flipped.replace("EY", "EN"))
    fit(home / "set", tmp_path / "model", truth=tmp_path / "truth.txt")
    case = home / "set/EN001/known01.txt", home / "set/EN001/unknown.txt"
    assert (
        verify_case(*case, model=tmp_path / "model").log10_lr
        < verify_case(*case, model=model).log10_lr - 0.5
    )


def test_a_model_is_fitted_from_texts_by_author(tmp_path, writers):
    corpus = writers.corpus_folder(tmp_path / "corpus", 10, words=1200)
    training = fit(
        corpus,
        tmp_path / "model",
        config="topic-robust",
        overrides={"methods": ["cohort"]},
        count=40,
    )
    assert training["problems"] >= 30
    known, questioned = writers.text(40, 1, 800), writers.text(40, 2, 800)
    verdict = verify_case(known, questioned, model=tmp_path / "model")
    assert verdict.verdict == "same" and "wording" not in verdict.methods["cohort"]


def test_the_default_method_is_fitted_from_texts_by_author(tmp_path, writers):
    corpus = writers.corpus_folder(tmp_path / "corpus", 10, words=1200)
    fit(corpus, tmp_path / "model", config="topic-robust", count=40)
    own, other = (
        verify_case(writers.text(40, 1, 800), writers.text(n, 2, 800), model=tmp_path / "model")
        for n in (40, 41)
    )
    assert own.log10_lr > max(other.log10_lr, 0) and other.verdict != "same"
    assert own.reference == "model" and "wording" not in own.methods["hand"]


def test_a_model_says_when_a_case_is_unlike_its_training(model, writers):
    long = verify_case(writers.text(1, 1, 3000), writers.text(1, 2, 3000), model=model)
    other = verify_case(writers.text(1, 1), writers.text(1, 2), model=model, language="nl")
    assert any("unlike model" in each and "words" in each for each in long.warnings)
    assert long.log10_lr == pytest.approx(bounded(sum(long.contributions.values()), 3), abs=1e-3)
    assert any("unlike model" in each and "nl" in each for each in other.warnings)


def test_each_of_several_inputs_is_its_own_batch(home, tmp_path, writers):
    writers.pan_folder(tmp_path / "short", 16, known=2, words=100)
    fit([home / "set", tmp_path / "short"], tmp_path / "model")
    weights = {c.reference: c.weights for c in load_model(tmp_path / "model").calibrations}
    assert weights["batch"] != weights["model"] == weights["corpus"]


def test_too_few_labels_are_refused(tmp_path, writers):
    writers.pan_folder(tmp_path / "set", 6, words=100)
    with pytest.raises(InputError, match="at least 5"):
        fit(tmp_path / "set", tmp_path / "model")
    assert not (tmp_path / "model/model.json").exists()


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("model.json", b'"format": 1', b'"format": 99', "later release"),
        ("model.json", b'"calibrations"', b'"other"', "damaged"),
        ("reference-en.npz", b"counts", b"county", "damaged"),
    ],
)
def test_a_damaged_or_later_model_is_refused(model, tmp_path, writers, name, old, new, message):
    path = shutil.copytree(model, tmp_path / "model") / name
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        verify_case(writers.text(1), writers.text(2), model=tmp_path / "model")


def test_settings_that_a_model_fixed_cannot_be_changed(model):
    with pytest.raises(InputError, match="families"):
        load_judge("topic-robust", model=model)


def test_a_model_of_format_1_opens_and_gives_its_verdicts():
    for case in json.loads((STORED / "model-1-cases.json").read_text()):
        verdict = verify_case(case["known"], case["questioned"], model=STORED / "model-1")
        assert verdict.reference == "model"
        assert verdict.log10_lr == pytest.approx(case["log10_lr"], abs=0.01)


def test_the_transforms_work_in_another_pipeline(model, tmp_path, writers):
    known, questioned = writers.text(30, 1), writers.text(30, 2)
    problems = [
        Problem("sound", (Document("k", known),), Document("q", questioned)),
        Problem("short", (Document("k", known),), Document("q", "Too short.")),
    ]

    def build(pipeline):
        reference = pipeline | ReadReference(load_model(model).references)
        verify = Verify(load_judge(model=model), reference=reference, source="model")
        found, rejected = pipeline | beam.Create(problems) | verify
        _ = found | beam.Map(lambda v: (tmp_path / v.id).write_text(str(v.log10_lr)))
        _ = rejected | beam.Map(lambda r: (tmp_path / r.id).write_text(r.reason))

    run_pipeline(build, Execution())
    assert (
        float((tmp_path / "sound").read_text())
        == verify_case(known, questioned, model=model).log10_lr
    )
    assert (tmp_path / "short").read_text().startswith("too short")


def test_a_model_takes_a_second_opinion_except_in_a_trap(model):
    demo = files("samehand.configs") / "demo"
    known, questioned = (
        (demo / f"writer-{n}.txt").read_text("utf-8") for n in ("a_limes", "b_dog")
    )
    judge = load_judge(model=model)
    assert (judge.settings.methods, judge.settings.fallback_methods) == (("hand", "cohort"), ())

    lower = verify_case(known.lower(), questioned.lower(), model=model)
    assert lower.methods.keys() == {"hand", "cohort"}
    assert not any(name.startswith("cohort") for name in lower.contributions)

    calm = {**lower.methods, "hand": dict.fromkeys(judge.settings.families, 0.0)}
    used = judge.select_calibrations(calm, Lengths(400, 1200, 3), "model")
    assert sorted(each.methods for each in used) == [("cohort",), ("hand",)]


def test_the_default_preset_may_be_named_beside_a_model_old_or_new(model):
    assert load_judge("default", model=model).settings == load_judge(model=model).settings
    old = load_judge(model=STORED / "model-1").settings
    named = load_judge(
        "default", {"reference": old.reference.model_dump()}, model=STORED / "model-1"
    )
    assert named.settings.methods == ("cohort",)


def test_a_model_of_the_default_method_alone_can_be_asked_for(home, tmp_path):
    fit(home / "set", tmp_path / "model", overrides={"methods": ["hand"]})
    assert load_judge(model=tmp_path / "model").settings.methods == ("hand",)
