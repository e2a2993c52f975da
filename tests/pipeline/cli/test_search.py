import json

import pytest
from lxml import html

from samehand.pipeline import explain, search_case
from samehand.pipeline.cli.main import main


@pytest.fixture
def texts(writers, tmp_path):
    (tmp_path / "known.txt").write_text(writers.text(20) + " A zorb won’t <b>roll.", "utf-8")
    (tmp_path / "asked.txt").write_text(writers.text(20, 1) + " Zorbs, a zorb.", "utf-8")
    return tmp_path / "known.txt", tmp_path / "asked.txt"


def test_verify_explain_and_python_give_the_same_counts(texts, tmp_path, capsys):
    known, asked = texts
    case = ["--known", str(known), "--questioned", str(asked), "--out", str(tmp_path / "out")]
    assert main(["verify", *case, "--search", "zorb*", "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    (term,) = shown["searched"]
    assert (term["questioned"]["times"], term["known"]["times"]) == (2, 1)
    assert term["known"]["lines"][0]["document"] == "known.txt"
    assert search_case("zorb*", known, asked) == [term]

    assert main(["explain", str(tmp_path / "out"), shown["id"], "--search", "zorb"]) == 0
    assert "“zorb”: 1 in the questioned text, 1 in the known." in capsys.readouterr().out
    report = explain(tmp_path / "out", shown["id"], search=["<i>zorb", "zorbs"]).report
    table = html.parse(report).getroot().get_element_by_id("searched")
    assert [each.text for each in table.find_class("habit")] == ["“<i>zorb”", "“zorbs”"]
    assert table.xpath(".//mark/text()") == ["Zorbs", "Zorbs"]
