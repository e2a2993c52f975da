"""``samehand verify INPUT --config paper``"""

import csv
import json

import pytest

from samehand.pipeline import verify_case
from samehand.pipeline.cli.main import main

PAPER = ("--config", "paper")
RESULTS = ("answers.txt", "answers.jsonl", "verdicts.jsonl", "verdicts.csv", "summary.json")


def records(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def run(tmp_path_factory, writers):
    """The problems' folder, the results' folder and the truth."""
    root = tmp_path_factory.mktemp("paper")
    truth = writers.pan_folder(root / "in", 12)
    options = [*PAPER, "--pan13", "--workers", "1"]
    assert main(["verify", str(root / "in"), "--out", str(root / "out"), *options]) == 0
    return root / "in", root / "out", truth


def test_every_file_gives_the_same_answers(run):
    _, out, truth = run
    verdicts = records(out / "verdicts.jsonl")
    assert [v["id"] for v in verdicts] == sorted(truth)
    assert (out / "answers.txt").read_text() == "".join(
        f"{v['id']} {v['score']:.6f}\n" for v in verdicts
    )
    assert records(out / "answers.jsonl") == [
        {"id": v["id"], "value": v["score"]} for v in verdicts
    ]
    letters = {"same": "Y", "different": "N", "undecided": "-"}
    assert (out / "answers-pan13.txt").read_text() == "".join(
        f"{v['id']} {letters[v['verdict']]} {v['score']:.6f}\n" for v in verdicts
    )
    rows = csv.DictReader((out / "verdicts.csv").read_text("utf-8-sig").splitlines())
    assert [(r["id"], r["verdict"], float(r["score"])) for r in rows] == [
        (v["id"], v["verdict"], v["score"]) for v in verdicts
    ]
    assert records(out / "rejected.jsonl") == []


def test_a_verdict_is_its_categories_vote_and_claims_no_ratio(run):
    for verdict in records(run[1] / "verdicts.jsonl"):
        assert list(verdict["categories"]) == ["F1", "F3", "F9"]
        accepting = sum(c["outer"] <= c["inner"] for c in verdict["categories"].values())
        assert verdict["verdict"] == ("same" if accepting >= 2 else "different")
        assert (verdict["score"] > 0.5) == (accepting >= 2)
        fields = ("log10_lr", "strength", "language", "reference", "warnings")
        assert [verdict[name] for name in fields] == [None, None, "en", "none", []]


def test_the_summary_measures_the_verdicts_and_the_writers_are_told_apart(run):
    _, out, truth = run
    summary = json.loads((out / "summary.json").read_text())
    right = [(v["verdict"] == "same") == truth[v["id"]] for v in records(out / "verdicts.jsonl")]
    assert summary["overall"]["accuracy"] == pytest.approx(sum(right) / 12, abs=1e-6)
    assert summary["overall"]["auc"] > 0.9
    assert {"problems", "c_at_1", "final", "f1", "f_05_u", "brier", "confusion", "intervals"} <= (
        summary["by_language"]["en"].keys()
    )
    assert list(summary["by_category"]) == ["F1", "F3", "F9"]


def test_the_record_says_how_the_run_was_made(run):
    record = json.loads((run[1] / "run.json").read_text())
    assert (record["status"], record["seed"], record["runner"]) == (0, 0, "DirectRunner")
    assert record["config"]["methods"] == ["knn"] and record["version"]
    assert len(record["input_sha256"]) == 64
    assert {*RESULTS, "report.html"} <= set(record["files"])
    assert {path.name for path in run[1].iterdir()} == {*record["files"], "run.json"}


def test_one_case_from_python_gets_the_graphs_score(run):
    folder = run[0] / "EN002"
    verdict = verify_case(sorted(folder.glob("known*")), folder / "unknown.txt", config="paper")
    assert verdict.score == records(run[1] / "answers.jsonl")[1]["value"]


def test_score_measures_the_answers_as_the_run_did(run, samehand):
    folder, out, _ = run
    own = json.loads((out / "summary.json").read_text())["by_language"]["en"]
    for name in (*RESULTS[:4], "answers-pan13.txt"):
        _, printed, _ = samehand("score", out / name, "--truth", folder / "truth.txt", "--json")
        found = json.loads(printed)["by_language"]["en"]
        assert all(found[key] == own[key] for key in ("accuracy", "auc", "brier", "confusion"))


def test_another_process_with_two_workers_writes_the_same_bytes(run, tmp_path, in_new_process):
    done = in_new_process("verify", run[0], "--out", tmp_path, *PAPER, "--workers", 2, "--json")
    assert done.returncode == 0, done.stderr
    for name in RESULTS:
        assert (tmp_path / name).read_bytes() == (run[1] / name).read_bytes(), name
    assert json.loads(done.stdout) == json.loads((tmp_path / "summary.json").read_text())


def test_pairs_with_their_truth(samehand, writers, tmp_path):
    problems = list(writers.problems(4, known=1, words=600))
    pairs = (json.dumps({"id": id, "pair": [known[0], q]}) for id, known, q, _ in problems)
    truth = (json.dumps({"id": id, "same": same}) for id, _, _, same in problems)
    (tmp_path / "pairs.jsonl").write_text("\n".join(pairs))
    (tmp_path / "truth.jsonl").write_text("\n".join(truth))
    status, table, _ = samehand("verify", tmp_path / "pairs.jsonl", "--out", tmp_path / "o", *PAPER)
    assert status == 0 and "overall" in table
    assert records(tmp_path / "o" / "answers.jsonl") == [
        {"id": id, "value": verify_case(known, q, config="paper").score}
        for id, known, q, _ in problems
    ]


def test_rejected_problems_get_a_cause_and_other_files_stay(samehand, writers, tmp_path):
    folder, out = tmp_path / "in", tmp_path / "out"
    writers.pan_folder(folder, 4)
    (folder / "EN001" / "unknown.txt").write_text("Far too short.")
    (folder / "EN003" / "unknown.txt").unlink()
    out.mkdir()
    (out / "notes.txt").write_text("mine")

    status, table, _ = samehand("verify", folder, "--out", out, *PAPER)
    assert status == json.loads((out / "run.json").read_text())["status"] == 3
    assert "2 rejected" in table
    short, missing = records(out / "rejected.jsonl")
    assert (short["id"], missing["id"]) == ("EN001", "EN003")
    assert "too short" in short["reason"] and "unknown" in missing["reason"]
    assert "EN001" in short["path"]
    assert [a["value"] == 0.5 for a in records(out / "answers.jsonl")] == [True, False, True, False]
    assert (out / "notes.txt").read_text() == "mine"


def test_someone_elses_answers_are_not_overwritten(run, refusal, tmp_path):
    (tmp_path / "answers.txt").write_text("mine")
    assert "answers.txt" in refusal("verify", run[0], "--out", tmp_path, *PAPER)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("answers.txt", "mine")
    ]


@pytest.mark.parametrize("name", ["missing", "empty", "pairs.jsonl"])
def test_a_missing_or_empty_input_is_named(refusal, tmp_path, name):
    (tmp_path / "empty").mkdir()
    (tmp_path / "pairs.jsonl").touch()
    line = refusal("verify", tmp_path / name, "--out", tmp_path / "out", *PAPER)
    assert str(tmp_path / name) in line
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--set", "knn.colour=red"], "unknown config key knn.colour"),
        (["--set", "knn.categories=1,3"], "odd number"),
        (["--wokers", "2"], "--wokers"),
        (["--work", "2"], "--work"),
        (["--workers", "0"], "--workers"),
        (["--config", "papr"], "papr: is neither a file nor a preset"),
        (["--truth", "no-such-truth.txt"], "no-such-truth.txt"),
    ],
)
def test_wrong_usage_gets_one_line_and_writes_nothing(run, refusal, tmp_path, options, cause):
    preset = () if "--config" in options else PAPER
    assert cause in refusal("verify", run[0], "--out", tmp_path / "out", *preset, *options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("script", [0x4E00, 0xE01, 0x627, 0x915], ids=["zh", "th", "ar", "hi"])
def test_every_category_that_counts_letters_votes_in_any_script(writers, script):
    def written(writer, work):
        text = writers.text(writer, work).lower()
        return text.translate({ord("a") + n: script + n % 20 for n in range(26)})

    options = {"config": "paper", "overrides": ["knn.categories=2,3,6,9,12"]}
    known = [written(0, work) for work in range(3)]
    own, other = (verify_case(known, written(writer, 9), **options) for writer in (0, 1))
    assert len(own.categories) == len(other.categories) == 5
    assert other.verdict == "different" and own.score > other.score


@pytest.mark.external
def test_the_pan_2013_training_set(samehand, corpora, tmp_path):
    status, out, _ = samehand(
        "verify", corpora / "pan13/train", "--out", tmp_path, *PAPER, "--json"
    )
    summary = json.loads(out)
    assert (status, summary["languages"]) == (0, {"el": 20, "en": 10, "es": 5})
    assert summary["weighted_accuracy"] >= 0.65
