import hashlib
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samehand.formats.documents import decode_document, read_document
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError


def test_plain_text_keeps_its_words_and_the_hash_of_its_bytes():
    data = b"\xef\xbb\xbfOne *line*.\r\n\r\n<b>Two</b>"
    document = decode_document(data, "a.txt")
    assert (document.text, document.encoding) == ("One *line*.\n\n<b>Two</b>", "utf-8")
    assert document.sha256 == hashlib.sha256(data).hexdigest()


def test_plain_text_imports_no_heavy_library():
    code = (
        "import sys; from samehand.formats.documents import decode_document as d; d(b'a', 'a');"
        "print({'lxml', 'pypdfium2', 'markdown_it', 'apache_beam'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_content_overrules_the_extension(docx):
    for data in (docx("<w:p><w:t>Word</w:t></w:p>"), b"<!DOCTYPE html><p>Word", b"Word"):
        assert {decode_document(data, name).text for name in ("a.txt", "a.doc", "a.pdf")} == {
            "Word"
        }


def test_text_that_was_garbled_earlier_gets_a_warning():
    garbled = "déjà, à côté, été".encode().decode("cp1252")
    assert "garbled" in decode_document(garbled.encode(), "a.txt").warnings[0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\xd0\xcf\x11\xe0", r"old Word \.doc.*save it as \.docx"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"\x89PNG", "run OCR"),
        (b"PK\x03\x04word/document.xml", "is damaged"),
        (b"%PDF-1.4 cut short", "is a damaged PDF"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(data, message):
    with pytest.raises(InputError, match=f"^letter: .*{message}"):
        decode_document(data, "letter")


def test_a_missing_or_huge_file_is_refused(storage, write, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", limits.MEGABYTE)
    root = write({"full": "a" * limits.MEGABYTE, "over": "a" * (limits.MEGABYTE + 1)})
    assert len(read_document(storage, f"{root}/full").text) == limits.MEGABYTE
    for name, message in (("over", "limit of 1 MB"), ("gone", "no such file"), ("", "is a folder")):
        with pytest.raises(InputError, match=message):
            read_document(storage, f"{root}/{name}")


def assert_read_or_named(data, name):
    try:
        text = decode_document(data, name).text
    except InputError as error:
        assert str(error).startswith(name) and "\n" not in str(error)
    else:
        assert text.encode().decode() == text


@given(st.binary(max_size=80) | st.text(max_size=80).map(str.encode))
def test_any_bytes_are_read_or_refused_by_name(data):
    for name in ("a.txt", "a.md", "a.html", "a.eml"):
        assert_read_or_named(data, name)
    for opening in (
        b"{\\rtf1",
        b"<?xml ",
        b"PK\x03\x04word/document",
        b"Message-ID: 1\nContent-Type: ",
    ):
        assert_read_or_named(opening + data, "a")


@settings(max_examples=15)  # Each starts a process.
@given(st.integers(0, 2000), st.binary(min_size=1, max_size=3))
def test_a_damaged_pdf_is_read_or_refused_by_name(pdf, place, patch):
    whole = pdf([("a b", 9, 9, 9)])
    at = place % len(whole)
    assert_read_or_named(whole[:at] + patch + whole[at + len(patch) :], "a")


def test_another_package_adds_a_document_type(tmp_path):
    (tmp_path / "story_type.py").write_text(
        "from samehand.formats.documents import DocumentType, Extracted\n"
        "STORY = DocumentType(('.story',), lambda source: Extracted(source.decode().text[21:]))"
    )
    info = tmp_path / "story_type-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: story-type\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[samehand.documents]\nstory = story_type:STORY\n")
    code = (
        "from samehand.formats.documents import decode_document, is_document_name as named;"
        "print(named('a.story'), decode_document(b'<?xml version=\"1.0\"?>Told', 'a.story').text)"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path)
    assert output == "True Told\n"
