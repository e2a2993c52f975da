"""An integrity officer's whole route: downloads, a screening, and a PDF for the hearing."""

import json
import zipfile
from pathlib import Path

import pypdfium2

from samehand.formats.reports.wording import times

STUDENTS = [f"student{first}{second}" for first in "abcd" for second in "uvwxyz"]
CASE = """
case_number: AI-17
examiner: The integrity office
propositions: {same: The student wrote the essay., different: Someone else wrote it.}
"""


def test_three_downloads_give_a_validated_pdf_with_the_lists_ratio(
    samehand, writers, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for week in (1, 2, 3):
        with zipfile.ZipFile(f"week{week}.zip", "w") as download:
            for number, name in enumerate(STUDENTS):
                writer = 100 + number if week == 3 and number < 4 else number
                text = writers.text(writer, week, 250)
                download.writestr(f"{name}_{4700 + number}_90{number}{week}_essay.txt", text)
    Path("case.yaml").write_text(CASE)

    inputs = "--known", "week1.zip", "week2.zip", "--questioned", "week3.zip"
    assert samehand("screen", *inputs, "--out", "out")[0] == 0
    rows = map(json.loads, Path("out/screening.jsonl").read_text().splitlines())
    listed, student = min((row["log10_lr"], row["author"]) for row in rows)
    assert student in STUDENTS[:4]
    flags = "--validate", "--case", "case.yaml", "--json"
    status, out, _ = samehand("explain", "out", student, *flags)
    found = json.loads(out)
    assert status == 0
    assert round(found["log10_lr"], 3) == round(listed, 3) < 0

    measured = found["validation"]["performance"]
    assert measured["authors"] == len(STUDENTS) - 1
    sheets = (
        sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(found["pdf"])
    )
    first, *rest = (" ".join(text.split()) for text in sheets)
    wrong = measured["same"]["wrong"]
    assert f"{times(listed)} times" in first
    assert f"about {times(found['validation']['supported'])} times as likely" in first
    assert f"{wrong['count']} of {wrong['of']}:" in first
    assert not any(name in page for name in set(STUDENTS) - {student} for page in (first, *rest))
