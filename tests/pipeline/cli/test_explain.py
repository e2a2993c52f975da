import json
import shutil
from pathlib import Path

import pytest
from lxml import html

from samehand.pipeline.case.explaining import explain
from samehand.pipeline.jobs.fit import fit
from samehand.pipeline.jobs.verify import verify_corpus


def stored(folder):
    lines = [line for f in folder.glob("verdicts*.jsonl") for line in f.read_text().splitlines()]
    return {each["id"]: each for each in map(json.loads, lines)}


@pytest.fixture(scope="module")
def problems(writers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("problems")
    writers.pan_folder(folder, 8, words=250)
    (folder / "EN008" / "unknown.txt").write_text("Too short.")
    return folder


@pytest.fixture(scope="module")
def finished(problems, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    verify_corpus(problems, out)
    return out


@pytest.fixture
def run(problems, finished, tmp_path):
    """A copy of the run and of its input, to be tampered with."""
    shutil.copytree(problems, tmp_path / "problems")
    run = shutil.copytree(finished, tmp_path / "run")
    record = json.loads((run / "run.json").read_text()) | {"input": str(tmp_path / "problems")}
    (run / "run.json").write_text(json.dumps(record))
    return run


def test_explain_repeats_the_runs_verdict(samehand, run):
    for id in ("EN001", "EN002"):
        status, out, _ = samehand("explain", run, id, "--json")
        page, expected = run / f"case-{id}.html", stored(run)[id]
        assert (status, expected["reference"]) == (0, "batch")
        assert json.loads(out) == {**expected, "report": str(page)}
        assert html.parse(page).findtext(".//*[@id='score']") == f"{expected['score']:.3f}"


def test_a_vote_in_shards_is_explained_with_its_distances(problems, tmp_path):
    verify_corpus(problems, tmp_path, config="paper", overrides={"output.shards": 3})
    verdict, page = explain(tmp_path, "EN003")
    assert verdict.to_json() == stored(tmp_path)["EN003"]
    assert len(html.parse(page).xpath("//*[@id='distances']/tbody/tr")) == len(verdict.categories)


def test_a_models_run_is_explained_until_the_model_changes(writers, problems, tmp_path, refusal):
    writers.pan_folder(tmp_path / "training", 40, known=2, words=150)
    fit([tmp_path / "training"], tmp_path / "model")
    verify_corpus(problems, tmp_path / "run", model=tmp_path / "model")
    verdict, _ = explain(tmp_path / "run", "EN001")
    assert (verdict.to_json(), verdict.reference) == (stored(tmp_path / "run")["EN001"], "model")
    with (tmp_path / "model" / "model.json").open("a") as stream:
        stream.write("\n")
    assert "the model has changed" in refusal("explain", tmp_path / "run", "EN001")


def test_a_case_is_explained_without_its_reference_texts(samehand, writers, problems, tmp_path):
    reference = writers.corpus_folder(tmp_path / "others", 8, words=200)
    case = "--known", problems / "EN001", "--questioned", problems / "EN001" / "unknown.txt"
    samehand("verify", *case, "--reference", reference, "--out", tmp_path / "run")
    shutil.rmtree(reference)
    verdict, page = explain(tmp_path / "run", "unknown", tmp_path / "page.html")
    assert (verdict.to_json(), verdict.reference) == (stored(tmp_path / "run")["unknown"], "corpus")
    first, again = (
        Path(each).read_text("utf-8").partition("To repeat")[0]
        for each in (tmp_path / "run" / "report.html", page)
    )
    assert first == again


def _rescored(run):
    verdicts = [each | {"log10_lr": each["log10_lr"] + 0.1} for each in stored(run).values()]
    (run / "verdicts.jsonl").write_text("\n".join(map(json.dumps, verdicts)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda run, texts: (texts / "known02.txt").unlink(), "known02.txt has changed"),
        (
            lambda run, texts: shutil.copy(texts / "known01.txt", texts / "unknown.txt"),
            "unknown.txt",
        ),
        (lambda run, texts: shutil.rmtree(texts), "no longer holds EN001"),
        (lambda run, texts: shutil.rmtree(texts.parent), "input has changed or gone"),
        (lambda run, texts: (run / "reference-en.npz").unlink(), "reference-en.npz: is missing"),
        (lambda run, texts: (run / "run.json").unlink(), "holds no finished run"),
        (lambda run, texts: _rescored(run), "does not repeat the run's figures"),
    ],
)
def test_no_page_explains_another_verdict(refusal, run, change, message):
    change(run, run.parent / "problems" / "EN001")
    assert message in refusal("explain", run, "EN001")
    assert not list(run.glob("case-*"))


def test_a_wrong_or_rejected_id_is_named(refusal, run):
    assert "did you mean EN001?" in refusal("explain", run, "en001")
    assert "was rejected" in refusal("explain", run, "EN008")


def test_only_a_case_report_is_replaced(samehand, refusal, run):
    assert [samehand("explain", run, "EN001")[0] for _ in range(2)] == [0, 0]
    assert "would be overwritten" in refusal("explain", run, "EN001", "--out", run / "report.html")


def test_ids_that_give_one_file_name_keep_their_own_pages(writers, tmp_path):
    ids = "a b", "a_b"
    rows = [
        {"id": id, "pair": [writers.text(n, 0), writers.text(n, 1)]} for n, id in enumerate(ids)
    ]
    (tmp_path / "pairs.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    verify_corpus(tmp_path / "pairs.jsonl", tmp_path / "run")
    names = [Path(explain(tmp_path / "run", id).report).name for id in ids * 2]
    assert names == ["case-a_b.html", "case-a_b-2.html"] * 2
