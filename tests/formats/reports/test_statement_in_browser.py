"""A concordance and the printed statement, in headless Chromium."""

import json
import re

import pypdfium2
import pytest

from samehand.pipeline.cli.main import main

pytestmark = pytest.mark.external

HOSTILE = '</td></pre><img src=x onerror="window.hit=1">'
A4_POINTS = (595, 842)


@pytest.fixture(scope="module")
def folder(writers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("statement")
    writers.corpus_folder(folder / "others", 10, words=200)
    (folder / "<i>known.txt").write_text(writers.text(20, 0, 250))
    (folder / "asked.txt").write_text(writers.text(20, 1, 250))
    case = {
        "case_number": HOSTILE,
        "examiner": HOSTILE,
        "propositions": {"same": HOSTILE, "different": HOSTILE},
        "exhibits": [{"file": "asked.txt", "label": "Q1", "description": HOSTILE}],
    }
    (folder / "case.yaml").write_text(json.dumps(case))
    paths = {"known": "<i>known.txt", "questioned": "asked.txt", "reference": "others"}
    paths |= {"case": "case.yaml", "out": "out"}
    assert main(["verify", "--validate", *(f"--{k}={folder / v}" for k, v in paths.items())]) == 0
    return folder


@pytest.fixture
def page(browser, folder):
    page = browser.new_page()
    page.goto((folder / "out" / "report.html").as_uri())
    return page


def test_a_habit_opens_its_lines_as_they_stand_in_the_texts(page, folder):
    habit = page.locator("#agreeing tbody").first
    lines = habit.locator(".line")
    assert not lines.first.is_visible()
    habit.get_by_text("Show its lines").click()
    assert lines.first.is_visible()
    assert "In the reference" in habit.inner_text()
    assert lines.last.locator(".note").inner_text() == "<i>known.txt"
    for line, name in ((lines.first, "asked.txt"), (lines.last, "<i>known.txt")):
        shown = "".join(line.locator("> span").all_text_contents()[:2])
        assert shown in " ".join((folder / name).read_text().split())


def test_what_the_examiner_typed_stays_text_and_the_page_fits(page):
    assert page.evaluate("[window.hit, document.images.length]") == [None, 0]
    assert page.inner_text("main").count(HOSTILE) >= 5
    for media, width in (("screen", 1200), ("screen", 380), ("print", 690)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_statement_prints_whole_on_a4(page, folder):
    sheets = list(pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True)))
    assert 3 <= len(sheets) <= 9
    assert all(sheet.get_size() == pytest.approx(A4_POINTS, abs=1) for sheet in sheets)
    text = "\n".join(sheet.get_textpage().get_text_range() for sheet in sheets)
    assert re.findall(r"^(\d+)\. [A-Z]", text, re.MULTILINE) == [str(n) for n in range(1, 12)]
    assert f"Page {len(sheets)} of {len(sheets)}" in text
    assert "Show its lines" not in text
    verdict = json.loads((folder / "out" / "verdicts.jsonl").read_text())
    assert all(each["sha256"] in re.sub(r"\s", "", text) for each in verdict["documents"])
