import json
import random
from importlib.resources import files

import pytest

from samehand.pipeline.cli.main import main
from samehand.pipeline.jobs.attribute import attribute
from samehand.pipeline.jobs.fit import fit
from samehand.pipeline.runners import Execution
from samehand.stylometry.text.languages import language

MARKS = [",", ".", ";", "!", "?", ":"]
ODD = "<b>Oak&"
DEMO = files("samehand.configs") / "demo"
# The default method has never met writing like `text`, and so rules nobody out by it.
BY_COHORT = {"open_set": True, "overrides": {"methods": ["cohort"]}}


def text(author, seed, words=400, code="en"):
    """An author has favourite words and marks of their own."""
    habits, rng = random.Random(author), random.Random(f"{author} {seed}")
    stock = [*language(code).markers * 3, *sorted(language(code).function_words)]
    chosen = rng.choices(stock, [habits.random() ** 3 for _ in stock], k=words)
    marks = rng.choices(["", *MARKS], [8, *(habits.random() ** 3 for _ in MARKS)], k=words)
    return " ".join(map(str.__add__, chosen, marks))


def write(folder, texts):
    for name, content in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def corpus(folder, works):
    return write(folder, {f"{a}/{n}.txt": text(a, n) for a in works for n in range(works[a])})


def by_id(result):
    return {row["id"]: row for row in result["attributions"]}


def kinds(holder):
    return {warning.partition(":")[0] for warning in holder["warnings"]}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    root = tmp_path_factory.mktemp("attribute")
    corpus(root / "known", {"Ash": 8, "Elm": 3, ODD: 1})
    write(root / "known", {"Yew/0.docx": b"PK\x03\x04 cut short"})
    asked = {f"{author}.txt": text(author, "new") for author in ("Ash", "Elm", ODD)}
    asked["stranger.txt"] = text("Fir", "new")
    asked["copy.txt"] = text("Elm", 0)[:1200] + text("Elm", "more", 200)
    asked["german.txt"] = text("Ash", 0, code="de")
    write(root / "asked", {**asked, "tiny.txt": "Too short.", "photo.png": b"\x89PNG\r\n\x1a\n\0"})
    return root, attribute(root / "known", root / "asked", root / "out", execution=Execution(1))


def test_each_text_goes_to_its_author_with_probabilities_that_add_up(finished):
    root, result = finished
    lines = (root / "out/attributions.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == result["attributions"]
    for author in ("Ash", "Elm", ODD):
        row = by_id(result)[author]
        chances = [entry["probability"] for entry in row["ranking"]]
        assert row["author"] == author and kinds(row) <= {"poor fit"}
        assert chances == sorted(chances, reverse=True) and sum(chances) == pytest.approx(1, 1e-5)


def test_an_author_with_one_work_is_named_and_left_out_of_the_estimate(finished):
    _, result = finished
    assert result["expected_accuracy"]["works"] == 11
    assert [row["accuracy"] for row in result["candidates"]] == [None, 1, 1]
    assert any(warning.startswith(f"one work: {ODD} ") for warning in result["warnings"])


def test_a_copy_is_flagged_and_another_language_gets_no_name(finished):
    rows = by_id(finished[1])
    assert kinds(rows["copy"]) == {"shared text", "short text", "copied text"}
    assert "Elm/0.txt" in rows["copy"]["warnings"][-1]
    assert (rows["german"]["author"], rows["german"]["verdict"]) == (None, "undecided")
    assert kinds(rows["german"]) == {"other language"}
    assert len({entry["probability"] for entry in rows["german"]["ranking"]}) == 1


def test_a_stranger_gets_a_warning_even_in_a_closed_set(finished):
    rows = by_id(finished[1])
    assert "poor fit" in kinds(rows["stranger"]) - kinds(rows["Ash"])


def test_unusable_files_are_rejected_and_their_author_is_not_dropped_in_silence(finished):
    root, result = finished
    rejected = map(json.loads, (root / "out/rejected.jsonl").read_text().splitlines())
    assert [each["id"] for each in rejected] == ["Yew/0.docx", "photo", "tiny"]
    assert "not ranked: no text could be used for Yew" in result["warnings"]
    assert json.loads((root / "out/run.json").read_text())["status"] == 3


def test_the_report_has_the_tree_and_names_stay_text(finished):
    page = (finished[0] / "out/report.html").read_text()
    assert "? &lt;b&gt;Oak&amp;</text>" in page and "Elm/2.txt</text>" in page
    assert ODD not in page


def test_two_workers_give_the_same(finished, tmp_path):
    root, result = finished
    assert attribute(root / "known", root / "asked", tmp_path, execution=Execution(2)) == result


def test_the_estimate_is_not_fooled_by_parts_of_one_work(tmp_path):
    """Every work has a style of its own, so the labels mean nothing."""
    texts = {f"{a}/{n}.txt": text(f"{a}{n}", 0, 300) * 3 for a in "ABCD" for n in range(4)}
    known = write(tmp_path / "known", texts)
    asked = write(tmp_path / "asked", {"q.txt": text("stranger", 0)})
    result = attribute(known, asked, tmp_path / "out", language="en")
    assert result["expected_accuracy"]["accuracy"] < 0.6
    assert "weak lead" in kinds(by_id(result)["q"])


def test_an_open_set_of_two_names_its_own_and_not_a_stranger(tmp_path):
    known = corpus(tmp_path / "known", {"Ash": 3, "Elm": 3})
    others = corpus(tmp_path / "others", {f"other{n}": 3 for n in range(10)})
    asked = write(tmp_path / "asked", {f"{a}.txt": text(a, "new") for a in ("Ash", "Fir")})
    rows = by_id(attribute(known, asked, tmp_path / "out", **BY_COHORT, reference=others))
    assert (rows["Ash"]["author"], rows["Ash"]["reference"]) == ("Ash", "corpus")
    assert (rows["Fir"]["author"], rows["Fir"]["verdict"]) == (None, "none")


def test_an_open_set_takes_its_reference_from_a_model(tmp_path):
    known = corpus(tmp_path / "known", {"Ash": 3, "Elm": 3})
    others = corpus(tmp_path / "others", {f"other{n}": 3 for n in range(10)})
    estimate = fit(others, tmp_path / "model", overrides=BY_COHORT["overrides"], count=80)[
        "estimate"
    ]
    assert (estimate["folds"], estimate["by_author"]) == (5, True)
    asked = write(tmp_path / "asked", {f"{a}.txt": text(a, "new") for a in ("Ash", "Fir")})
    rows = by_id(attribute(known, asked, tmp_path / "out", open_set=True, model=tmp_path / "model"))
    assert (rows["Ash"]["author"], rows["Ash"]["reference"]) == ("Ash", "model")
    assert rows["Fir"]["author"] is None


def test_an_open_set_needs_no_reference(tmp_path):
    names = "a_bridge", "b_dog", "a_limes"
    own, other, new = ((DEMO / f"writer-{name}.txt").read_bytes() for name in names)
    known = write(tmp_path / "known", {"Ash/0.txt": own, "Elm/0.txt": other})
    asked = write(tmp_path, {"q.txt": new}) / "q.txt"
    (row,) = attribute(known, asked, tmp_path / "out", open_set=True)["attributions"]
    assert row["reference"] == "none" and "no reference" in kinds(row)
    assert row["ranking"][0]["log10_lr_low"] < row["ranking"][0]["log10_lr"]
    assert row["ranking"][0]["log10_lr"] > row["ranking"][1]["log10_lr"]


def command(tmp_path, *flags):
    places = {"--candidates": "known", "--questioned": "asked", "--out": "out"}
    return main(["attribute", *(f"{k}={tmp_path / v}" for k, v in places.items()), *flags])


def test_one_short_text_under_two_names_gets_warnings_and_no_answer(tmp_path, capsys):
    write(tmp_path / "known", {f"{a}/0.txt": text("Ash", 0, 120) for a in ("Ash", "Elm")})
    write(tmp_path / "asked", {"q\x1b[2J.txt": text("Ash", 1, 40)})
    assert command(tmp_path, "--language", "en") == 0
    printed = capsys.readouterr()
    assert "cannot tell" in printed.out and "no expected accuracy" in printed.out
    for kind in ("one work", "short text", "shared text", "little text", "tie"):
        assert f"warning: {kind}" in printed.err
    assert "\x1b" not in printed.out + printed.err


@pytest.mark.parametrize(
    ("second", "flags", "message"),
    [
        ("Ash/1.txt", [], "use samehand verify"),
        ("Elm/0.txt", [], "Elm/0.txt: too short"),
        ("Elm/0.txt", ["--questioned", "missing"], "missing: no such file"),
        ("Elm/0.txt", ["--reference", "none"], "add --open-set"),
        ("Elm/0.txt", ["--open-set", "--config", "paper"], "needs likelihood ratios"),
    ],
)
def test_unusable_input_gets_one_line_and_no_files(tmp_path, capsys, second, flags, message):
    (tmp_path / "list.csv").write_text(f"author,path\nAsh,Ash/0.txt\n{second[:3]},{second}\n")
    write(tmp_path, {"Ash/0.txt": text("Ash", 0), second: "Short.", "asked/q.txt": text("Ash", 1)})
    assert command(tmp_path, "--candidates", str(tmp_path / "list.csv"), *flags) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "out/run.json").exists()


def test_a_run_and_explain_name_the_habit_that_parts_two_candidates(tmp_path, capsys):
    def piece(author, seed):
        word = {"Ash": "zounds", "Elm": "egad"}[author]
        return " ".join(f"{text(author, f'{seed} {n}', 20)} {word}" for n in range(20))

    known = {f"{a}/{n}.txt": piece(a, n) for a in ("Ash", "Elm") for n in range(4)}
    write(tmp_path / "known", known)
    write(tmp_path / "asked", {"q.txt": piece("Ash", "new")})
    assert command(tmp_path) == 0
    assert "Why Ash comes before Elm" in capsys.readouterr().out
    row = json.loads((tmp_path / "out" / "attributions.jsonl").read_text())
    reason = next(each for each in row["reasons"] if each["habit"] == "the word “zounds”")
    rate = 1000 * 20 / row["words"]
    assert (reason["favours"], reason["per_thousand_words"]["second"]) == ("Ash", 0)
    assert reason["per_thousand_words"]["text"] == pytest.approx(rate, abs=0.01)

    assert main(["explain", str(tmp_path / "out"), "q"]) == 0
    page = (tmp_path / "out" / "case-q.html").read_text("utf-8")
    assert "The word “zounds”" in page and 'class="concordance"' in page
    write(tmp_path / "known", {"Elm/0.txt": piece("Elm", "changed")})
    assert main(["explain", str(tmp_path / "out"), "q"]) == 2
    assert "Elm/0.txt: has changed" in capsys.readouterr().err
