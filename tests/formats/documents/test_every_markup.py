"""What holds for any text, in every format that marks up paragraphs and styled runs."""

import html
import io
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.core.errors import InputError

KINDS = ("docx", "odt", "html", "epub", "tei", "rtf", "md")
# Letters of three scripts and one beyond 16 bits, with each format's own special characters.
words = st.from_regex(r"[abéßλж𐌰][abéßλж𐌰&<>{}\\*_'\"]{0,5}[abé]", fullmatch=True)
paragraphs = st.lists(st.lists(words, min_size=1, max_size=6).map(" ".join), min_size=1, max_size=4)


def rtf_escaped(text):
    units = memoryview(text.encode("utf-16"))[2:].cast("h")
    return "".join(rf"\u{unit}?" for unit in units)


def markdown_escaped(text):
    return re.sub(r"[^\w ]|_", r"\\\g<0>", text)


@pytest.fixture(scope="module")
def written(docx, odt, epub, tei):
    """Each paragraph changes its style after ``cut`` characters, even inside a word."""

    def written(kind, texts, cut):
        def body(pattern, escaped=html.escape):
            return "".join(pattern % (escaped(text[:cut]), escaped(text[cut:])) for text in texts)

        run = '<w:r><w:t xml:space="preserve">%s</w:t></w:r>'
        return {
            "docx": lambda: docx(body(f"<w:p>{run}{run}</w:p>")),
            "odt": lambda: odt(body("<t:p>%s<t:span>%s</t:span></t:p>")),
            "html": lambda: f"<meta charset=utf-8>{body('<p>%s<b>%s</b>')}".encode(),
            "epub": lambda: epub({"one": body("<p>%s<b>%s</b></p>")}),
            "tei": lambda: tei(body("<p>%s<hi>%s</hi></p>")),
            "rtf": lambda: (r"{\rtf1 " + body(r"%s{\b %s}\par ", rtf_escaped) + "}").encode(),
            "md": lambda: body("%s<b>%s</b>\n\n", markdown_escaped).encode(),
        }[kind]()

    return written


@pytest.mark.parametrize("kind", KINDS)
@given(texts=paragraphs, cut=st.integers(1, 20))
def test_the_text_that_was_written_is_the_text_read(read, written, kind, texts, cut):
    assert read(written(kind, texts, cut), f"a.{kind}").text == "\n\n".join(texts)


@pytest.mark.parametrize("kind", KINDS)
@given(place=st.integers(0, 5000), lost=st.integers(0, 30), patch=st.binary(max_size=3))
def test_a_damaged_file_is_read_or_refused_by_name(read, written, zipped, kind, place, lost, patch):
    def damaged(data):
        at = place % len(data)
        return data[:at] + patch + data[at + lost :]

    data = written(kind, ["Café & <cake>.", "Two words."], 3)
    if zipfile.is_zipfile(io.BytesIO(data)):  # Damage to the zip itself only breaks a checksum.
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            parts = {name: package.read(name) for name in package.namelist()}
        victim = list(parts)[place % len(parts)]
        data = zipped(parts | {victim: damaged(parts[victim])})
    else:
        data = damaged(data)
    try:
        text = read(data, f"a.{kind}").text
    except InputError as error:
        assert str(error).startswith(f"a.{kind}") and "\n" not in str(error)
    else:
        assert text.encode().decode() == text
