import pytest

from samehand.formats.documents.legibility import is_legacy
from samehand.stylometry.core.errors import InputError

KRUTI = "esjk ?kj cktkj ds ikl gSA ge lc lqcg pk; ihrs gSa vkSj 'kke dks ikdZ esa tkrs gSaA " * 3
ENGLISH = "The kettle was on before anybody had thought of tea, and the cups came later. " * 6


@pytest.fixture
def in_fonts(docx, odt):
    """A file of paragraphs, each given as its font and its text."""

    def as_docx(parts):
        paragraph = '<w:p><w:r><w:rPr><w:rFonts w:ascii="{}"/></w:rPr><w:t>{}</w:t></w:r></w:p>'
        return docx("".join(paragraph.format(*part) for part in parts))

    def as_odt(parts):
        style = '<s:style s:name="{0}"><s:text-properties s:font-name="{0}"/></s:style>'
        body = "".join('<t:p t:style-name="{}">{}</t:p>'.format(*part) for part in parts)
        return odt(body, "".join(style.format(font) for font, _ in parts))

    def as_rtf(parts):
        table = "".join(rf"{{\f{n}\fnil {font};}}" for n, (font, _) in enumerate(parts))
        body = "".join(rf"\f{n} {text}\par " for n, (_, text) in enumerate(parts))
        return rf"{{\rtf1{{\fonttbl{table}}}{body}}}"

    def as_html(parts):
        paragraph = "<p style='font-family: \"{}\", serif'>{}"
        return "<html>" + "".join(paragraph.format(*part) for part in parts)

    return {"docx": as_docx, "odt": as_odt, "rtf": as_rtf, "html": as_html}


KINDS = ["docx", "odt", "rtf", "html"]


@pytest.mark.parametrize("font", ["Kruti Dev 010", "Unlisted Lipi"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_text_in_a_legacy_font_is_refused_by_the_font_s_name(read, in_fonts, kind, font):
    with pytest.raises(InputError, match=f"^a: is typed in the legacy font {font},"):
        read(in_fonts[kind]([("Arial", "A title"), (font, KRUTI)]))


@pytest.mark.parametrize("kind", KINDS)
def test_a_passage_in_one_is_left_out_with_a_warning(read, in_fonts, kind):
    document = read(in_fonts[kind]([("Rare Antiqua", ENGLISH), ("Preeti", "d]/f] 3/")]))
    assert document.text == ENGLISH.strip()
    assert "legacy font Preeti" in document.warnings[0]


def test_short_lines_in_a_rare_font_are_not_taken_for_one(read, in_fonts):
    lines = ["Cold rain", "Open gate", "Geese gone"] * 12
    found = read(in_fonts["docx"]([("Rare Antiqua", line) for line in lines]))
    assert found.text.split("\n\n") == lines


def test_unicode_text_is_read_whatever_font_is_named_for_latin_letters(read, in_fonts):
    assert read(in_fonts["docx"]([("SutonnyMJ", "আজ বৃষ্টি হবে।")])).text == "আজ বৃষ্টি হবে।"


def test_plain_text_is_known_by_its_spelling(read):
    with pytest.raises(InputError, match="legacy font Kruti Dev"):
        read(KRUTI, "a.txt")
    with pytest.raises(InputError, match="legacy font Bijoy"):
        read("Avwg evRv‡i hve Avi mܨvq N‡i wd‡i Avme| " * 3, "a.txt")


def test_fonts_are_told_from_their_unicode_editions():
    assert all(map(is_legacy, ["SutonnyMJ-Bold", "ML-TTKarthika", "DVB-TTSurekh", "Bamini"]))
    assert not any(map(is_legacy, ["SutonnyOMJ", "Chanakya Unicode", "Mangal", "Nirmala UI"]))
