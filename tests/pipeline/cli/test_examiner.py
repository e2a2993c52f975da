import json
import re
import shlex
from pathlib import Path

import pytest
from lxml import html

from samehand.formats.reports.wording import DISGUISE

DEMO = Path(__file__).parents[3] / "configs" / "demo"
WALKTHROUGH = Path(__file__).parents[3] / "docs" / "examiner.md"
CASE = """
case_number: 007
examiner: <b>E</b>
propositions: {same: One hand wrote both., different: Two hands did.}
exhibits: [{label: Q1, file: asked.txt}, {label: X9, file: envelope.txt}]
"""


@pytest.fixture
def case(writers, tmp_path, monkeypatch):
    """The flags of a case by two authors, whose known author is in the reference too."""
    monkeypatch.chdir(tmp_path)
    writers.corpus_folder(tmp_path / "others", 13, works=3, words=300)
    quoted = "\n\n> " + "These words are somebody else's. " * 5
    Path("others/writer0/work0.txt").write_bytes((DEMO / "writer-a_bridge.txt").read_bytes())
    Path("asked.txt").write_bytes((DEMO / "writer-b_dog.txt").read_bytes() + quoted.encode())
    Path("case.yaml").write_text(CASE)
    return ["verify", "--known", "others/writer0/work0.txt", "--questioned", "asked.txt"]


def test_a_statement_has_its_parts_in_order_and_its_command_repeats_it(samehand, case, caplog):
    flags = "--reference", "others", "--validate", "--case", "case.yaml", "--out", "out"
    status, out, _ = samehand(*case, *flags)
    verdict = json.loads(Path("out/verdicts.jsonl").read_text())
    validation = json.loads(Path("out/validation.json").read_text())["asked"]
    assert (status, verdict["verdict"]) == (0, "different")
    assert validation["performance"]["authors"] == 12
    assert validation["built"] == validation["case"]
    assert len(validation["without_a_fold"]) == validation["folds"] == 5
    assert DISGUISE in out
    assert "too small: these figures rest on 12 authors" in out
    assert "envelope.txt is none of the texts" in caplog.text

    page = html.parse("out/report.html").getroot()
    text = {each.get("id"): each.text_content() for each in page.xpath("//*[@id]")}
    assert [heading.split()[1] for heading in page.xpath("//h2/text()")] == [
        *("Propositions", "Items", "What", "Method", "Findings", "Validation", "Conclusion"),
        *("Limits", "From", "To"),
    ]
    assert text["case-number"] == "007"
    assert "<b>E</b>" in page.text_content()
    assert all(each["sha256"] in text["texts"] for each in verdict["documents"])
    assert "These words are somebody else's" in text["left-out"]
    assert "X9" in text["unexamined"]
    assert "second proposition rather than the first: Two hands did." in text["conclusion"]
    assert DISGUISE in text["conclusion"]
    assert float(text["cllr"]) == round(validation["performance"]["cllr"]["value"], 2)
    assert "this case" in text["tippett"]
    at_even_odds = page.xpath("//*[@id='posterior']//tr[4]/td[2]")[0].text_content()
    assert float(at_even_odds[:-1]) == pytest.approx(100 * verdict["score"], rel=0.05)

    again = json.loads(samehand(*shlex.split(text["command"])[1:], "--json")[1])
    assert (again["log10_lr"], again["validation"]) == (verdict["log10_lr"], validation)
    explained = json.loads(samehand("explain", "out", "asked", "--validate", "--json")[1])
    assert explained["validation"] == validation


def test_a_reference_of_two_authors_validates_nothing_and_says_so(samehand, case, writers):
    writers.corpus_folder(Path("two"), 3, works=2, words=200)
    status, out, _ = samehand(*case, "--reference", "two", "--validate", "--out", "out")
    assert status == 0
    for said in (out, Path("out/report.html").read_text("utf-8")):
        assert "nothing was validated" in said
        assert "Cllr" not in said


def test_what_cannot_be_done_is_refused_before_any_work(refusal, case):
    assert "--reference CORPUS" in refusal(*case, "--validate")
    assert "only votes" in refusal(*case, "--case", "case.yaml", "--config", "paper")
    assert "is not a file" in refusal(*case, "--case", "missing.yaml")
    assert "for one case" in refusal("verify", "others", "--out", "out", "--validate")


def test_the_walkthrough_runs_as_written(samehand, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = WALKTHROUGH.read_text("utf-8").replace("\\\n", "")
    for program, *arguments in map(shlex.split, re.findall(r"^(?:cd|samehand) .*", text, re.M)):
        if program == "cd":
            monkeypatch.chdir(*arguments)
            Path("case.yaml").write_text(re.search(r"```yaml\n(.*?)```", text, re.DOTALL)[1])
        else:
            assert samehand(*arguments)[0] == 0, arguments
    for page in ("statement/report.html", "batch/case-A1.html"):
        written = Path(page).read_text("utf-8")
        assert all(part in written for part in ("2026/0117", "Too small", 'id="tippett"'))
