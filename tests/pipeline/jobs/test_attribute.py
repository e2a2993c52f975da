import json
import random
from importlib.resources import files

import apache_beam as beam
import pypdfium2
import pytest
from apache_beam.testing.util import assert_that, equal_to

from samehand.pipeline import explain, load_judge, verify_case
from samehand.pipeline.cli.main import main
from samehand.pipeline.jobs.attribute import attribute
from samehand.pipeline.jobs.fit import fit
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.tasks.attribution import candidates
from samehand.stylometry.text.languages import language
from samehand.transforms import Attribute

MARKS = [",", ".", ";", "!", "?", ":"]
# Each invented writer keeps to forty words of their own, as if to one subject.
SUBJECT = "shared subject"
ODD = "<b>Oak&"
DEMO = files("samehand.configs") / "demo"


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
        assert row["author"] == author and kinds(row) <= {"poor fit", SUBJECT}
        assert chances == sorted(chances, reverse=True) and sum(chances) == pytest.approx(1, 1e-5)


def test_an_author_with_one_work_is_named_and_left_out_of_the_estimate(finished):
    _, result = finished
    assert result["expected_accuracy"]["works"] == 11
    assert [row["accuracy"] for row in result["candidates"]] == [None, 1, 1]
    assert any(warning.startswith(f"one work: {ODD} ") for warning in result["warnings"])


def test_a_copy_is_flagged_and_another_language_gets_no_name(finished):
    rows = by_id(finished[1])
    assert kinds(rows["copy"]) - {SUBJECT} == {"shared text", "short text", "copied text"}
    assert any(w.startswith("copied text") and "Elm/0.txt" in w for w in rows["copy"]["warnings"])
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


def written(writers, folder, authors, works=4):
    texts = {f"w{a}/{n}.txt": writers.text(a, n, 400) for a in authors for n in range(works)}
    return write(folder, texts)


@pytest.mark.parametrize("source", ["batch", "corpus"])
def test_each_ratio_is_the_one_that_verify_gives(writers, tmp_path, monkeypatch, source):
    monkeypatch.setattr(candidates, "SHARD_SIZE", 3)
    known = written(writers, tmp_path / "known", range(7))
    others = written(writers, tmp_path / "others", range(10, 16)) if source == "corpus" else None
    asked = write(tmp_path / "asked", {f"w{a}.txt": writers.text(a, "q", 900) for a in (5, 20)})
    options = {"reference": others, "language": "en", "execution": Execution(1)}
    rows = by_id(attribute(known, asked, tmp_path / "out", open_set=True, **options))
    assert (rows["w5"]["author"], rows["w5"]["reference"]) == ("w5", source)
    assert rows["w20"]["author"] is None

    ranking = rows["w5"]["ranking"]
    total = sum(10 ** entry["score"] for entry in ranking)
    assert len(ranking) == 7
    for entry in ranking[0], ranking[-1]:
        texts = sorted((known / entry["author"]).iterdir())
        verdict = verify_case(texts, asked / "w5.txt", reference=others or known, language="en")
        for name in entry.keys() & {"log10_lr", "log10_lr_low", "log10_lr_high"}:
            assert entry[name] == pytest.approx(getattr(verdict, name), abs=1e-4)
        assert entry["probability"] == pytest.approx(10 ** entry["score"] / total, abs=1e-4)


def test_the_reference_may_be_a_models(writers, tmp_path):
    known = written(writers, tmp_path / "known", range(2))
    fit(written(writers, tmp_path / "others", range(10, 20), 3), tmp_path / "model", count=80)
    asked = write(tmp_path / "asked", {"q.txt": writers.text(1, "q", 400)})
    (row,) = attribute(known, asked, tmp_path / "out", model=tmp_path / "model")["attributions"]
    assert (row["author"], row["reference"]) == ("w1", "model")


def test_a_table_gives_a_text_for_each_row_or_account(writers, tmp_path):
    known = written(writers, tmp_path / "known", range(3), 2)
    essays = [{"id": f"essay{a}", "text": writers.text(a, "q", 400)} for a in (0, 1)]
    posts = [
        {"account_id": f"new{a}", "text": writers.text(a, f"post{n}", 100)}
        for a in (1, 2)
        for n in range(12)
    ]
    tables = {"essays.jsonl": essays, "posts.jsonl": posts}
    write(tmp_path, {name: "\n".join(map(json.dumps, rows)) for name, rows in tables.items()})
    rows = by_id(attribute(known, [tmp_path / name for name in tables], tmp_path / "out"))
    found = {id: row["author"] for id, row in rows.items()}
    assert found == {"essay0": "w0", "essay1": "w1", "new1": "w1", "new2": "w2"}
    assert rows["new1"]["words"] > 1000
    assert main(["explain", str(tmp_path / "out"), "new1"]) == 0


def test_the_transform_serves_a_pipeline_of_ones_own(writers):
    def texts(author, writer, names):
        documents = (Document(name, writers.text(writer, name, 400)) for name in names)
        return [CorpusText(author, each.name, each) for each in documents]

    known = [*texts("Ash", 0, "ab"), *texts("Elm", 1, "cd"), *texts(None, 2, "e")]
    with beam.Pipeline("FnApiRunner") as pipeline:
        asked = pipeline | "Asked" >> beam.Create(texts(None, 1, "q"))
        rows, rejected = (pipeline | beam.Create(known), asked) | Attribute(load_judge())
        assert_that(rows | beam.Map(lambda row: row["author"]), equal_to(["Elm"]))
        assert_that(rejected | beam.Map(lambda each: each.id), equal_to(["e"]), label="Rejected")


def test_an_open_set_needs_no_reference(tmp_path):
    names = "a_bridge", "b_dog", "a_limes"
    own, other, new = ((DEMO / f"writer-{name}.txt").read_bytes() for name in names)
    known = write(tmp_path / "known", {"Ash/0.txt": own, "Elm/0.txt": other})
    asked = write(tmp_path, {"q.txt": new}) / "q.txt"
    (row,) = attribute(known, asked, tmp_path / "out", open_set=True)["attributions"]
    assert row["reference"] == "none" and "no reference" in kinds(row)
    assert row["ranking"][0]["log10_lr_low"] < row["ranking"][0]["log10_lr"]
    assert row["ranking"][0]["log10_lr"] > row["ranking"][1]["log10_lr"]


def command(tmp_path, *flags, known="known"):
    places = {"--candidates": known, "--questioned": "asked", "--out": "out"}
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
        ("Elm/0.txt", ["--open-set", "--set", "methods=cohort"], "would have no effect"),
    ],
)
def test_unusable_input_gets_one_line_and_no_files(tmp_path, capsys, second, flags, message):
    (tmp_path / "list.csv").write_text(f"author,path\nAsh,Ash/0.txt\n{second[:3]},{second}\n")
    write(tmp_path, {"Ash/0.txt": text("Ash", 0), second: "Short.", "asked/q.txt": text("Ash", 1)})
    assert command(tmp_path, *flags, known="list.csv") == 2
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "out/run.json").exists()


def test_a_run_and_explain_name_the_habit_that_parts_two_candidates(tmp_path, capsys):
    def piece(author, seed):
        word = {"Ash": "frankly", "Elm": "presumably"}[author]
        return " ".join(f"{text(author, f'{seed} {n}', 20)} {word}" for n in range(20))

    known = {f"{a}/{n}.txt": piece(a, n) for a in ("Ash", "Elm") for n in range(4)}
    write(tmp_path / "known", known)
    write(tmp_path / "asked", {"q.txt": piece("Ash", "new")})
    assert command(tmp_path) == 0
    assert "Why Ash comes before Elm" in capsys.readouterr().out
    row = json.loads((tmp_path / "out" / "attributions.jsonl").read_text())
    reason = next(each for each in row["reasons"] if each["habit"] == "the word “frankly”")
    rate = 1000 * 20 / row["words"]
    assert (reason["favours"], reason["per_thousand_words"]["second"]) == ("Ash", 0)
    assert reason["per_thousand_words"]["text"] == pytest.approx(rate, abs=0.01)

    assert main(["explain", str(tmp_path / "out"), "q"]) == 0
    page = (tmp_path / "out" / "case-q.html").read_text("utf-8")
    assert "The word “frankly”" in page and 'class="concordance"' in page
    write(tmp_path / "known", {"Elm/0.txt": piece("Elm", "changed")})
    assert main(["explain", str(tmp_path / "out"), "q"]) == 2
    assert "Elm/0.txt: has changed" in capsys.readouterr().err


def test_a_statement_weighs_each_suspect_and_none_of_them(writers, tmp_path, capsys):
    known = written(writers, tmp_path / "known", range(2))
    others = written(writers, tmp_path / "others", range(10, 22))
    asked = write(tmp_path / "asked", {f"w{a}.txt": writers.text(a, "q", 400) for a in (1, 30)})
    write(tmp_path, {"case.yaml": "case_number: 0123\nexaminer: The office\n"})
    flags = [f"--candidates={known}", f"--questioned={asked}", f"--out={tmp_path / 'out'}"]
    flags += ["--language=en", "--json", "--validate", f"--case={tmp_path / 'case.yaml'}"]
    assert main(["attribute", *flags]) == 2
    assert "give attribute --reference" in capsys.readouterr().err

    assert main(["attribute", *flags, f"--reference={others}"]) == 0
    result = json.loads(capsys.readouterr().out)
    conclusions = {id: each["conclusion"] for id, each in result["statements"].items()}
    assert (conclusions["w1"]["author"], conclusions["w30"]["verdict"]) == ("w1", "none")
    statement, row = result["statements"]["w1"], by_id(result)["w1"]
    ratios = {each["author"]: each["log10_lr"] for each in statement["suspects"]}
    listed = {each["author"]: each["log10_lr"] for each in row["ranking"]}
    assert ratios == pytest.approx(listed, abs=1e-4)
    assert conclusions["w1"]["log10_lr"] <= statement["validation"]["performance"]["upper_bound"]
    first_page = pypdfium2.PdfDocument(statement["pdf"])[0].get_textpage().get_text_range()
    for words in "0123", "w0 wrote", "None of them", "The findings give", "How often the method":
        assert words in first_page
    assert len(json.loads((tmp_path / "out/validation.json").read_text())) == 4

    # A later run leaves no statement or validation that would pass for its own.
    attribute(known, asked, tmp_path / "out", language="en", execution=Execution(1))
    assert not [*(tmp_path / "out").glob("case-*"), *(tmp_path / "out").glob("validation*")]
    again = explain(tmp_path / "out", "w1", case={"case_number": "2", "examiner": "The office"})
    assert (again.conclusion["author"], again.validation) == ("w1", None)
