"""Finds the paragraphs, and the block quotations, in the lines of printed pages."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from samehand.formats.documents.extraction import Paragraph, is_prose
from samehand.formats.documents.line_joining import LineJoiner
from samehand.formats.documents.pdf.columns import Column
from samehand.formats.documents.pdf.lines import TextLine, usual_size

_BULLET = re.compile("[•◦▪‣●■\uf0b7\uf0a7] *")
_NUMBERED = re.compile(r"\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-z]|[ivx]{1,4})[.)] ")
_ENDS_SENTENCE = re.compile(r"[.!?:;…。！？؟][\"'”’»«“)\]]*$")
_FIRST_WORD = re.compile(r"[^\s\u2e80-\u9fff]*.?")
_ABSTRACT = re.compile(r"abstract|summary|zusammenfassung|resum|résumé|samenvatting", re.I)

_ALIGNED_POINTS = 1.5
_MIN_LINES_FOR_OWN_MARGINS = 8
_SHARE_OF_A_BODY, _SHARE_OF_AN_EPIGRAPH = 0.5, 0.2
# As shares of the type's size.
_FLUSH, _FIRST_LINE_INDENT, _MIN_INSET, _DEEPEST_INSET = 0.5, 0.7, 1.5, 12
_SAME_SIZE, _SMALLER, _USUAL_LEADING = 0.15, 0.95, 1.2
_RIGHT_INSET = 0.8  # Of the inset on the left.
_PARAGRAPH_GAP = 1.2  # Times the distance between lines.
_WIDE_WORD = 1.3  # Times the width of a word of average letters.


class _Placed(NamedTuple):
    line: TextLine
    column: int
    indent: float
    room: float
    """What is left between the line's end and the right edge of its column."""


_Block = list[_Placed]


def paragraphs_of(pages: list[list[Column]], leading: float) -> list[Paragraph]:
    """Groups lines into paragraphs. ``leading`` is the usual line spacing within one."""
    blocks: list[_Block] = []
    for placed in _place(pages):
        if blocks and _continues(blocks[-1][-1], placed, leading):
            blocks[-1].append(placed)
        else:
            blocks.append([placed])
    texts = list(LineJoiner([[placed.line.text for placed in block] for block in blocks]).joined())
    quoted = _quotations(blocks, texts)
    return [
        Paragraph(text[bullet.end() :] if (bullet := _BULLET.match(text)) else text, at in quoted)
        for at, text in enumerate(texts)
    ]


def _place(pages: list[list[Column]]) -> Iterator[_Placed]:
    # Left and right pages may mirror each other's margins.
    sides = [
        _edges([line for page in pages[side::2] for line in _full_width(page)]) for side in (0, 1)
    ]
    columns = ((number, column) for number, page in enumerate(pages) for column in page)
    for index, (number, (lines, has_neighbour)) in enumerate(columns):
        left, right = sides[number % 2]
        is_moved = min(line.left for line in lines) > left + _ALIGNED_POINTS
        if has_neighbour or (is_moved and len(lines) >= _MIN_LINES_FOR_OWN_MARGINS):
            left, right = _edges(lines)
        for line in lines:
            yield _Placed(line, index, line.left - left, right - line.right)


def _full_width(page: list[Column]) -> list[TextLine]:
    return [line for column in page if not column.has_neighbour for line in column.lines]


def _edges(lines: list[TextLine]) -> tuple[float, float]:
    """The leftmost place where lines often start, and where nearly all of them have ended."""
    if not lines:
        return 0, 0
    starts = Counter(round(line.left) for line in lines)
    most = max(starts.values())
    left = min(start for start, count in starts.items() if count * 8 >= most)
    return left, sorted(line.right for line in lines)[len(lines) * 9 // 10]


def _continues(above: _Placed, below: _Placed, leading: float) -> bool:
    size, has_ended = above.line.size, _ENDS_SENTENCE.search(above.line.text) is not None
    if abs(size - below.line.size) > _SAME_SIZE * size or _BULLET.match(below.line.text):
        return False
    step = above.line.baseline - below.line.baseline
    if above.column == below.column and step > _PARAGRAPH_GAP * max(leading, _USUAL_LEADING * size):
        return False
    if not has_ended and below.line.text[0].islower():
        return True
    if has_ended and below.indent > above.indent + _FIRST_LINE_INDENT * size:
        return False
    return _is_full(above, below)


def _is_full(above: _Placed, below: _Placed) -> bool:
    """Whether the next line's first word would not have fitted, allowing for indents."""
    word = _FIRST_WORD.findall(below.line.text)[0]
    needed = (len(word) + 1) * (below.line.right - below.line.left) / len(below.line.text)
    inset = max(0.0, min(above.indent, below.indent))
    return above.room - inset < _WIDE_WORD * needed + above.line.size


def _quotations(blocks: list[_Block], texts: list[str]) -> set[int]:
    """Which blocks are quotations. An indent alone is not enough, since a body may have one."""
    first_line_indents = {
        round(block[0].indent)
        for block in blocks
        if len(block) > 1 and block[1].indent < _FLUSH * block[1].line.size
    }
    size = usual_size(placed.line for block in blocks for placed in block)
    characters = Counter[int]()
    for block, text in zip(blocks, texts, strict=True):
        characters[round(block[-1].indent)] += len(text)

    def inset(at: int) -> int | None:
        is_set_in = not _is_item(texts[at]) and _is_set_in(blocks[at], first_line_indents)
        return round(blocks[at][-1].indent) if is_set_in else None

    quoted: set[int] = set()
    for indent, group in groupby(range(len(blocks)), key=inset):
        run = list(group)
        if indent is None:
            continue
        share = sum(characters[indent + off] for off in (-1, 0, 1)) / characters.total()
        is_distinct = _is_distinct([blocks[at] for at in run], size)
        before = texts[run[0] - 1] if run[0] else ""
        if not is_prose(before):  # Under a heading stands the body, an abstract or an epigraph.
            is_quoted = (
                is_distinct and share < _SHARE_OF_AN_EPIGRAPH and not _ABSTRACT.match(before)
            )
        elif _is_item(before) or abs(blocks[run[0] - 1][-1].indent - indent) < _ALIGNED_POINTS:
            is_quoted = is_distinct  # Else it goes on with an item or an indented paragraph.
        else:
            is_announced = before.endswith(":") and len(run) == 1
            is_quoted = is_distinct or is_announced or share < _SHARE_OF_A_BODY
        if is_quoted:
            quoted.update(run)
    return quoted


def _is_item(text: str) -> bool:
    return bool(_BULLET.match(text) or _NUMBERED.match(text))


def _is_set_in(block: _Block, first_line_indents: set[int]) -> bool:
    indent, size = block[-1].indent, block[-1].line.size
    # A run of one-line paragraphs with indented first lines looks much the same.
    fewest = 4 if round(indent) in first_line_indents else 2
    # The first line of a quoted paragraph may be indented further.
    aligned = block[1:] if len(block) > fewest and block[0].indent > indent else block
    return (
        len(block) >= fewest
        and _MIN_INSET * size < indent < _DEEPEST_INSET * size
        and all(abs(placed.indent - indent) < _ALIGNED_POINTS for placed in aligned)
        and all(_is_full(*pair) for pair in pairwise(block))
    )


def _is_distinct(blocks: list[_Block], body_size: float) -> bool:
    """Whether the blocks are in smaller type than the body, or also indented on the right."""
    if blocks[0][0].line.size < _SMALLER * body_size:
        return True
    pairs = [pair for block in blocks for pair in pairwise(block)]
    return all(above.room > _RIGHT_INSET * below.indent for above, below in pairs) and any(
        not _is_full(above._replace(indent=0), below) for above, below in pairs
    )
