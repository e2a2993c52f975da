import pytest

from samehand.formats.reports.redaction import CLASSMATE, NOT_QUOTED, Redactor


def redacted(html, names=(), texts=(), student="Ann Lee (71)"):
    return Redactor(student, names, texts).redacted(f"<p>{html}</p>".encode()).decode()


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("Bo Kim", "KIM_BO"),
        ("Bo Kim (12)", "bokim"),
        ("Bo Kim", "kim"),
        ("kimbo", "Bo Kim"),
        ("Nguyễn Văn Thùy", "Thùy Nguyễn Văn"),
        ("20231234", "20231234"),
        ("山田太郎", "は山田太郎と"),
    ],
)
def test_a_classmates_name_is_hidden_however_a_file_writes_it(name, written):
    page = redacted(f"<bdi>notes {written}.txt</bdi>", [name])
    assert CLASSMATE in page and written not in page


def test_the_students_own_name_and_ordinary_words_stay():
    html = '<bdi>Ann Lee (71), 7 a.txt</bdi> mark it <span class="quote">Ann will mark 7</span>'
    names = ["Ann Lee (99)", "Ann", "7", "a", "Will Mark Jones"]
    assert html in redacted(html, names, ["I will mark it."] * 3)


def test_a_quotation_is_withheld_only_if_a_classmate_has_its_words():
    html = '<span class="quote">…ay, we all went <mark>down</mark> to the sea ag…</span>'
    assert NOT_QUOTED in redacted(html, texts=["Then We all went down, to the sea."])
    assert html in redacted(html, texts=["Then we all went up to the sea."])
