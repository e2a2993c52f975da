"""Every kind of table may be a workbook."""

import datetime

import pytest

from samehand.formats.inputs.corpus import list_corpus, read_corpus
from samehand.formats.inputs.feature_table import is_feature_table, read_feature_table
from samehand.formats.inputs.problem_sets import read_problems, survey
from samehand.formats.inputs.truth import read_answers, read_truth
from samehand.formats.parsing.tables import sheets
from samehand.stylometry.core.errors import InputError

TEXTS = [["Author", "Text"], ["Zoé", 'She said "no";\nthen, yes.'], [1042, "Rain again."]]
EXPECTED = [("1042", "Rain again."), ("Zoé", 'She said "no";\nthen, yes.')]
NOTES = [["Collected in March"], ["by", "the office"]]


def texts(storage, path):
    read = read_corpus(storage, list_corpus(storage, path))
    return sorted((text.author, text.document.text) for text in read)


def test_the_sheet_with_the_headings_is_read_wherever_they_stand(storage, write, xlsx):
    moved = [[], ["Essays, 2025"], *([None, *row] for row in TEXTS)]
    root = write({"t.xlsx": xlsx(Notes=NOTES, Empty=[], Data=moved)})
    assert texts(storage, f"{root}/t.xlsx") == EXPECTED
    assert [each.id for each in list_corpus(storage, root).entries] == ["t.xlsx:5", "t.xlsx:4"]


def test_an_opendocument_sheet_is_read(storage, write, zipped):
    cell = '<table:table-cell office:value-type="string">{}</table:table-cell>'
    paragraphs = [
        ["".join(f"<text:p>{line}</text:p>" for line in str(value).split("\n")) for value in row]
        for row in TEXTS
    ]
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in paragraphs
    )
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<doc><table:table table:name="A">{rows}</table:table></doc>',
    }
    assert texts(storage, write({"t.ods": zipped(files)})) == EXPECTED


def test_two_sheets_of_texts_are_refused_unless_one_is_hidden(storage, write, xlsx):
    def hide(workbook):
        workbook["Draft"].sheet_state = "hidden"

    both = {"Final": TEXTS, "Draft": TEXTS[:2]}
    root = write({"a.xlsx": xlsx(**both), "b.xlsx": xlsx(hide, **both)})
    with pytest.raises(InputError, match=r"a.xlsx: has several sheets .*'Final', 'Draft'"):
        texts(storage, f"{root}/a.xlsx")
    assert texts(storage, f"{root}/b.xlsx") == EXPECTED


def test_an_author_merged_over_rows_counts_in_each(storage, write, xlsx):
    rows = [["author", "text"], ["ash", "One."], [None, "Two."]]
    root = write({"t.xlsx": xlsx(lambda book: book["A"].merge_cells("A2:A3"), A=rows)})
    assert texts(storage, root) == [("ash", "One."), ("ash", "Two.")]


def test_the_content_decides_and_a_workbook_beside_its_csv_is_skipped(storage, write, xlsx):
    data = xlsx(A=TEXTS)
    root = write({"a/t.csv": data, "a/t.xlsx": data, "b/t.xls": "author\ttext\nash\tOne.\n"})
    assert texts(storage, f"{root}/a") == EXPECTED
    assert texts(storage, f"{root}/b") == [("ash", "One.")]


def test_one_workbook_may_hold_a_manifest_its_truth_and_answers(storage, write, xlsx):
    data = xlsx(
        Truth=[["id", "same"], [7, True]],
        Problems=[["id", "known", "questioned"], [7, "k.txt", "q.txt"]],
        Answers=[["id", "score"], [7, 0.25]],
    )
    path = write({"all.xlsx": data, "k.txt": "k", "q.txt": "q"}) + "/all.xlsx"
    [problem] = read_problems(storage, survey(storage, path))
    assert (problem.id, [each.text for each in problem.documents]) == ("7", ["k", "q"])
    assert (read_truth(storage, path), read_answers(storage, path)) == ({"7": True}, {"7": 0.25})


def test_a_feature_table_may_be_a_workbook(storage, write, xlsx):
    data = xlsx(Notes=NOTES, Rates=[["author", "the", "of"], ["a", 0.5, 2], ["b", 1e-7, 3]])
    path = write({"f.xlsx": data}) + "/f.xlsx"
    assert is_feature_table(storage, path)
    assert read_feature_table(storage, path)[0].values.tolist() == [[0.5, 2], [1e-7, 3]]


def test_dates_and_escaped_line_ends_come_out_as_text(xlsx):
    row = [datetime.datetime(2025, 3, 1, 9, 14), "a_x000D_\nb"]
    assert sheets(xlsx(A=[row]), "t") == {"A": '2025-03-01 09:14:00,"a\nb"\n'}


def test_a_damaged_locked_or_vast_workbook_is_refused(xlsx):
    with pytest.raises(InputError, match="t: is not a workbook, or is damaged"):
        sheets(xlsx(A=TEXTS)[:-100], "t")
    with pytest.raises(InputError, match="t: is protected by a password"):
        sheets(b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "t")
    with pytest.raises(InputError, match=r"too large|more than the limit"):
        sheets(xlsx(lambda book: book["A"].cell(1_000_000, 16_000, "stray"), A=TEXTS), "t")
