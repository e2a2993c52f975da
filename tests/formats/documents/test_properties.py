import io
import zipfile

import pytest

from samehand.formats.documents.extraction import SourceFile
from samehand.formats.documents.properties import properties_of


def package(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return stream.getvalue()


WORD = {
    "docProps/core.xml": '<c xmlns:dc="d" xmlns:cp="c"><dc:creator>José</dc:creator>'
    "<cp:lastModifiedBy>Ann</cp:lastModifiedBy><cp:revision>many</cp:revision></c>",
    "docProps/app.xml": '<Properties xmlns="p"><TotalTime>75</TotalTime></Properties>',
}
OPEN = {
    "meta.xml": '<d xmlns="m"><meta><initial-creator>José</initial-creator><creator>Ann</creator>'
    "<editing-duration>PT1H15M9S</editing-duration></meta></d>"
}
RTF = rb"{\rtf1{\info{\author Jos\'e9}{\operator \u65?nn}{\edmins75}}Text}"


@pytest.mark.parametrize("data", [package(WORD), package(OPEN), RTF], ids=["docx", "odt", "rtf"])
def test_author_editor_and_time_are_read(data):
    expected = {"author": "José", "last_editor": "Ann", "editing_minutes": 75}
    assert properties_of(SourceFile(data, "essay")) == expected


@pytest.mark.parametrize("string", [rb"(Jos\351)", b"<FEFF004A006F007300E9>"])
def test_a_pdf_names_its_author_and_not_that_of_a_picture(string):
    data = b"%PDF-1.4\n17 0 obj<</Author(No)>>endobj\n7 0 obj<</Author " + string
    assert properties_of(SourceFile(data + b">>endobj trailer<</Info 7 0 R>>", "")) == {
        "author": "José"
    }


@pytest.mark.parametrize("data", [b"Text", b"PK\x03\x04cut", package({"docProps/core.xml": "<a"})])
def test_a_plain_or_damaged_file_has_none(data):
    assert properties_of(SourceFile(data, "essay")) == {}


@pytest.mark.parametrize("opening", [b"\xef\xbb\xbf", b"\r\n"])
@pytest.mark.parametrize(
    "data", [RTF, b"%PDF-1.4\n7 0 obj<</Author(Jos\\351)>>endobj trailer<</Info 7 0 R>>"]
)
def test_what_a_reader_skips_at_the_start_hides_no_author(opening, data):
    assert properties_of(SourceFile(opening + data, "essay"))["author"] == "José"
