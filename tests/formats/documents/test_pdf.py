import pytest

from samehand.formats.documents import decode_document
from samehand.formats.documents.line_joining import LineJoiner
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
    assert next(LineJoiner([lines]).joined()).endswith(joined)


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
