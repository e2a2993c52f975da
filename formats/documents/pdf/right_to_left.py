"""Restores the order in which Arabic and Hebrew were typed, from where their glyphs stand.

PDFium reverses such text glyph by glyph, and so also the letters inside each ligature.
"""

import re
import unicodedata
from bisect import bisect_right
from itertools import groupby, pairwise

from samehand.formats.documents.pdf.text_layer import TextRun

LETTER = re.compile(
    "[\u05d0-\u05f2\u0620-\u064a\u066e-\u06d5\u0750-\u07ff\ufb1d-\ufdff\ufe70-\ufefc]"
)

_LAM, _ALEFS = "ل", "اأإآ"
_NARROWEST_SPACE = 0.12  # Of the type's size.
_OPENING, _CLOSING = "([{", ")]}"
# Over one character for each glyph: R right to left, L left to right, D a digit, N neither.
_LEFT_TO_RIGHT_STRETCH = re.compile(r"L(?:[LDN ]*[LD])?|D(?:N?D)*")
_RIGHT_TO_LEFT_STRETCH = re.compile(r"R(?:[RN ]*R)?")


def in_typed_order(row: list[TextRun], *, is_right_to_left: bool) -> list[TextRun]:
    """Puts one row's glyphs in logical order. ``is_right_to_left`` is the document's direction."""
    if not any(LETTER.search(run.text) for run in row):
        return row
    glyphs = _with_marks(_whole_ligatures(row))
    cells: list[TextRun | None] = [glyphs[0]]  # None stands for a space.
    for before, glyph in pairwise(glyphs):
        if glyph.left - before.right > _NARROWEST_SPACE * glyph.size:
            cells.append(None)
        cells.append(glyph)
    if is_right_to_left:
        cells.reverse()
    against = _LEFT_TO_RIGHT_STRETCH if is_right_to_left else _RIGHT_TO_LEFT_STRETCH
    for stretch in against.finditer("".join(map(_direction, cells))):
        cells[stretch.start() : stretch.end()] = reversed(cells[stretch.start() : stretch.end()])
    return [
        _facing(cell, before, after)._replace(is_spaced=before is None)
        for before, cell, after in zip([None, *cells], cells, [*cells[1:], None], strict=False)
        if cell
    ]


def mirrored(row: list[TextRun]) -> list[TextRun]:
    """Mirrors the row's coordinates, so that the left-to-right layout rules apply."""
    return [run._replace(left=-run.right, right=-run.left) for run in row]


def _whole_ligatures(row: list[TextRun]) -> list[TextRun]:
    """Joins the letters of each ligature, which share one position, in logical order."""
    glyphs = []
    for _, same in groupby(row, key=lambda run: (run.left, run.right)):
        first, *others = same
        text = first.text + "".join(run.text for run in others)
        # A ligature that has a code point of its own is spelt out after the reversal.
        is_in_order = (text[0] == _LAM and text[-1] in _ALEFS) or text == "الله"
        if others and LETTER.search(text) and not is_in_order:
            text = text[::-1]
        glyphs.append(first._replace(text=text))
    return glyphs


def _with_marks(glyphs: list[TextRun]) -> list[TextRun]:
    """From left to right, with each vowel mark joined to the letter under it."""
    marks = [each for each in glyphs if all(map(unicodedata.combining, each.text))]
    letters = sorted(
        set(glyphs) - set(marks), key=lambda glyph: (glyph.left, glyph.right, glyph.text)
    )
    lefts = [letter.left for letter in letters]
    for mark in marks:
        at = max(bisect_right(lefts, (mark.left + mark.right) / 2) - 1, 0)
        letters[at] = letters[at]._replace(text=letters[at].text + mark.text)
    return letters


def _direction(cell: TextRun | None) -> str:
    if cell is None:
        return " "
    if LETTER.search(cell.text):
        return "R"
    if cell.text[0].isdigit():
        return "D"
    return "L" if cell.text[0].isalpha() else "N"


def _facing(cell: TextRun, before: TextRun | None, after: TextRun | None) -> TextRun:
    """Orients a bracket by its context, since programs store its visual or its logical form."""
    if cell.text in _CLOSING and before is None and after is not None:
        return cell._replace(text=_OPENING[_CLOSING.index(cell.text)])
    ends_word = after is None or not after.text[0].isalnum()
    if cell.text in _OPENING and before is not None and ends_word:
        return cell._replace(text=_CLOSING[_OPENING.index(cell.text)])
    return cell
