"""Puts accents on their letters. TeX draws each as a glyph of its own, before the letter."""

import unicodedata
from collections import defaultdict

from samehand.formats.documents.pdf.text_layer import Drawn

_COMBINING = {
    **{"`": "\u0300", "ˋ": "\u0300", "´": "\u0301", "ˊ": "\u0301", "^": "\u0302", "ˆ": "\u0302"},
    **{"~": "\u0303", "˜": "\u0303", "¯": "\u0304", "ˉ": "\u0304", "˘": "\u0306", "˙": "\u0307"},
    **{"¨": "\u0308", "˚": "\u030a", "˝": "\u030b", "ˇ": "\u030c", "¸": "\u0327", "˛": "\u0328"},
    **{chr(point): chr(point) for point in range(0x300, 0x370)},
}
_DOTTED = {"ı": "i", "ȷ": "j"}  # They lose their dots to make room for the accent.
_CELL_POINTS = 20
_MOST_IN_A_CELL = 100
# As shares of the type's size.
_HIGHEST, _LOWEST, _NARROWEST_SPACE = 0.6, -0.35, 0.15


def with_accents_on_letters(runs: list[Drawn]) -> list[Drawn]:
    """An accent that stands over no letter stays, since it may be typed as an apostrophe."""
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
        near = (each for cell in around for each in cells.get(cell, [])[:_MOST_IN_A_CELL])
        base = next((each for each in near if _bears(runs[each], runs[at])), None)
        if base is not None:
            letter = _DOTTED.get(runs[base].text, runs[base].text)
            accented = unicodedata.normalize("NFC", letter + _COMBINING[runs[at].text])
            runs[base] = runs[base]._replace(text=accented)
            placed.add(at)
    kept: list[Drawn] = []
    for at, run in enumerate(runs):
        if at in placed:
            continue
        if kept and at - 1 in placed:  # PDFium judged the space by the accent, not by the letter.
            gap = abs(run.left - kept[-1].right)
            is_touching = kept[-1].left < run.left < kept[-1].right
            run = run._replace(is_spaced=gap > _NARROWEST_SPACE * run.size and not is_touching)
        kept.append(run)
    return kept


def _cell(run: Drawn) -> tuple[int, int]:
    return int(run.left // _CELL_POINTS), int(run.baseline // _CELL_POINTS)


def _bears(letter: Drawn, accent: Drawn) -> bool:
    rise = (accent.baseline - letter.baseline) / letter.size
    middle = (accent.left + accent.right) / 2
    margin = (letter.right - letter.left) / 10
    return _LOWEST < rise < _HIGHEST and letter.left + margin < middle < letter.right - margin
