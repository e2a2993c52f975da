"""Finds the spaces in Indic and South-East Asian scripts, from where the glyphs stand.

A syllable is drawn as several glyphs, some of them backwards. PDFium measures from the wrong one,
and so both loses spaces and invents them.
"""

import re
import unicodedata

from samehand.formats.documents.pdf.text_layer import Drawn

LETTER = re.compile("[\u0900-\u0eff\u1000-\u109f\u1780-\u17ff]")

_NARROWEST_BLANK, _NARROWEST_GAP = 0.1, 0.2  # Of the type's size.


def with_true_spaces(row: list[Drawn]) -> list[Drawn]:
    """One row's glyphs from left to right. The spaces that the file draws are glyphs of ``row``."""
    syllables: list[list[Drawn]] = []
    for glyph in row:
        if syllables and unicodedata.category(glyph.text[0]) in ("Mn", "Mc"):
            syllables[-1].append(glyph._replace(baseline=syllables[-1][0].baseline))
        else:
            syllables.append([glyph])
    # Spaces and stops in another font may have been drawn before the rest of the line.
    syllables.sort(key=lambda glyphs: glyphs[0].left)
    kept: list[Drawn] = []
    space = float("inf")
    for first, *marks in syllables:
        if first.text == " " and not marks:
            space = min(space, first.left)
            continue
        left, right = min(g.left for g in (first, *marks)), max(g.right for g in (first, *marks))
        # A blank glyph that takes no room is a joiner or a font's own filler.
        is_spaced = not kept or left - space > _NARROWEST_BLANK * first.size
        is_spaced = is_spaced or left - kept[-1].right > _NARROWEST_GAP * first.size
        right = right if is_spaced else max(right, kept[-1].right)
        text = "".join(glyph.text for glyph in (first, *marks)).lstrip(" ")
        kept.append(first._replace(text=text, left=left, right=right, is_spaced=is_spaced))
        space = float("inf")
    return kept
