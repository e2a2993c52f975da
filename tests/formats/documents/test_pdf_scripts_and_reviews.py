"""PDFs with a reviewer's marks, with ligatures, and in Indic and East Asian scripts."""

import pytest

from samehand.formats.documents.pdf.glyphs import Page, TextRun
from samehand.formats.documents.pdf.reading import read_pages
from samehand.stylometry.core.errors import InputError

LINE = "the river ran on past the mill and under the bridge"
BODY = [(LINE, 40, 740 - 12 * row, 10) for row in range(4)]
TEXT = " ".join([LINE] * 4)


@pytest.mark.parametrize(
    ("label", "size"), [("Commented [AB1]:", 10), ("Kommentiert [A2R1]:", 7), ("A Tutor", 6)]
)
def test_comments_in_the_margin_go_even_if_they_outweigh_the_text(read, pdf, label, size):
    lines = [f"{label} say", *["if it is so or not, and why"] * 12]
    balloon = [(text, 380, 742 - size * row, size) for row, text in enumerate(lines)]
    assert read(pdf(BODY + balloon)).text == TEXT


def test_the_same_label_in_the_body_is_text(read, pdf):
    assert "Deleted: none" in read(pdf([*BODY, ("Deleted: none", 40, 680, 10)])).text


def marked(text, x, height, colour):
    stroke = f"{x} {692 + height} {6 * len(text)} 0.5 re f"
    return [f"{colour} rg", (text, x, 692, 10), stroke, "0 g"]


def test_struck_text_and_the_insertion_beside_it_go_but_a_link_stays(read, pdf):
    page = [*BODY, ("to the", 40, 692, 10), *marked("sea", 82, -1.5, "0 0 1")]
    page += [*marked("now", 106, 3, "1 0 0"), *marked("then", 124, -1.5, "1 0 0")]
    document = read(pdf([*page, (".", 148, 692, 10)]))
    assert document.text == f"{TEXT} to the sea."
    assert document.omitted == {"deleted text": 1, "other people's changes": 1}
    assert document.warnings[0].startswith("tracked changes")


def test_underlining_and_ruled_paper_are_no_changes(read, pdf):
    page = [*BODY, "10 743 500 0.5 re f", *marked("again.", 40, -1.5, "1 0 0")]
    assert read(pdf(page)).text == f"{TEXT} again."


def lines_of(*texts):
    return [Page([TextRun(text, 40, 340, 700 - 30 * row, 10) for row, text in enumerate(texts)])]


def test_calibri_s_ligatures_are_named_by_their_numbers():
    found = read_pages(lines_of("Ɵme aŌer a liƩle seƫng.", "Ōtaki's Įrst oĸce."), "a")
    assert found.text == "time after a little setting. Ōtaki's first office."
    assert read_pages(lines_of("Ōtaki, Rīga, Įstaiga."), "a").text == "Ōtaki, Rīga, Įstaiga."


@pytest.mark.parametrize(
    ("font", "expected"), [("ABCDEF+Calibri", "a little nation"), ("Other", "a li5le na)on")]
)
def test_calibri_s_ligatures_are_named_by_their_widths(read, pdf, font, expected):
    widths = [{")": 557, "5": 634}.get(chr(code), 450) for code in range(32, 127)]
    font += f"/FirstChar 32/LastChar 126/Widths[{' '.join(map(str, widths))}]"
    assert read(pdf([("a li5le na)on", 40, 700, 11)], font=font)).text == expected


def test_a_legacy_font_is_refused_by_name(read, pdf):
    with pytest.raises(InputError, match="legacy font KrutiDev010"):
        read(pdf([("esjk ?kj", 40, 700, 11)], font="ABCDEF+KrutiDev010"))


def test_spaces_in_devanagari_are_where_the_glyphs_leave_room():
    glyphs = [
        *[("।", 40, 43), ("म", 0, 6), ("े", 3, 5), ("ं", 4, 8), (" ", 6, 6)],
        *[("घ", 9, 15), (" ", 15, 15), ("र", 15, 20), ("ह", 34, 38), ("ै", 34, 40)],
    ]
    page = Page([TextRun(text, left, right, 700, 10, False) for text, left, right in glyphs])
    assert read_pages([page], "a").text == "में घर है।"


def test_a_hebrew_point_alone_on_its_line_does_not_stop_the_reading():
    page = Page([TextRun("\ufb1e", 40, 45, 700, 10), TextRun("A word.", 40, 90, 600, 10)])
    assert "A word." in read_pages([page], "a").text


COLUMNS = ["朝の道を歩くと、古い橋", "の下でＡの字を見た。"]


def column(text, x, top=700, size=10):
    return [TextRun(glyph, x, x + size, top - size * n, size) for n, glyph in enumerate(text)]


@pytest.mark.parametrize("order", [1, -1])
def test_vertical_text_is_read_from_the_right_without_its_ruby_and_head(order):
    columns = [column(text, 500 - 18 * n) for n, text in enumerate(COLUMNS)]
    stop = columns[0][7]
    columns[0][7] = stop._replace(left=506, baseline=stop.baseline + 6)
    others = [*column("あさ", 510, 705, 5), TextRun("第一章", 480, 510, 760, 10)]
    found = read_pages([Page([run for each in columns[::order] for run in each] + others)], "a")
    assert found.text.replace(" ", "") == "".join(COLUMNS)


def test_ruby_above_a_line_goes_and_small_print_elsewhere_stays():
    runs = [TextRun("古い橋", 40, 70, 700, 10), TextRun("はし", 60, 70, 710, 5)]
    runs += [TextRun("を渡った。", 70, 120, 700, 10), TextRun("おわり。", 40, 64, 600, 6)]
    found = read_pages([Page(runs)], "a")
    assert found.text == "古い橋を渡った。\n\nおわり。"
