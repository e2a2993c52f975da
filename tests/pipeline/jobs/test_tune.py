import json
import random

import pytest

from samehand.pipeline.cli.main import main
from samehand.pipeline.jobs.tune import tune
from samehand.pipeline.jobs.verify import verify_corpus
from samehand.pipeline.runners import Execution

WORDS = "the of and to in it was but, so. that; which not river stone morning windows"
MEASURES = ("problems", "accuracy", "auc", "c_at_1", "final")


def text(author, seed):
    weights = random.Random(author).choices(range(3, 7), k=len(WORDS.split()))
    return " ".join(random.Random(seed).choices(WORDS.split(), weights, k=70))


def write_set(folder, numbers, *, one_known=False):
    for n in numbers:
        (folder / f"EN{n}").mkdir(parents=True)
        author = 0 if one_known else n
        (folder / f"EN{n}/known01.txt").write_text(text(author, f"k{author}"))
        (folder / f"EN{n}/unknown.txt").write_text(text(author if n % 2 else 99, f"q{n}"))
    (folder / "truth.txt").write_text("".join(f"EN{n} {'NY'[n % 2]}\n" for n in numbers))
    return folder


def search(root, out, workers):
    options = {"budget": 200, "folds": 3, "caution": 0, "language": "en"}
    return tune(root / "train", out, test=root / "test", execution=Execution(workers), **options)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    root = tmp_path_factory.mktemp("tune")
    write_set(root / "train", range(9))
    (root / "train/EN8/unknown.txt").write_text("Too short.")
    write_set(root / "test", [7, 20, 21, 22])
    return root, search(root, root / "out", workers=1)


def test_verify_gives_the_same_numbers_with_the_written_config(tuned):
    root, result = tuned
    assert result["selected"]["final"] > result["start"]["final"]
    for name, ours in (("train", result["selected"]), ("test", result["test"]["tuned"])):
        theirs = verify_corpus(root / name, root / "v", config=root / "out/config.yaml")["overall"]
        assert [ours[key] for key in MEASURES] == [theirs[key] for key in MEASURES]


def test_it_reports_a_nested_estimate_shared_texts_and_rejections(tuned):
    root, result = tuned
    assert (result["nested"]["problems"], result["search"]["folds"]) == (9, 3)
    assert any("2 text(s), in 1 of the 4 test" in warning for warning in result["warnings"])
    assert json.loads((root / "out/rejected.jsonl").read_text())["id"] == "EN8"
    assert json.loads((root / "out/run.json").read_text())["status"] == 3
    assert f"{result['nested']['final']:.3f}" in (root / "out/report.html").read_text()


def test_two_workers_find_the_same(tuned, tmp_path):
    root, result = tuned
    assert search(root, tmp_path, workers=2) == result


def test_problems_that_all_share_a_text_get_no_nested_estimate(tmp_path, capsys):
    folder = write_set(tmp_path / "set", range(4), one_known=True)
    flags = ["--budget", "20", "--workers", "1", "--language", "en"]
    assert main(["tune", str(folder), "--out", str(tmp_path / "out"), *flags]) == 0
    printed = capsys.readouterr()
    assert "warning: no nested estimate" in printed.err
    assert "Selected" in printed.out and "Nested" not in printed.out
    assert json.loads((tmp_path / "out/tuning.json").read_text())["nested"] is None


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--workers", "1"], "there are 2 same-author and 0 different-author"),
        (["--config", "default"], "tune searches the k-NN verifier"),
        (["--folds", "1"], "folds must be 2 or more"),
        (["--caution", "nan"], "caution must be 0 or more"),
        (["--test-truth", "x"], "goes with --test"),
        ([], "has no truth file"),
    ],
)
def test_unusable_input_gets_one_line_and_no_files(tmp_path, capsys, flags, message):
    folder = write_set(tmp_path / "set", [1, 3])
    if not flags:
        (folder / "truth.txt").unlink()
    assert main(["tune", str(folder), "--out", str(tmp_path / "o"), "--language=en", *flags]) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "o/run.json").exists()
