"""Lists the text that a PDF draws. `run_parser` runs it, and it imports no samehand.

Argument: the page limit. Input: the file. Output: a line of JSON for each page, with the fields of
`glyphs.Page`, or one line with the ``fault`` for which the file is refused.
"""

import ctypes
import json
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2_raw as pdfium

# PDFium gives a hyphen at a line's end as \x02, with no line break after it.
_WORD = re.compile("[^ \x02]+\x02?|\x02")
_SPACE = re.compile(r"\s")
_ACCENT = re.compile("[`^~¨¯´¸\u02c6-\u02dd\u0300-\u036f]")
_ACCENT_IN_TEX_FONT = re.compile("[\x12-\x18\x5e\x5f\x7d-\x7f]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SYLLABIC_LETTER = re.compile("[\u0900-\u0eff\u1000-\u109f\u1780-\u17ff]")
_MAY_BE_LIGATURE = re.compile("[^a-eg-su-z]")
_MIN_LIGATURE_WIDTH, _MIN_GLYPH_WIDTH = 0.55, 0.01
_SKEW_DEGREES = 10  # A scanned page is a little askew.
_MIN_WHITE = 245
_INVISIBLE_MODES = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_FILLED_MODES = (pdfium.FPDF_TEXTRENDERMODE_FILL, pdfium.FPDF_TEXTRENDERMODE_FILL_CLIP)
_ARTIFACT = "Artifact\0".encode("utf-16-le")
_MAX_POINTS = 1e6
_MAX_FONT_NAME_BYTES = 128
_MAX_RULE_THICKNESS = 3
_MIN_RULE_LENGTH = 2
_MAX_RULES = 2000

Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""
Style = tuple[float, int, str, bool, str, int]
"""The size, degrees, state, lack of a mapping, font and colour of a text object."""


class _Run(NamedTuple):
    """The fields of `glyphs.TextRun`, which this script cannot import. JSON makes it a list."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_spaced: bool
    degrees: int
    state: str
    is_unmapped: bool
    font: str
    colour: int
    shares_glyph: bool = False


class _Page:
    def __init__(self, page: Any) -> None:
        self._page = page
        self._text = pdfium.FPDFText_LoadPage(page)
        self._rect, self._matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDF_GetPageBoundingBox(page, self._rect)
        self._page_box = self._rect.left, self._rect.bottom, self._rect.right, self._rect.top
        self._styles: dict[int, Style] = {}
        self._fonts: dict[int, str] = {}
        self._backgrounds: list[Box] | None = None

    def listing(self) -> dict[str, Any]:
        """The page's runs of text, its horizontal rules, and whether it shows a picture."""
        runs = list(self._runs())
        paths = (item for item in self._objects() if _is_path(item))
        boxes = list(filter(_is_rule, map(_bounds, paths)))[:_MAX_RULES]
        rules = [(left, (bottom + top) / 2, right) for left, bottom, right, top in boxes]
        pdfium.FPDFText_ClosePage(self._text)
        return {"runs": runs, "has_picture": _has_picture(self._objects()), "rules": rules}

    def _objects(self) -> Iterator[Any]:
        count = pdfium.FPDFPage_CountObjects(self._page)
        return (pdfium.FPDFPage_GetObject(self._page, at) for at in range(count))

    def _runs(self) -> Iterator[_Run]:
        """Yields whole words where possible, and single glyphs where their positions matter."""
        characters = self._characters()
        is_right_to_left = _RIGHT_TO_LEFT.search(characters) is not None
        if _SYLLABIC_LETTER.search(characters) and not is_right_to_left:
            yield from self._glyphs_and_spaces(characters)
            return
        accents = [self._run(at, at, "", False) for at in self._accents(characters)]
        for word in _WORD.finditer(characters):
            first, last = word.start(), word.end() - 1
            if not is_right_to_left and self._object(first) == self._object(last):
                run = self._run(first, last, word[0], True)
                is_plain = not self._is_vertical(word) and not self._has_ligature(word, run)
                if is_plain and not any(_is_over(accent, run) for accent in accents):
                    yield run
                    continue
            glyphs = [self._run(at, at, characters[at], at == first) for at in range(*word.span())]
            places = Counter((glyph.left, glyph.baseline) for glyph in glyphs)
            for glyph in glyphs:
                yield glyph._replace(shares_glyph=places[glyph.left, glyph.baseline] > 1)

    def _is_vertical(self, word: re.Match[str]) -> bool:
        """Whether upright glyphs stand below one another. Call it right after `_run`."""
        if word[0].isascii() or self._styles[self._object(word.start())][1]:
            return False
        x, y = self._x.value, self._y.value
        pdfium.FPDFText_GetCharOrigin(self._text, word.end() - 1, self._x, self._y)
        return y - self._y.value > abs(x - self._x.value)

    def _has_ligature(self, word: re.Match[str], run: _Run) -> bool:
        """Whether a word in Calibri may have a ligature that is stored as another character."""
        if not run.font.startswith(("Calibri", "Carlito")):
            return False
        for found in _MAY_BE_LIGATURE.finditer(word[0]):
            pdfium.FPDFText_GetLooseCharBox(self._text, word.start() + found.start(), self._rect)
            if self._rect.right - self._rect.left > _MIN_LIGATURE_WIDTH * run.size:
                return True
        return False

    def _glyphs_and_spaces(self, characters: str) -> Iterator[_Run]:
        """Yields glyphs and the spaces that the file draws, but not those that PDFium inferred."""
        indices = [
            at
            for at in range(len(characters))
            if pdfium.FPDFText_IsGenerated(self._text, at) != 1 and self._object(at)
        ]
        last_of = {self._object(at): at for at in indices}
        # An object with no characters is a space, or a further glyph of the syllable before it.
        followers: dict[int, list[Box]] = defaultdict(list)
        last = -1
        for item in self._objects():
            if _address(item) in last_of:
                last = last_of[_address(item)]
            elif pdfium.FPDFPageObj_GetType(item) == pdfium.FPDF_PAGEOBJ_TEXT:
                followers[last].append(_bounds(item))
        for at in indices:
            is_unmapped = characters[at] != " " and self._is_unmapped(at)
            glyph = self._run(at, at, "\ufffd" if is_unmapped else characters[at], False)
            spaces = []
            for left, bottom, right, _ in followers.get(at, ()):
                is_next = glyph.left <= right < glyph.right + 2 * glyph.size
                if is_next and abs(bottom - glyph.baseline) < glyph.size:
                    if right - left < _MIN_GLYPH_WIDTH:
                        spaces.append(glyph._replace(text=" ", left=left, right=right))
                    else:
                        glyph = glyph._replace(right=max(glyph.right, round(right, 2)))
            yield from (glyph, *spaces)

    def _characters(self) -> str:
        # One by one, since the indices of PDFium's page text differ from its boxes'.
        text, code_at = self._text, pdfium.FPDFText_GetUnicode
        count = pdfium.FPDFText_CountChars(text)
        characters = "".join([chr(min(code_at(text, at), sys.maxunicode)) for at in range(count)])

        def plain(space: re.Match[str]) -> str:
            # In an unmapped font, the code of a white space character may be a ligature.
            return space[0] if space[0] != " " and self._is_unmapped(space.start()) else " "

        return _SPACE.sub(plain, characters)

    def _accents(self, characters: str) -> list[int]:
        in_tex_font = (found.start() for found in _ACCENT_IN_TEX_FONT.finditer(characters))
        named = [found.start() for found in _ACCENT.finditer(characters)]
        return named + list(filter(self._is_unmapped, in_tex_font))

    def _is_unmapped(self, index: int) -> bool:
        return bool(pdfium.FPDFText_HasUnicodeMapError(self._text, index) == 1)

    def _object(self, index: int) -> int:
        return _address(pdfium.FPDFText_GetTextObject(self._text, index))

    def _run(self, first: int, last: int, text: str, is_spaced: bool) -> _Run:
        """Measures the characters from ``first`` to ``last``, along the text's own direction."""
        key = self._object(first)
        if key not in self._styles:
            self._styles[key] = self._style(first)
        size, degrees, state, is_unmapped, font, colour = self._styles[key]
        pdfium.FPDFText_GetCharOrigin(self._text, first, self._x, self._y)
        x, y, box = self._x.value, self._y.value, self._rect
        pdfium.FPDFText_GetLooseCharBox(self._text, last, box)
        if degrees == 90:
            place = y, box.top, -x
        elif degrees == 180:
            place = -x, -box.left, -y
        elif degrees == 270:
            place = -y, -box.bottom, x
        else:
            place = x, box.right, y
        left, bottom, right, top = self._page_box
        if not (left - size <= x <= right and bottom - size <= y <= top):
            state = "off the page"
        elif state == "white" and self._has_background(x, y):
            state = ""
        start, end, baseline = (round(at, 2) if abs(at) < _MAX_POINTS else 0.0 for at in place)
        return _Run(
            text, start, end, baseline, size, is_spaced, degrees, state, is_unmapped, font, colour
        )

    def _style(self, index: int) -> Style:
        matrix = self._matrix
        pdfium.FPDFText_GetMatrix(self._text, index, matrix)
        # As printed: many writers set a font of size 1 and scale it.
        stated = pdfium.FPDFText_GetFontSize(self._text, index)
        size = abs(stated) * math.hypot(matrix.c, matrix.d)
        sign = -1 if stated < 0 else 1
        angle = math.degrees(math.atan2(sign * matrix.b, sign * matrix.a))
        degrees = round(angle) if math.isfinite(angle) else 0
        if abs(degrees - 90 * round(degrees / 90)) <= _SKEW_DEGREES:
            degrees = 90 * round(degrees / 90)
        size = max(round(size, 2), 0.1) if size < _MAX_POINTS else 1.0
        item = pdfium.FPDFText_GetTextObject(self._text, index)
        if not item:
            return size, degrees % 360, "", self._is_unmapped(index), "", 0
        colour = int.from_bytes(bytes(_fill(item)[:3]))
        return size, degrees % 360, _state(item), self._is_unmapped(index), self._font(item), colour

    def _font(self, item: Any) -> str:
        """Returns the font's name, without its subset prefix."""
        font = pdfium.FPDFTextObj_GetFont(item)
        if _address(font) not in self._fonts:
            name = ctypes.create_string_buffer(_MAX_FONT_NAME_BYTES)
            pdfium.FPDFFont_GetBaseFontName(font, name, len(name))
            self._fonts[_address(font)] = name.value.decode("latin-1").rpartition("+")[2]
        return self._fonts[_address(font)]

    def _has_background(self, x: float, y: float) -> bool:
        if self._backgrounds is None:
            self._backgrounds = [_bounds(item) for item in self._objects() if _may_be_dark(item)]
        return any(box[0] <= x <= box[2] and box[1] <= y <= box[3] for box in self._backgrounds)


def _address(item: Any) -> int:
    return ctypes.addressof(item.contents) if item else 0


def _is_over(accent: _Run, word: _Run) -> bool:
    overlaps = word.left <= accent.right and accent.left <= word.right
    return overlaps and abs(accent.baseline - word.baseline) < word.size


def _state(item: Any) -> str:
    """Returns a text object's `TextRun.state`: why it may not be prose, or an empty string."""
    name, length = (ctypes.c_ushort * 16)(), ctypes.c_ulong()
    for number in range(pdfium.FPDFPageObj_CountMarks(item)):
        mark = pdfium.FPDFPageObj_GetMark(item, number)
        pdfium.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), length)
        if bytes(name)[: length.value] == _ARTIFACT:
            return "artifact"
    mode = pdfium.FPDFTextObj_GetTextRenderMode(item)
    *colour, opacity = _fill(item)
    if mode in _INVISIBLE_MODES or (mode in _FILLED_MODES and not opacity):
        return "invisible"
    return "white" if mode in _FILLED_MODES and min(colour) >= _MIN_WHITE else ""


def _fill(item: Any) -> list[int]:
    """Red, green, blue and opacity; opaque black where PDFium cannot say."""
    channels = [ctypes.c_uint() for _ in range(4)]
    if pdfium.FPDFPageObj_GetFillColor(item, *channels):
        return [channel.value for channel in channels]
    return [0, 0, 0, 255]


def _is_path(item: Any) -> bool:
    return bool(pdfium.FPDFPageObj_GetType(item) == pdfium.FPDF_PAGEOBJ_PATH)


def _is_rule(box: Box) -> bool:
    left, bottom, right, top = box
    return top - bottom < _MAX_RULE_THICKNESS and _MIN_RULE_LENGTH < right - left < _MAX_POINTS


def _may_be_dark(item: Any) -> bool:
    if _is_path(item):
        return min(_fill(item)[:3]) < _MIN_WHITE
    return bool(pdfium.FPDFPageObj_GetType(item) != pdfium.FPDF_PAGEOBJ_TEXT)


def _bounds(item: Any) -> Box:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    pdfium.FPDFPageObj_GetBounds(item, left, bottom, right, top)
    return left.value, bottom.value, right.value, top.value


def _has_picture(items: Iterator[Any]) -> bool:
    for item in items:
        kind = pdfium.FPDFPageObj_GetType(item)
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            return True
        if kind == pdfium.FPDF_PAGEOBJ_FORM:
            count = pdfium.FPDFFormObj_CountObjects(item)
            if _has_picture(pdfium.FPDFFormObj_GetObject(item, at) for at in range(count)):
                return True
    return False


def _listings(data: bytes, max_pages: int) -> Iterator[dict[str, Any]]:
    pdfium.FPDF_InitLibrary()
    document = pdfium.FPDF_LoadMemDocument64(data, len(data), None)
    if not document:
        locks = pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY
        yield {"fault": "encrypted" if pdfium.FPDF_GetLastError() in locks else "damaged"}
        return
    count = pdfium.FPDF_GetPageCount(document)
    if count > max_pages:
        yield {"fault": "pages"}
        return
    for number in range(count):
        page = pdfium.FPDF_LoadPage(document, number)
        if not page:
            yield {"fault": "damaged"}
            return
        yield _Page(page).listing()
        pdfium.FPDF_ClosePage(page)


if __name__ == "__main__":
    for found in _listings(sys.stdin.buffer.read(), int(sys.argv[1])):
        print(json.dumps(found))
