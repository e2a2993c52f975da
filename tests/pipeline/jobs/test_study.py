import json
import random
import re

import pytest

from samehand.pipeline.cli.main import main
from samehand.pipeline.jobs.study import study
from samehand.pipeline.runners import Execution

WORDS = ["the", "of", "and", "to", "in", "but", "river,", "stone.", "light;"]
AUTHORS = ["Ash", "Elm", "Oak"]
QUICK = ["--words", "100", "--classifiers", "NB", "--discretizers", "none", "--workers", "1"]


def write_corpus(folder):
    """Three works an author, who favours one function word. Only a third work has "upon"."""
    for number, author in enumerate(AUTHORS):
        (folder / author).mkdir(parents=True)
        for title in ("one", "two", "three"):
            words = WORDS + [WORDS[number]] * 4 + ["upon"] * 2 * (title == "three")
            text = " ".join(random.Random(author + title).choices(words, k=650))
            (folder / author / f"{title}.txt").write_text(text)
    return folder


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus")


def run_small_grid(corpus, out, workers):
    return study(
        corpus,
        out,
        authors=[["Ash", "Elm"], ["Elm", "Oak"]],
        test_works=[f"{author}/three" for author in AUTHORS],
        language="en",
        words=100,
        folds=2,
        starts=1,
        classifiers=("naive_bayes", "part", "rbf", "mlp"),
        discretizers=("none", "equal_width", "kononenko"),
        bins=(2, 3),
        execution=Execution(workers),
    )


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    return root, run_small_grid(write_corpus(root / "corpus"), root / "out", workers=1)


def test_every_cell_has_three_estimates_and_the_authors_are_told_apart(finished):
    _, result = finished
    assert len(result["results"]) == 4 * (1 + 3 * 3)
    assert result["results"][0] == {
        "classifier": "naive_bayes",
        "discretizer": "none",
        "bins": None,
        "test_mode": None,
        "cv_accuracy": pytest.approx(1, abs=0.1),
        "grouped_cv_accuracy": pytest.approx(1, abs=0.1),
        "test_accuracy": pytest.approx(1, abs=0.1),
        "reads_test_labels": False,
        "converged": True,
    }


def test_held_out_works_give_neither_training_rows_nor_features(finished):
    group = finished[1]["groups"][0]
    assert group["test_works"] == ["Ash/three.txt", "Elm/three.txt"]
    assert (group["training_rows"], group["test_rows"]) == (24, 12)
    assert "but" in group["features"]
    assert "upon" not in group["features"]


def test_two_workers_write_the_same_bytes_as_one(finished, tmp_path):
    root, _ = finished
    run_small_grid(root / "corpus", tmp_path, workers=2)
    record = json.loads((root / "out/run.json").read_text())
    assert (record["status"], len(record["input_sha256"]), len(record["files"])) == (0, 9, 12)
    for name in record["files"]:
        assert (tmp_path / name).read_bytes() == (root / "out" / name).read_bytes()


@pytest.mark.parametrize(("extension", "grouped"), [("csv", True), ("arff", False)])
def test_the_written_tables_can_be_studied_again(finished, tmp_path, capsys, extension, grouped):
    root, first = finished
    training, test = (f"{root}/out/tables/group-1-{k}.{extension}" for k in ("training", "test"))
    assert (
        main(["study", training, "--test-table", test, "--out", str(tmp_path), "--json", *QUICK])
        == 0
    )
    (row,) = json.loads(capsys.readouterr().out)["results"]
    assert row["test_accuracy"] == first["groups"][0]["results"][0]["test_accuracy"]
    assert (row["grouped_cv_accuracy"] is not None) is grouped


def test_works_are_held_out_of_a_table_that_names_them(finished, tmp_path):
    table = finished[0] / "out/tables/group-1-training.csv"
    grid = {"classifiers": ["c45"], "discretizers": ["none"], "execution": Execution(1)}
    result = study(table, tmp_path, test_works=["Ash/one", "Elm/two"], **grid)
    assert result["groups"][0]["test_works"] == ["Ash/one.txt", "Elm/two.txt"]
    assert result["summary"]["grouped_cv_accuracy"] is None
    assert any("one training work for Ash, Elm" in warning for warning in result["warnings"])


def test_a_table_without_works_gets_cross_validation_and_a_warning(finished, tmp_path, capsys):
    table = finished[0] / "out/tables/group-1-training.arff"
    assert main(["study", str(table), "--out", str(tmp_path), *QUICK]) == 0
    printed = capsys.readouterr()
    assert "Nothing was held out" in printed.out
    assert "--test-table" in printed.err


def test_an_unusable_text_is_rejected_and_the_rest_studied(corpus, tmp_path, capsys):
    (corpus / "Ash/note.txt").write_text("Too short.")
    out = tmp_path / "out"
    assert main(["study", str(corpus), "--out", str(out), *QUICK]) == 3
    assert "held-out works give" in capsys.readouterr().out
    assert "has 2 words" in json.loads((out / "rejected.jsonl").read_text())["reason"]
    assert json.loads((out / "run.json").read_text())["status"] == 3


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--authors Ash Elk", "no author named 'Elk'"),
        ("--authors Ash", "two authors or more"),
        ("--authors Ash Yew", "Yew has one work"),
        ("--authors Ash Fir", "Fir has one work, but .*; .*two.txt: has 1 words"),
        ("--authors Ash Elm --test-works four", "no work named 'four'"),
        ("--test-table t.csv", "goes with a feature table"),
        ("--language elvish", "names no language"),
        ("--bins 1", "bins must be"),
        ("--seed -1", "seed must be"),
        ("--classifiers svm", "expected one of naive_bayes"),
    ],
)
def test_unusable_input_is_one_line_and_status_2(corpus, tmp_path, capsys, flags, message):
    for name, text in (("Yew/one", "the " * 300), ("Fir/one", "the " * 300), ("Fir/two", "the")):
        (corpus / name).parent.mkdir(exist_ok=True)
        (corpus / f"{name}.txt").write_text(text)
    out = tmp_path / "out"
    assert main(["study", str(corpus), "--out", str(out), *QUICK, *flags.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert re.search(message, line)
    assert not (out / "run.json").exists()


def test_a_test_author_without_training_rows_and_an_idle_flag_are_named(tmp_path):
    def table(name, authors):
        rows = (
            f"{author},{number},{len(author)}.{number}" for author in authors for number in "123"
        )
        (tmp_path / name).write_text("\n".join(["author,the,of", *rows]))
        return tmp_path / name

    training, test = table("a.csv", ["Ash", "Birch"]), table("b.csv", ["Ash", "Birch", "Yew"])
    grid = {"classifiers": ["naive_bayes"], "discretizers": ["none"], "words": 100}
    warnings = study(training, tmp_path / "out", test_table=test, **grid)["warnings"]
    assert "--words has no effect: a feature table has no texts" in warnings
    assert any("Yew has 3 of the 9 test rows but no training rows" in each for each in warnings)
