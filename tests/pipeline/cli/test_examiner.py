import json
import re
import shlex
from pathlib import Path

import pypdfium2
import pytest
import yaml
from lxml import html

from samehand.formats.reports.wording import DISGUISE, times
from samehand.pipeline import InputError, explain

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
    Path("others/writer0/work0.txt").write_bytes((DEMO / "writer-h_outing.txt").read_bytes())
    Path("asked.txt").write_bytes((DEMO / "writer-d_hall.txt").read_bytes() + quoted.encode())
    Path("case.yaml").write_text(CASE)
    return ["verify", "--known", "others/writer0/work0.txt", "--questioned", "asked.txt"]


def sheets_of(path):
    texts = (sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(path))
    return [" ".join(text.split()) for text in texts]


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
    assert "too small: the validation rests on 12 authors" in out
    assert "envelope.txt is none of the texts" in caplog.text

    page = html.parse("out/report.html").getroot()
    text = {each.get("id"): each.text_content() for each in page.xpath("//*[@id]")}
    assert [heading.split()[1] for heading in page.xpath("//h2/text()")] == [
        *("Propositions", "Conclusion", "How", "Items", "What", "Method", "Findings"),
        *("Validation", "The", "Limits", "From", "files,"),
    ]
    assert text["case-number"] == "007"
    assert "<b>E</b>" in page.text_content()
    assert all(each["sha256"] in text["texts"] for each in verdict["documents"])
    assert "These words are somebody else's" in text["left-out"]
    assert "X9" in text["unexamined"]
    assert "second proposition rather than the first." in text["conclusion"]
    assert "Two hands did." not in text["conclusion"]
    supported, found = validation["supported"], validation["performance"]
    assert max(verdict["log10_lr"], found["lower_bound"]) <= supported < 0
    assert f"about {times(supported)} times as likely" in text["conclusion"]
    assert DISGUISE in text["conclusion"]
    assert float(text["cllr"]) == round(validation["performance"]["cllr"]["value"], 2)
    assert "this case" in text["tippett"]
    at_even_odds = page.xpath("//*[@id='posterior']//tr[4]/td[2]")[0].text_content()
    assert float(at_even_odds[:-1]) == pytest.approx(100 / (1 + 10**-supported), rel=0.05)

    first, *_, last = sheets_of("out/report.pdf")
    wrong = found["different"]["wrong"]
    for part in ("One hand wrote both.", "Two hands did.", f"about {times(supported)} times"):
        assert part in first
    assert f"{wrong['count']} of {wrong['of']}: {wrong['value']:.0%}" in first
    assert verdict["documents"][0]["sha256"] in last.replace(" ", "")
    assert "min_words" in last

    again = json.loads(samehand(*shlex.split(text["command"])[1:], "--json")[1])
    assert (again["log10_lr"], again["validation"]) == (verdict["log10_lr"], validation)
    explained = json.loads(samehand("explain", "out", "asked", "--validate", "--json")[1])
    assert explained["validation"] == validation


def test_a_mapping_gives_the_scale_a_folder_exhibit_and_the_examiners_changes(samehand, case):
    assert samehand(*case[:2], "others/writer1", *case[3:], "--out", "out")[0] == 0
    change = {
        "action": "put back",
        "exhibit": "Q1",
        "passage": "A <b>footnote</b>.",
        "reason": "Hers",
    }
    described = yaml.load(CASE, yaml.BaseLoader) | {"scale": "ENFSI", "changes": [change]}
    described["exhibits"] = {"K1": "writer1", "Q1": "asked.txt"}
    found = explain("out", "asked", "statement.pdf", case=described)
    assert (Path(found.pdf).name, Path(found.report).name) == ("statement.pdf", "statement.html")
    assert found.conclusion["log10_lr"] == found.verdict.log10_lr

    sheets = sheets_of(found.pdf)
    for part in (
        "Known: K1 (",
        "No validation was asked for",
        "examiner changed what was measured",
    ):
        assert part in sheets[0]
    whole = " ".join(sheets)
    for part in ("writer1, 3 texts", "“A <b>footnote</b>.” Hers", "ENFSI", "Moderately strong"):
        assert part in whole
    assert "neither a known nor" not in whole


def test_a_pdf_is_never_a_text_and_replaces_only_its_unchanged_self(samehand, refusal, case):
    samehand(*case, "--out", "out")
    pdf = Path(explain("out", "asked", case="case.yaml").pdf)
    explain("out", "asked", case="case.yaml")
    assert "is a samehand report" in refusal(*case[:3], str(pdf), *case[3:])

    signed = pdf.read_bytes() + b"\n% a signature\nstartxref\n1\n%%EOF"
    Path("signed.pdf").write_bytes(signed)
    with pytest.raises(InputError, match="would be overwritten"):
        explain("out", "asked", "signed.html", case="case.yaml")
    assert Path("signed.pdf").read_bytes() == signed
    assert not Path("signed.html").exists()

    samehand(*case, "--out", "out")
    assert not pdf.exists()
    assert Path("out/superseded", pdf.name).exists()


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
