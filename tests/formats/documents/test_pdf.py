import codecs
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.formats.documents import decode_document
from samehand.formats.documents.pdf.glyphs import Page, TextRun
from samehand.formats.documents.pdf.reading import read_pages
from samehand.formats.documents.text import join_lines
from samehand.stylometry.core.errors import InputError

FULL = "the river ran on past the mill and under the old bridge"
PICTURE = "q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def column(*lines, x=60, top=740):
    return [(text, x, top - 12 * row, 10) for row, text in enumerate(lines) if text]


@pytest.mark.parametrize("head", [790, 753])
def test_a_paragraph_runs_over_heads_notes_and_page_numbers(pdf, head):
    def page(number, *lines):
        return [("A Running Head", 60, head, 10), *column(*lines), (f"- {number} -", 280, 40, 10)]

    first = [*page(1, FULL, FULL, "to the sea.", "", FULL, FULL), ("1 A note.", 60, 80, 8)]
    text = decode_document(pdf(first, page(2, FULL, FULL, "again.")), "a.pdf").text
    assert text == f"{FULL} {FULL} to the sea.\n\n{FULL} {FULL} {FULL} {FULL} again."


def test_a_tagged_header_goes_even_from_a_single_page(pdf):
    page = ["/Artifact BMC", ("Header", 60, 790, 10), "EMC", *column(FULL, FULL, "on.")]
    assert decode_document(pdf(page), "a.pdf").text == f"{FULL} {FULL} on."


def test_a_passage_that_is_set_in_is_a_quotation(pdf):
    theirs = "and what is borrowed stands in from both"
    page = [*column(FULL, FULL, "She wrote:"), *column(theirs, "sides.", x=100, top=690)]
    assert decode_document(pdf(page), "a.pdf").text.endswith(f"She wrote:\n\n> {theirs} sides.")


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["a sun-", "baked wall"], "a sun-baked wall"),
        (["one harbour, two har-", "bour walls, extra-", "ordinary"], "extraordinary"),
        (["harbour, har-", "bour, well-known and well-", "known"], "well-known and well-known"),
        (["harbour, har-", "bour, Anglo-", "Saxon"], "Anglo-Saxon"),
        (["Ein-", "und Ausgang"], "Ein- und Ausgang"),
        (["now—", "or 1914–", "18, and/", "or"], "now—or 1914–18, and/or"),
        (["山の上に", "家がある"], "山の上に家がある"),
    ],
)
def test_lines_join_as_the_author_wrote_them(lines, joined):
    assert join_lines([lines])[0].endswith(joined)


def test_a_scan_is_refused_and_a_scanned_page_is_reported(pdf):
    with pytest.raises(InputError, match=r"a\.pdf: is a scan.*OCR"):
        decode_document(pdf([PICTURE, ("1", 280, 40, 10)]), "a.pdf")
    warnings = decode_document(pdf([PICTURE], column(FULL)), "a.pdf").warnings
    assert warnings == ("unread pages: 1 of 2 pages are pictures, and were not read",)


def test_an_encrypted_file_is_refused(pdf):
    key = f"<{'ab' * 32}>"
    lock = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O{key}/U{key}>>"
    with pytest.raises(InputError, match="is encrypted"):
        decode_document(pdf(column(FULL), trailer=lock), "a.pdf")


THREE = f"{FULL} {FULL} {FULL}"
BODY = column(FULL, FULL, FULL, "on.")
LONG = "a quoted line that stands in and runs to the edge"


@pytest.mark.parametrize(
    ("extra", "kind"),
    [
        (["BT /F 10 Tf 0 1 -1 0 30 700 Tm (Received 3 May) Tj ET"], "stamps"),
        (["BT /F 40 Tf .7 .7 -.7 .7 100 650 Tm (DRAFT) Tj ET"], "stamps"),
        (["q 1 g", ("not this", 60, 716, 10), "Q"], "hidden text"),
        (["q 3 Tr", ("not this", 60, 716, 10), "Q"], "hidden text"),
        ([("not this", 60, 722, 1)], "hidden text"),
        ([("not this", 700, 716, 10)], "hidden text"),
        ([("a gloss", 420, 728, 8)], "marginal notes"),
        ([("12", 390, 731, 6)], "notes"),
        ([(str(9 + row), 30, 740 - 12 * row, 10) for row in range(4)], "line numbers"),
        ([(str(9 + row), 420, 740 - 12 * row, 7) for row in range(4)], "line numbers"),
        ([("5", 40, 728, 10)], "line numbers"),
        ([("A Small Head", 60, 800, 8)], "headers and footers"),
    ],
)
def test_what_is_drawn_in_mid_sentence_is_not_spliced_into_it(read, pdf, extra, kind):
    document = read(pdf([*BODY[:2], *extra, *BODY[2:]]))
    assert (document.text, list(document.omitted)) == (f"{THREE} on.", [kind])


def test_text_that_can_be_seen_stays_however_it_is_drawn(read, pdf):
    on_dark = ["0 0 .5 rg 50 730 400 30 re f 1 g", BODY[0], "0 g", *BODY[1:]]
    turned = ["0 1 -1 0 800 0 cm", *BODY]
    for page in (on_dark, turned):
        assert read(pdf(page)).text == f"{THREE} on."


def test_a_scan_s_recognised_text_is_read_with_a_warning(read, pdf):
    document = read(pdf([PICTURE, "3 Tr", *BODY]))
    assert (document.text, document.warnings[0].kind) == (f"{THREE} on.", "recognised text")


@pytest.mark.parametrize("heads", [("An Author", "The Title"), ("12  An Author", "The Title  13")])
def test_heads_that_alternate_go_even_from_two_pages(read, pdf, heads):
    pages = [[(heads[at], 60, 790, 10), *column(FULL, FULL, FULL, top=740 - at)] for at in (0, 1)]
    assert read(pdf(*pages)).text == f"{THREE} {THREE}"


@pytest.mark.parametrize(("size", "rule"), [(8, []), (10, ["60 92 100 .5 re f"])])
def test_a_footnote_runs_over_the_page(read, pdf, size, rule):
    note = [("1", 60, 84, 6), ("A note that begins here and goes", 64, 80, size)]
    rest = [("on over the page to its end.", 60, 80, size)]
    document = read(
        pdf([*BODY[:3], *rule, *note], [*column(FULL, FULL, FULL, "on.", top=735), *rule, *rest])
    )
    assert document.text == f"{THREE} {THREE} on."


@pytest.mark.parametrize("order", ["by column", "right first", "by row"])
def test_two_columns_are_read_one_after_the_other(read, pdf, order):
    lines = [f"and so the {word} line of it runs" for word in ("one", "two", "six", "ten") * 2]
    left, right = column(*lines[:4]), column(*lines[:3:-1], x=270)
    drawn = {
        "by column": left + right,
        "right first": right + left,
        "by row": [line for row in zip(left, right, strict=True) for line in row],
    }[order]
    title = "A title that reaches over both of the columns"
    text = read(pdf([(title, 60, 780, 14), *drawn])).text
    assert text == f"{title}\n\n" + " ".join(line for line, *_ in left + right)


def test_an_indented_body_is_no_quotation_but_may_hold_one(read, pdf):
    page = [("A heading", 60, 770, 10), ("Another", 60, 630, 10)]
    page[1:1] = [
        *column(FULL, FULL, FULL, "She wrote:", x=100),
        *column(LONG, "and ends.", x=136, top=680),
    ]
    page += column(FULL, FULL, "on.", x=100, top=610)
    quoted = [part for part in read(pdf(page)).text.split("\n\n") if part.startswith(">")]
    assert quoted == [f"> {LONG} and ends."]


def test_a_drop_cap_joins_its_word(read, pdf):
    beside = column("he river ran on past the mill and under the bridge", FULL[:50], x=84)
    page = [("T", 60, 728, 34), *beside, *column(FULL, "on.", top=716)]
    assert read(pdf(page)).text.startswith("The river ran")


def test_an_accent_that_is_drawn_apart_joins_its_letter(read, pdf):
    def shown(*parts):
        return " ".join(f"<{p.encode('cp1252').hex()}>" if p != 600 else "600" for p in parts)

    line = shown("caf´", 600, "e, fac", 600, "¸ade, it´s ")
    page = [f"BT /F 10 Tf 60 740 Td [{line}] TJ ET", ("¨", 174, 742.5, 10), ("Uber", 174, 740, 10)]
    assert read(pdf(page)).text == "café, façade, it´s Über"


def drawn(*lines):
    """One page whose lines are lists of glyphs, from left to right, or strings of words."""
    runs = []
    for row, line in enumerate(lines):
        for at, glyph in enumerate(line):
            place = 60 + 6 * at, 66 + 6 * at, 740 - 12 * row, 10
            is_spaced = not at or line[at - 1] == " "
            runs += [TextRun(letter, *place, is_spaced) for letter in glyph if letter != " "]
    return Page(runs)


def test_right_to_left_text_comes_in_its_typed_order_with_a_warning():
    # PDFium gives the letters of the first ligature reversed, and of the second in order.
    glyphs = [*")12( ", "ل", "ال", "خ", *" Ab c ", "م", "لا", "س"]
    found = read_pages([drawn(glyphs)], "a")
    assert (found.text, found.warnings[0].kind) == ("سلام Ab c خلال (12)", "letter order")


@pytest.mark.parametrize(
    "codes", ["\x10\x1cne o\x1ber\x11 \x16 wei\xff", '\\\x0cne o\x0ber" | wei\x19']
)
def test_the_codes_of_tex_s_bitmap_fonts_are_named(codes):
    page = drawn(f"{FULL} {codes}")
    page = page._replace(runs=[run._replace(is_unmapped=True) for run in page.runs])
    assert read_pages([page], "a").text == f"{FULL} “fine offer” — weiß"


GARBLED = {
    "private codes": "".join(char if char == " " else chr(0xE000 + ord(char)) for char in FULL),
    "shifted letters": "".join(char if char == " " else chr(ord(char) + 3) for char in FULL),
    "rotated letters": codecs.encode(
        "a stream went past its mill and under an old stone arch", "rot13"
    ),
    "another code page": "река бежала мимо мельницы и под старым мостом к морю".encode(
        "cp1251"
    ).decode("latin-1"),
    "no spaces": FULL.replace(" ", ""),
    "spaced letters": " ".join(FULL.replace(" ", ""))[:55],
    "vowel signs first": "िकताब िलखी गई िक नहीं " * 3,
}


@pytest.mark.parametrize("fault", GARBLED)
def test_a_text_layer_that_gives_no_words_is_not_measured(fault):
    garbled = [GARBLED[fault]] * 4
    with pytest.raises(InputError, match=r"^a: its text layer is garbled.*OCR"):
        read_pages([drawn(*garbled)], "a")
    found = read_pages([drawn(*[FULL] * 6, "on.", "", *garbled)], "a")
    assert (found.text, found.warnings[0].kind) == (f"{THREE} {THREE} on.", "unreadable text")


def test_words_that_lost_a_ligature_are_left_out_with_a_warning():
    found = read_pages([drawn(FULL, "and \ue001ve \ue001ne \ue001sh went by.")], "a")
    assert found.text == f"{FULL} and went by."
    assert found.left_out[0].excerpts == ("?ve", "?ne", "?sh") and found.warnings


@given(
    st.lists(
        st.lists(st.sampled_from(FULL.split()), min_size=1, max_size=30), min_size=1, max_size=4
    ),
    st.integers(30, 70),
)
def test_wrapped_paragraphs_keep_their_words_in_order(paragraphs, width):
    texts = [" ".join(words).capitalize() + "." for words in paragraphs]
    lines = [line for text in texts for line in (*textwrap.wrap(text, width), "")]
    assert read_pages([drawn(*lines)], "a").text.split() == " ".join(texts).split()


PLACES = st.integers(0, 40).map(lambda step: 5.0 * step)
RUNS = st.builds(
    TextRun,
    st.sampled_from(
        ["a", "A", "1", "5", "¨", "\u064e", "ل", "word", "end.", "\x02", "\xa0", "•", *" 山やकि"]
    ),
    *[PLACES] * 3,
    st.sampled_from([0.1, 6.0, 10.0, 30.0]),
    st.booleans(),
    colour=st.sampled_from([0, 0xFF0000]),
)


@given(st.lists(st.lists(RUNS, max_size=30).map(Page), max_size=3))
def test_glyphs_anywhere_are_read_or_refused_by_name(pages):
    try:
        text = read_pages(pages, "a").text
    except InputError as error:
        assert str(error).startswith("a: ")
    else:
        assert "\x02" not in text


def test_a_year_at_the_end_of_the_longest_line_is_no_line_number(read, pdf):
    assert "1990" in read(pdf(column(FULL, f"{FULL} 1990", FULL, "on."))).text


def test_prose_in_two_alphabets_is_not_garbled():
    mixed = [FULL, "και το πλοίο έφυγε αργά και κανείς δεν ρώτησε ποτέ γιατί", FULL, FULL] * 2
    assert read_pages([drawn(*mixed)], "a").text == " ".join(mixed)
