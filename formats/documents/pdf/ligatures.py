"""Calibri's ligatures, such as ti and tt, for which Unicode has no characters.

Programs store the glyph's number as if it were one, or any character at all.
"""

import re

from samehand.formats.documents.pdf.text_layer import Drawn, Page

# The characters that have the numbers of Calibri's glyphs.
_BY_NUMBER = str.maketrans({"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "ƞ": "tf", "ƪ": "ttf"})
_ALSO_LETTERS = str.maketrans({"ī": "ff", "Į": "fi", "Ň": "fl", "ĸ": "ffi", "ŋ": "ffl"})
_SIGN = re.compile("[a-z][ƟƩƫƞŌĮŇ]|Ɵ[a-z]")
_FT = re.compile("(?<=[^\\W\\d_])Ō")
_OTHER_LANGUAGE = re.compile("[āēūčžėěřųɛɔ]")

# In thousandths of the type's size, from Carlito, which has Calibri's metrics.
_REGULAR = {557: "ti", 634: "tt", 616: "ft", 612: "tf", 856: "tti", 583: "ff", 808: "ffi"}
_BOLD = {585: "ti", 656: "tt", 636: "ft", 633: "tf", 601: "ff", 839: "ffi"}
# PDFium's widths include what an italic glyph overhangs, so they do not tell its ligatures.
_UPRIGHT = re.compile("(?:calibri|carlito)(?:[-, ]?(?:regular|bold))?")
_AS_WIDE_AS_ONE = "DGHMNU"
_TOLERANCE = 2.5


def with_ligatures_by_width(page: Page) -> Page:
    """Names each lone glyph of Calibri that is as wide as a ligature, and not as its character."""
    return page._replace(runs=[_named(run) if len(run.text) == 1 else run for run in page.runs])


def _named(glyph: Drawn) -> Drawn:
    font, code = glyph.font.lower(), glyph.text
    is_stand_in = code.isascii() or not code.isprintable() or code == "\ufffd"
    if not _UPRIGHT.fullmatch(font) or not is_stand_in or code in _AS_WIDE_AS_ONE:
        return glyph
    widths = _BOLD if "bold" in font else _REGULAR
    width = 1000 * (glyph.right - glyph.left) / glyph.size
    nearest = min(widths, key=lambda each: abs(each - width))
    is_ligature = abs(nearest - width) < _TOLERANCE and not glyph.shares_glyph
    return glyph._replace(text=widths[nearest], is_unmapped=False) if is_ligature else glyph


def with_ligatures_by_number(texts: list[str]) -> list[str]:
    """A document's paragraphs, mended if any has such a character in the middle of a word."""
    if not any(map(_SIGN.search, texts)):
        return texts
    texts = [_FT.sub("ft", text.translate(_BY_NUMBER)) for text in texts]
    if any(map(_OTHER_LANGUAGE.search, texts)):
        return texts
    return [text.translate(_ALSO_LETTERS) for text in texts]
