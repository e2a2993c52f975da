import json
import os
from pathlib import Path

import pytest
from lxml import html

from samehand.formats.outputs import results
from samehand.pipeline import verify_case

KNOWN = ("--known", "essays/0.txt", "essays/1.txt")
CASE = ("verify", *KNOWN, "--questioned", "letter.txt")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, writers):
    monkeypatch.chdir(tmp_path)
    Path("essays").mkdir()
    for work in range(2):
        Path(f"essays/{work}.txt").write_text(writers.text(20, work), "utf-8")
    Path("letter.txt").write_text(writers.text(20, "q"), "utf-8")
    Path("memo.txt").write_text(writers.text(21, "q"), "utf-8")


@pytest.fixture
def as_json(samehand):
    return lambda *arguments: json.loads(samehand(*arguments, "--json")[1])


def test_a_case_gets_plain_words_and_a_page(samehand):
    status, out, errors = samehand(*CASE)
    page = html.parse("samehand-reports/case-letter.html")
    assert status == 0
    assert out.splitlines()[0] == f"letter.txt: {page.findtext('.//h1')}"
    assert "--reference" in out
    assert errors == [f"To see why, open {Path('samehand-reports/case-letter.html')}"]


def test_a_second_run_leaves_the_first_page(samehand):
    samehand(*CASE)
    Path("samehand-reports/case-letter.html").write_text("my notes")
    samehand(*CASE)
    assert Path("samehand-reports/case-letter.html").read_text() == "my notes"
    assert Path("samehand-reports/case-letter-2.html").is_file()


def test_the_verdict_stands_if_no_page_can_be_saved(samehand):
    Path("samehand-reports").write_text("a file in the way")
    status, out, (warning,) = samehand(*CASE)
    assert (status, "Verdict" in out, "give --out" in warning) == (0, True, True)


def test_json_is_the_python_verdict_and_leaves_no_file(as_json):
    found = as_json(*CASE)
    expected = verify_case(map(Path, KNOWN[1:]), Path("letter.txt")).to_json() | {"id": "letter"}
    assert found == {**expected, "cases": [expected], "rejected": [], "report": None}
    assert sorted(os.listdir()) == ["essays", "letter.txt", "memo.txt"]


def test_out_holds_every_file_of_a_run(as_json):
    found = as_json(*CASE, "--out", "out")
    record = json.loads(Path("out/run.json").read_text())
    assert sorted(os.listdir("out")) == sorted([*results.NAMES, "run.json"])
    assert (record["files"], record["status"]) == (sorted(results.NAMES), 0)
    assert Path("out/answers.txt").read_text() == f"letter {found['score']:.6f}\n"
    page = html.parse("out/report.html")
    assert page.findtext(".//*[@id='score']") == f"{found['score']:.3f}"
    assert all(each["sha256"] in page.getroot().text_content() for each in found["documents"])


def test_out_overwrites_nothing_of_the_users(refusal):
    Path("report.html").write_text("mine")
    assert "would be overwritten" in refusal(*CASE, "--out", ".")
    assert Path("report.html").read_text() == "mine"


def test_each_questioned_file_is_a_case_and_a_bad_one_is_rejected(samehand):
    Path("memo.md").write_text("Too short.")
    status, out, _ = samehand(*CASE, "memo.txt", "memo.md", "lost.txt", "--out", "out")
    ids = [line.split()[0] for line in Path("out/answers.txt").read_text().splitlines()]
    assert (status, ids) == (3, ["letter", "lost", "memo.md", "memo.txt"])
    assert out.count("Not judged") == 2
    assert json.loads(Path("out/run.json").read_text())["status"] == 3
    links = html.parse("out/report.html").xpath("//table[@id='verdicts']//a/@href")
    assert [Path("out", link).is_file() for link in links] == [True, True]
    samehand(*CASE, "--out", "out")
    assert not Path("out/cases").exists()


@pytest.mark.parametrize("known", [["essays"], ["essays/*.txt"], ["essays", "essays/0.txt"]])
def test_a_folder_or_a_pattern_stands_for_its_texts(samehand, as_json, known):
    samehand(*CASE, "--out", "essays/earlier")
    Path("essays/photo.jpg").write_bytes(b"\xff\xd8\xff")
    assert as_json("verify", "--known", *known, "--questioned", "letter.txt") == as_json(*CASE)


def test_a_file_on_both_sides_is_not_its_own_evidence(as_json, refusal):
    found = as_json("verify", *KNOWN, "./letter.txt", "--questioned", "letter.txt")
    assert found["log10_lr"] == as_json(*CASE)["log10_lr"]
    assert found["warnings"][0].startswith("on both sides: letter.txt")
    line = refusal("verify", "--known", "letter.txt", "--questioned", "letter.txt")
    assert "letter.txt: is both the known and the questioned text" in line


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--known", "lost.txt"], "lost.txt: no such file"),
        (["--known", "empty"], "empty: is a folder with no documents"),
        (["--known", "old.doc"], "old.doc: "),
        (["--truth", "truth.txt"], "needs --out"),
        (["--refrence", "essays"], "--refrence"),
    ],
)
def test_a_mistake_gets_one_line(refusal, arguments, message):
    Path("empty").mkdir()
    Path("old.doc").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600))
    assert message in refusal(*CASE, *arguments)
    assert not Path("samehand-reports").exists()


def test_a_report_is_not_taken_for_a_known_text(samehand, refusal):
    samehand(*CASE, "--out", "out")
    assert "is a samehand report" in refusal(*CASE, "--known", "out/report.html")


def test_truth_reaches_the_summary(samehand):
    Path("truth.txt").write_text("letter Y\n")
    _, _, errors = samehand(*CASE, "memo.txt", "--truth", "truth.txt", "--out", "out")
    assert json.loads(Path("out/summary.json").read_text())["overall"]["problems"] == 1
    assert "no answer for memo" in errors[0]


def test_beam_options_are_taken_and_change_nothing(as_json):
    assert as_json(*CASE, "--runner", "DirectRunner", "--workers", "2") == as_json(*CASE)


def test_a_name_cannot_drive_the_terminal(samehand):
    os.rename("letter.txt", "a\x1b[2Jb.txt")
    _, out, errors = samehand("verify", *KNOWN, "--questioned", "a\x1b[2Jb.txt")
    assert "a\\x1b[2Jb.txt" in out
    assert "\x1b" not in out + "".join(errors)


def test_nothing_heavy_is_imported(in_new_process):
    done = in_new_process(*CASE, "--language", "en", "--out", "out")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "jinja2" in imported) == (0, True)
    assert not imported & {"apache_beam", "sklearn", "matplotlib", "pyarrow", "jax"}
    # The model's counts are SciPy's sparse matrices, and it needs no more of SciPy.
    assert not imported & {"scipy.stats", "scipy.optimize", "scipy.special", "scipy.cluster"}
