import json
import sys

import pandas as pd
import pyarrow as pa
import pytest

from samehand.pipeline import (
    Document,
    Execution,
    InputError,
    Problem,
    attribute,
    load_judge,
    load_model,
    reevaluate,
    verify_case,
    verify_corpus,
    verify_problems,
)


@pytest.fixture
def problems(labelled):
    return [Problem(id, known, questioned) for id, known, questioned, _ in labelled[1]]


@pytest.fixture(scope="module")
def others(writers):
    return [writers.text(writer, "other", 150) for writer in range(20, 45)]


def figures(verdicts):
    return [(each.id, each.score, each.log10_lr, each.reference) for each in verdicts]


def written(folder):
    lines = map(json.loads, (folder / "verdicts.jsonl").read_text().splitlines())
    return [(each["id"], each["score"], each["log10_lr"], each["reference"]) for each in lines]


@pytest.mark.parametrize("option", ["batch", "paper", "texts", "model"])
def test_the_numbers_are_the_pipelines(option, labelled, problems, others, model, tmp_path):
    options, source = {
        "batch": ({}, "batch"),
        "paper": ({"config": "paper"}, "none"),
        "texts": ({"reference": others}, "corpus"),
        "model": ({"model": load_model(model)}, "model"),
    }[option]
    verify_corpus(labelled[0], tmp_path, execution=Execution(1), **options)
    verdicts = verify_problems(problems, **options)
    assert figures(verdicts) == written(tmp_path)
    assert {each.reference for each in verdicts} == {source}


@pytest.mark.parametrize("make", [pd.DataFrame, pa.Table.from_pylist, list])
def test_a_table_gives_what_its_problems_do_and_no_file(make, problems, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [
        {"id": 7 + n, "known": p.known, "questioned": p.questioned, "language": code}
        for n, (p, code) in enumerate(zip(problems, ["English", None], strict=False))
    ]
    same = [Problem(7 + n, p.known, p.questioned) for n, p in enumerate(problems[:2])]
    verdicts = verify_problems(make(rows))
    assert verdicts == verify_problems(same)
    assert [each.id for each in verdicts] == ["7", "8"]
    assert not list(tmp_path.iterdir())


def test_a_table_has_a_row_for_each_problem_and_a_notebook_shows_names_as_text(problems):
    odd = Problem("<script>", problems[0].known, Document("<img src=x>", "Too short."))
    with pytest.warns(UserWarning, match="1 problem.* rejected, such as <script>: too short"):
        verdicts = verify_problems([problems[1], odd, problems[0]])
    assert (len(verdicts), len(verdicts.rejections)) == (2, 1)
    table = verdicts.to_pandas()
    assert list(table["id"]) == verdicts.to_arrow()["id"].to_pylist() == ["EN002", odd.id, "EN001"]
    assert list(table["verdict"]) == [verdicts[0].verdict, "rejected", verdicts[1].verdict]
    page = verdicts._repr_html_()
    assert "&lt;script&gt;" in page and "&lt;img" in page
    assert "<script" not in page and "<img" not in page


def test_pandas_is_optional(problems, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    verdicts = verify_problems(problems[:1])
    assert "EN001" in verdicts._repr_html_()
    with pytest.raises(InputError, match="to_arrow"):
        verdicts.to_pandas()


def test_a_folder_stands_for_its_texts(labelled, problems, tmp_path):
    for number, text in enumerate(problems[0].known):
        (tmp_path / f"{number}.txt").write_text(text)
    expected = verify_case(problems[0].known, problems[0].questioned).methods
    assert verify_case(tmp_path, problems[0].questioned).methods == expected
    assert verify_problems([Problem(1, tmp_path, problems[0].questioned)])[0].methods == expected


@pytest.mark.parametrize(
    ("given", "mend"),
    [
        ([Problem(1, "a b", "c"), Problem("1", "d e", "f")], "2 problems have the id 1"),
        ([Problem(None, "a b", "c")], "give a str or a whole number"),
        ([Problem("p", [__file__], "c")], r"problem p: known 1: .* pass Path\("),
        ([Problem("p", "a b", ["c", "d"])], "one questioned text"),
        ([Problem("p", "a b", b"c")], "is bytes, not a text"),
        ([Problem("p", "a b", "c", "no such")], "not a language"),
        (pd.DataFrame({"known": ["a b", "c"], "questioned": ["d", None]}), "problem 1: .*not a"),
        (pd.DataFrame({"known": ["a b"], "unknown": ["c"]}), "no column `questioned`"),
        (["one text", "another"], "expected a Problem"),
        ("problems.csv", "call verify_corpus"),
    ],
)
def test_a_malformed_problem_is_told_the_mend(given, mend):
    with pytest.raises(InputError, match=mend):
        verify_problems(given)


@pytest.mark.parametrize(
    ("options", "mend"),
    [
        ({"known": __file__}, r"pass Path\("),
        ({"questioned": __file__}, r"pass Path\("),
        ({"reference": [__file__]}, r"pass Path\("),
        ({"reference": []}, "holds no text"),
        ({"reference": 3}, "is int, not a text"),
        ({"model": load_judge()}, "what load_model gives"),
        ({"config": load_judge()}, "a preset's name"),
    ],
)
def test_a_wrong_argument_is_told_the_mend(options, mend):
    with pytest.raises(InputError, match=mend):
        verify_case(**{"known": "a b", "questioned": "c d", **options})


def test_problems_in_memory_are_sent_to_the_function_that_takes_them(problems, tmp_path):
    with pytest.raises(InputError, match="verify_problems"):
        verify_corpus(problems, tmp_path)


def test_every_function_takes_a_loaded_model_and_a_list_of_texts(
    writers, problems, others, model, tmp_path
):
    options = {"model": load_model(model), "reference": others}
    assert verify_case(problems[0].known, problems[0].questioned, **options).reference == "corpus"
    assert load_judge(model=options["model"]) == load_judge(model=model)
    options["execution"] = Execution(1)
    writers.pan_folder(tmp_path / "set", 2, words=150)
    changes = reevaluate(tmp_path / "set", tmp_path / "state", **options)
    assert changes["summary"]["references"] == {"corpus": 2}
    corpus = writers.corpus_folder(tmp_path / "corpus", 2, words=200)
    asked = tmp_path / "set/EN001/unknown.txt"
    assert attribute(corpus, asked, tmp_path / "out", open_set=True, **options)["attributions"]
    assert json.loads((tmp_path / "out/run.json").read_text())["reference"]["source"] == "corpus"
