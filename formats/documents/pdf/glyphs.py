"""Gets the glyphs that a PDF draws from PDFium, and repairs them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from samehand.formats.documents.extraction import SourceFile
from samehand.formats.parsing.limited_process import run_parser
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError

_SCRIPT = Path(__file__).with_name("pdfium_script.py")
_FAULTS = {
    "encrypted": "is encrypted; save a copy with no password",
    "damaged": "is a damaged PDF; export it again",
    "pages": f"has over {limits.PDF_PAGES:,} pages; split it",
}


class TextRun(NamedTuple):
    """A word or a glyph. Lengths are in points, and ``baseline`` grows towards the page's top."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_spaced: bool = True
    """A space or a line break comes before it."""
    degrees: int = 0
    state: str = ""
    """``artifact``, ``invisible``, ``white``, ``off the page``, or empty."""
    is_unmapped: bool = False
    """Its font does not name its characters, so ``text`` holds the font's own codes."""
    font: str = ""
    colour: int = 0
    """As in ``0xFF0000`` for red."""
    shares_glyph: bool = False
    """It is one of several characters that a single glyph stands for."""


class Rule(NamedTuple):
    """A horizontal line, such as the one above footnotes or one through a word."""

    left: float
    height: float
    right: float


class Page(NamedTuple):
    """One page's text, in the order in which it is drawn."""

    runs: list[TextRun]
    has_picture: bool = False
    rules: tuple[Rule, ...] = ()


def pages_of(source: SourceFile) -> Iterator[Page]:
    """Yields what each page draws. Raises `InputError` for an encrypted, damaged or huge file."""
    for listing in run_parser(_SCRIPT, source.data, source.name, limits.PDF_PAGES):
        if "fault" in listing:
            raise InputError(f"{source.name}: {_FAULTS[listing['fault']]}")
        rules = tuple(Rule(*rule) for rule in listing["rules"])
        yield Page([TextRun(*run) for run in listing["runs"]], listing["has_picture"], rules)


# --- Repairs: detached accents, ligatures, TeX font codes and spaces in Indic scripts

_COMBINING = {
    **{"`": "\u0300", "ˋ": "\u0300", "´": "\u0301", "ˊ": "\u0301", "^": "\u0302", "ˆ": "\u0302"},
    **{"~": "\u0303", "˜": "\u0303", "¯": "\u0304", "ˉ": "\u0304", "˘": "\u0306", "˙": "\u0307"},
    **{"¨": "\u0308", "˚": "\u030a", "˝": "\u030b", "ˇ": "\u030c", "¸": "\u0327", "˛": "\u0328"},
    **{chr(point): chr(point) for point in range(0x300, 0x370)},
}
_DOTTED = {"ı": "i", "ȷ": "j"}  # They lose their dots to make room for the accent.
_CELL_POINTS = 20
_MAX_PER_CELL = 100
# As shares of the type's size.
_MAX_ACCENT_RISE = 0.6
_MIN_ACCENT_RISE = -0.35
_MIN_SPACE = 0.15


def with_accents_on_letters(runs: list[TextRun]) -> list[TextRun]:
    """Combines accents with their letters, since TeX draws each as a separate glyph.

    An accent over no letter is kept, since it may have been typed as an apostrophe.
    """
    accents = [at for at, run in enumerate(runs) if run.text in _COMBINING]
    if not accents:
        return runs
    cells: dict[tuple[int, int], list[int]] = defaultdict(list)
    for at, run in enumerate(runs):
        if len(run.text) == 1 and run.text.isalpha() and run.text not in _COMBINING:
            cells[_cell(run)].append(at)
    runs, placed = list(runs), set()
    for at in accents:
        column, row = _cell(runs[at])
        around = [(column + x, row + y) for x in (0, -1, 1) for y in (0, -1, 1)]
        near = (each for cell in around for each in cells.get(cell, [])[:_MAX_PER_CELL])
        base = next((each for each in near if _carries(runs[each], runs[at])), None)
        if base is not None:
            letter = _DOTTED.get(runs[base].text, runs[base].text)
            accented = unicodedata.normalize("NFC", letter + _COMBINING[runs[at].text])
            runs[base] = runs[base]._replace(text=accented)
            placed.add(at)
    kept: list[TextRun] = []
    for at, run in enumerate(runs):
        if at in placed:
            continue
        if kept and at - 1 in placed:  # PDFium judged the space by the accent, not by the letter.
            gap = abs(run.left - kept[-1].right)
            is_touching = kept[-1].left < run.left < kept[-1].right
            run = run._replace(is_spaced=gap > _MIN_SPACE * run.size and not is_touching)
        kept.append(run)
    return kept


def _cell(run: TextRun) -> tuple[int, int]:
    return int(run.left // _CELL_POINTS), int(run.baseline // _CELL_POINTS)


def _carries(letter: TextRun, accent: TextRun) -> bool:
    rise = (accent.baseline - letter.baseline) / letter.size
    middle = (accent.left + accent.right) / 2
    margin = (letter.right - letter.left) / 10
    is_centred = letter.left + margin < middle < letter.right - margin
    return is_centred and _MIN_ACCENT_RISE < rise < _MAX_ACCENT_RISE


# Some programs store the id of a Calibri ligature's glyph as if it were a code point.
_LIGATURES_BY_GLYPH_ID = str.maketrans({"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "ƞ": "tf", "ƪ": "ttf"})
_AMBIGUOUS_LIGATURES = str.maketrans({"ī": "ff", "Į": "fi", "Ň": "fl", "ĸ": "ffi", "ŋ": "ffl"})
_LIGATURE_IN_WORD = re.compile("[a-z][ƟƩƫƞŌĮŇ]|Ɵ[a-z]")
_FT = re.compile("(?<=[^\\W\\d_])Ō")
_OTHER_LANGUAGE = re.compile("[āēūčžėěřųɛɔ]")

# In thousandths of the type's size, from Carlito, which has Calibri's metrics.
_REGULAR_WIDTHS = {557: "ti", 634: "tt", 616: "ft", 612: "tf", 856: "tti", 583: "ff", 808: "ffi"}
_BOLD_WIDTHS = {585: "ti", 656: "tt", 636: "ft", 633: "tf", 601: "ff", 839: "ffi"}
# PDFium's widths include what an italic glyph overhangs, so they do not tell its ligatures.
_UPRIGHT_CALIBRI = re.compile("(?:calibri|carlito)(?:[-, ]?(?:regular|bold))?")
_LETTERS_AS_WIDE_AS_LIGATURES = "DGHMNU"
_WIDTH_TOLERANCE = 2.5


def with_ligatures_by_width(page: Page) -> Page:
    """Identifies Calibri's ligatures, such as ti and tt, by their glyph widths.

    Unicode has no code points for them, so programs store the glyph's number or an arbitrary
    character.
    """
    runs = [_identify_ligature(run) if len(run.text) == 1 else run for run in page.runs]
    return page._replace(runs=runs)


def _identify_ligature(glyph: TextRun) -> TextRun:
    font, code = glyph.font.lower(), glyph.text
    is_placeholder = code.isascii() or not code.isprintable() or code == "\ufffd"
    may_be_ligature = is_placeholder and code not in _LETTERS_AS_WIDE_AS_LIGATURES
    if not (may_be_ligature and _UPRIGHT_CALIBRI.fullmatch(font)):
        return glyph
    widths = _BOLD_WIDTHS if "bold" in font else _REGULAR_WIDTHS
    width = 1000 * (glyph.right - glyph.left) / glyph.size
    nearest = min(widths, key=lambda each: abs(each - width))
    is_ligature = abs(nearest - width) < _WIDTH_TOLERANCE and not glyph.shares_glyph
    return glyph._replace(text=widths[nearest], is_unmapped=False) if is_ligature else glyph


def with_ligatures_by_glyph_id(texts: list[str]) -> list[str]:
    """Replaces the characters that stand for Calibri's ligatures, if any occurs inside a word."""
    if not any(map(_LIGATURE_IN_WORD.search, texts)):
        return texts
    texts = [_FT.sub("ft", text.translate(_LIGATURES_BY_GLYPH_ID)) for text in texts]
    if any(map(_OTHER_LANGUAGE.search, texts)):
        return texts
    return [text.translate(_AMBIGUOUS_LIGATURES) for text in texts]


def _codes(first: int, characters: Iterable[str]) -> dict[int, str]:
    return dict(enumerate(characters, first))


# Where each of TeX's two text encodings differs from Latin-1.
_T1 = {
    **_codes(0x0D, "‚‹›“”„«»–—"),
    **_codes(0x19, ("ı", "ȷ", "ff", "fi", "fl", "ffi", "ffl")),
    **_codes(0x7F, "-ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§"),
    **_codes(0xA0, "ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£"),
    **{0x60: "‘", 0xD7: "Œ", 0xDF: "SS", 0xF7: "œ", 0xFF: "ß"},
}
_OT1 = {
    **_codes(0x0B, ("ff", "fi", "fl", "ffi", "ffl", *"ıȷ`´ˇ˘¯˚¸ßæœøÆŒØ")),
    **_codes(0x5E, "ˆ˙‘"),
    **_codes(0x7B, "–—˝˜¨"),
    **{0x22: "”", 0x3C: "¡", 0x3E: "¿", 0x5C: "“"},
}
_SIGNS_OF_T1 = re.compile("[\x1b-\x1f\x80-\xff]")
_SIGNS_OF_OT1 = re.compile("[\x0b-\x0e\x7f\\\\]")
_LOWER_CASE = re.compile("[a-z]")
_MIN_LOWER_CASE_SHARE = 0.6


def with_tex_codes_decoded(page: Page) -> Page:
    """Decodes TeX's bitmap fonts as T1 or OT1, if the unmapped codes are mostly ASCII letters."""
    codes = "".join(run.text for run in page.runs if run.is_unmapped)
    if len(_LOWER_CASE.findall(codes)) <= _MIN_LOWER_CASE_SHARE * len(codes):
        return page
    is_ot1 = len(_SIGNS_OF_OT1.findall(codes)) > len(_SIGNS_OF_T1.findall(codes))

    def decoded(run: TextRun) -> TextRun:
        return run._replace(text=run.text.translate(_OT1 if is_ot1 else _T1), is_unmapped=False)

    return page._replace(runs=[decoded(run) if run.is_unmapped else run for run in page.runs])


SYLLABIC_LETTER = re.compile("[\u0900-\u0eff\u1000-\u109f\u1780-\u17ff]")

# As shares of the type's size.
_MIN_BLANK, _MIN_GAP = 0.1, 0.2


def with_spaces_by_position(row: list[TextRun]) -> list[TextRun]:
    """Finds the spaces in a row of Indic or South-East Asian script, from the glyphs' positions.

    A syllable has several glyphs, some drawn backwards, so PDFium both loses and invents spaces.
    """
    syllables: list[list[TextRun]] = []
    for glyph in row:
        if syllables and unicodedata.category(glyph.text[0]) in ("Mn", "Mc"):
            syllables[-1].append(glyph._replace(baseline=syllables[-1][0].baseline))
        else:
            syllables.append([glyph])
    # Spaces and stops in another font may have been drawn before the rest of the line.
    syllables.sort(key=lambda glyphs: glyphs[0].left)
    kept: list[TextRun] = []
    space = float("inf")
    for first, *marks in syllables:
        if first.text == " " and not marks:
            space = min(space, first.left)
            continue
        left, right = min(g.left for g in (first, *marks)), max(g.right for g in (first, *marks))
        # A blank glyph that takes no room is a joiner or a font's own filler.
        is_spaced = not kept or left - space > _MIN_BLANK * first.size
        is_spaced = is_spaced or left - kept[-1].right > _MIN_GAP * first.size
        right = right if is_spaced else max(right, kept[-1].right)
        text = "".join(glyph.text for glyph in (first, *marks)).lstrip(" ")
        kept.append(first._replace(text=text, left=left, right=right, is_spaced=is_spaced))
        space = float("inf")
    return kept
