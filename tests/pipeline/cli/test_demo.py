import json
import re
import shlex
from pathlib import Path

import pytest

from samehand.formats.reports.wording import DEMO_NOTICE

DOCS = Path(__file__).parents[3] / "docs"


def test_the_demo_leaves_both_reports_and_says_what_it_is(samehand, tmp_path):
    status, out, _ = samehand("demo", "--out", tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (status, out.splitlines()[0]) == (0, DEMO_NOTICE)
    assert summary["references"] == {"batch": summary["overall"]["problems"]}
    pages = {page.name: DEMO_NOTICE in page.read_text("utf-8") for page in tmp_path.glob("*.html")}
    assert pages == {"report.html": True, "case-A1.html": True}
    screened = tmp_path / "screening"
    first = json.loads((screened / "screening.jsonl").read_text().splitlines()[0])
    assert (first["author"], first["flagged"]) == ("student-f", True)
    for page in ("report.html", first["page"]):
        assert DEMO_NOTICE in (screened / page).read_text("utf-8")
    assert json.loads((tmp_path / "chat/verdicts.jsonl").read_text())["log10_lr"] < 0
    assert DEMO_NOTICE in (tmp_path / "chat/report.html").read_text("utf-8")
    groups = json.loads((tmp_path / "link/summary.json").read_text())["groups"]
    assert groups and all(second == f"{first}-again" for first, second in groups)
    assert DEMO_NOTICE in (tmp_path / "link/report.html").read_text("utf-8")
    status, out, _ = samehand("demo", "--out", tmp_path, "--json")
    assert (status, json.loads(out)["overall"]) == (0, summary["overall"])


def test_the_demo_overwrites_nothing_of_the_users(refusal, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert "would be overwritten" in refusal("demo", "--out", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]


@pytest.mark.parametrize("page", ["walkthrough.md", "screening.md"])
def test_the_walkthrough_runs_as_written(samehand, tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    text = (DOCS / page).read_text("utf-8").replace("\\\n", "")
    commands = re.findall(r"^(?:cd|samehand) .*", text, re.MULTILINE)
    for program, *arguments in map(shlex.split, commands):
        if program == "cd":
            monkeypatch.chdir(*arguments)
        else:
            assert samehand(*arguments)[0] == 0, arguments
    assert len(commands) >= 4
