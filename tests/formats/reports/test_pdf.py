import re
from functools import partial
from html import escape

import pypdfium2
import pytest
import typst

from samehand.formats.reports import pdf
from samehand.formats.reports.pdf import pdf_of

A4_POINTS = (595, 842)


def printed(body):
    return pypdfium2.PdfDocument(pdf_of(f"<title>A title</title><body>{body}".encode()))


def text_of(sheet):
    return sheet.get_textpage().get_text_range()


def boxes_of(sheet):
    """Each character with its left and right edges."""
    page = sheet.get_textpage()
    places = range(page.count_chars())
    return [(page.get_text_range(n, 1), *page.get_charbox(n)[::2]) for n in places]


def test_a_users_text_is_never_markup():
    typed = '#read("/x") *a* _b_ $c$ \\ @d <e> // f -- "g" #panic()'
    (sheet,) = printed(f"<p>{escape(typed)}</p>")
    assert text_of(sheet).splitlines()[0] == typed


@pytest.mark.parametrize(
    ("word", "font"),
    [
        ("مرحبا", "NotoSansArabic"),
        ("שלום", "NotoSansHebrew"),
        ("क्षत्रिय", "NotoSansDevanagari"),
        ("മലയാളം", "NotoSansMalayalam"),
        ("ภาษาไทย", "NotoSansThai"),
        ("这是かな한국", "NotoSansCJK"),
        ("😂", "NotoEmoji"),
    ],
)
def test_a_script_has_its_font_on_a_system_with_none(word, font, monkeypatch):
    monkeypatch.setattr(typst, "Fonts", partial(typst.Fonts, include_system_fonts=False))
    monkeypatch.setattr(pdf, "_fonts", pdf._fonts.__wrapped__)
    assert re.search(rb"/BaseFont ?/\w+\+" + font.encode(), pdf_of(f"<p>{word}</p>".encode()))


def test_a_right_to_left_name_runs_leftwards_and_leaves_the_next_number_in_its_place():
    (sheet,) = printed("<p>By <bdi>אבג</bdi> 7 times</p>")
    left = {character: edge for character, edge, _ in reversed(boxes_of(sheet))}
    assert left["y"] < left["ג"] < left["א"] < left["7"]


def test_a_long_table_repeats_its_head_breaks_no_word_and_stays_on_the_paper():
    cell = f"{'uncharacteristically ' * 9}{'0af3' * 30} {'да!' * 60}"
    row = f"<tr><td>Questioned</td><td>{cell}</td></tr>"
    sheets = printed(f"<table><thead><tr><th>Role</th><th>File</th></tr></thead>{row * 30}</table>")
    assert len(sheets) > 1
    for number, sheet in enumerate(sheets, 1):
        text = text_of(sheet)
        assert sheet.get_size() == pytest.approx(A4_POINTS, abs=1)
        assert text.startswith("Role File")
        assert text.endswith(f"A title Page {number} of {len(sheets)}")
        assert max(right for _, _, right in boxes_of(sheet)) < A4_POINTS[0] - 50
    words = " ".join(map(text_of, sheets)).split()
    assert (words.count("Questioned"), words.count("uncharacteristically")) == (30, 270)


@pytest.mark.parametrize(
    "frame", ["<table><tr><td>Q1</td><td>{}</td></tr></table>", '<p class="whole">{}</p>']
)
def test_what_is_kept_together_loses_nothing_if_it_is_longer_than_a_page(frame):
    sheets = printed(frame.format("word " * 3000))
    assert len(sheets) > 1
    assert " ".join(map(text_of, sheets)).count("word") == 3000


def test_what_is_for_the_screen_is_left_out_and_an_appendix_starts_a_page():
    body = '<p>one <span class="screen">hidden</span>two</p><details>hidden</details>'
    first, second = map(text_of, printed(body + '<h2 class="new-page">Appendix</h2>'))
    assert first.startswith("one two")
    assert "hidden" not in first
    assert second.startswith("Appendix")


def test_the_same_page_gives_the_same_bytes():
    assert pdf_of(b"<p>Twice</p>") == pdf_of(b"<p>Twice</p>")
    assert b"CreationDate" not in pdf_of(b"<p>Twice</p>")
