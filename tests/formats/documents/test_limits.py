"""Small files that would unfold into much work are refused before that work is done."""

import zipfile

import pytest

from samehand.formats.documents import extraction
from samehand.formats.parsing import limited_process
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError


@pytest.fixture
def unfolding(docx, odt, tei, epub):
    return {
        "empty.docx": lambda n: docx("<w:p/>" * 20 * n),
        "embedding.docx": lambda n: docx(
            '<w:altChunk r:id="aFChunk"/>' * n, aFChunk=("a.html", "<p>Words.")
        ),
        "paragraphs.odt": lambda n: odt("<t:p>a</t:p>" * 4 * n),
        "paragraphs.xml": lambda n: tei("<p>a</p>" * 4 * n),
        "pages.epub": lambda n: epub({f"p{number}": "a" for number in range(n)}),
        "unclosed.html": lambda n: "<b>" * n + "</i>" * 40 * n,
        "rules.html": lambda n: "<style>" + "p{color:red}" * (n // 10) + "</style>" + "<p>a" * n,
        "brackets.md": lambda n: "[" * n,
        "commands.tex": lambda n: r"\emph{a} " * n,
        "fonts.rtf": lambda n: r"{\rtf1 " + r"\f1 a" * 8 * n + "}",
    }


def test_markup_past_the_limit_is_refused_in_every_format(read, unfolding, monkeypatch):
    monkeypatch.setattr(extraction, "MAX_MARKUP", 20_000)
    for name, make in unfolding.items():
        read(make(10), name)
        with pytest.raises(InputError, match=f"^{name}: has more markup than the limit of 20,000"):
            read(make(1_100), name)


def test_entities_are_not_expanded(read, tei):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    with pytest.raises(InputError, match="not well-formed"):
        read(f'<!DOCTYPE TEI [<!ENTITY e0 "a">{entities}]>'.encode() + tei("<p>&e12;</p>"))


def test_documents_embedded_too_deep_are_refused(read, docx):
    inner = docx("<w:p><w:t>Words.</w:t></w:p>")
    for _ in range(limits.ARCHIVE_DEPTH):
        inner = docx('<w:altChunk r:id="aFChunk"/>', aFChunk=("a.docx", inner))
    with pytest.raises(InputError, match="too deep"):
        read(inner)


def test_a_part_packed_by_a_method_with_no_bound_is_refused(read, zipped):
    with pytest.raises(InputError, match="damaged"):
        read(zipped({"word/document.xml": "<d><body/></d>"}, zipfile.ZIP_BZIP2))


def test_a_pdf_that_exhausts_its_memory_is_refused(read, pdf, monkeypatch):
    monkeypatch.setattr(limited_process, "MEMORY_BYTES", 128 * limits.MEGABYTE)
    assert read(pdf([("Words.", 9, 9, 9)])).text == "Words."
    with pytest.raises(InputError, match="more than the limit"):
        read(pdf(["BT /F 9 Tf " + "(a)Tj" * 1_000_000 + " ET"]))


def test_a_pdf_of_too_many_pages_is_refused(read, pdf, monkeypatch):
    monkeypatch.setattr(limits, "PDF_PAGES", 2)
    with pytest.raises(InputError, match="pages; split it"):
        read(pdf([], [], []))
