"""Finds the columns, footnotes and paragraphs of printed pages."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from samehand.formats.documents.extraction import Cause, Paragraph, is_prose
from samehand.formats.documents.pdf.glyphs import Rule, TextRun
from samehand.formats.documents.pdf.lines import TextLine, dominant_size, on_same_line
from samehand.formats.documents.pdf.margins import split_at_gaps
from samehand.formats.documents.text import join_lines
from samehand.stylometry.core.omissions import Omissions

# --- Columns

_MIN_LINES = 2
_MIN_WORDS_PER_LINE = 3
_MIN_CHARACTERS_PER_LINE = 14
_MIN_FIRST_COLUMN_LINES = 3
_MAX_EDGES_TRIED, _MAX_COLUMNS = 8, 6
# As shares of the type's size. TeX lets a line that it cannot break hang into the gutter.
_MIN_GUTTER, _OVERHANG = 0.6, 3
_ALIGNED_POINTS = 1.5


class Column(NamedTuple):
    """Lines that are read one after another."""

    lines: list[TextLine]
    has_neighbour: bool = False
    """Whether another column is beside it. If not, it has the page's margins."""


def columns_of(page: list[TextLine]) -> list[Column]:
    """Splits a page into columns. A single-column page keeps its drawing order."""
    if not page:
        return []
    pieces = [piece for line in page for piece in split_at_gaps(line)]
    found = _split_columns(pieces, has_neighbour=False, depth=1)
    if len(found) == 1:
        return [Column(page)]
    return [column._replace(lines=_join_pieces(column.lines)) for column in found]


def _split_columns(pieces: list[TextLine], *, has_neighbour: bool, depth: int) -> list[Column]:
    starts = Counter(round(piece.left) for piece in pieces)
    edges = [edge for edge, count in starts.most_common(_MAX_EDGES_TRIED) if count >= _MIN_LINES]
    downwards = sorted(pieces, key=lambda piece: -piece.baseline)
    for edge in sorted(edges) if depth < _MAX_COLUMNS else ():
        bands = _bands(downwards, edge)
        if not any(_has_two_columns(band, edge) for band in bands):
            continue
        columns = []
        for is_split, run in groupby(bands, key=lambda band: _has_two_columns(band, edge)):
            if not is_split:
                columns.append(Column([piece for band in run for piece in band], has_neighbour))
                continue
            for band in run:
                left, right = _sides(band, edge)
                columns.append(Column(left, has_neighbour=True))
                columns += _split_columns(right, has_neighbour=True, depth=depth + 1)
        return columns
    return [Column(downwards, has_neighbour)]


def _bands(downwards: list[TextLine], edge: float) -> list[list[TextLine]]:
    """Splits the page into horizontal bands that do or do not have a gutter before ``edge``."""
    bands = groupby(_rows(downwards), key=lambda row: any(_crosses(each, edge) for each in row))
    return [[piece for row in rows for piece in row] for _, rows in bands]


def _crosses(piece: TextLine, edge: float) -> bool:
    return piece.left < edge - _ALIGNED_POINTS and piece.right > edge + _OVERHANG * piece.size


def _rows(downwards: list[TextLine]) -> list[list[TextLine]]:
    rows: list[list[TextLine]] = []
    for piece in downwards:
        if not rows or not on_same_line(rows[-1][0], piece):
            rows.append([])
        rows[-1].append(piece)
    return rows


def _sides(band: list[TextLine], edge: float) -> tuple[list[TextLine], list[TextLine]]:
    left = [piece for piece in band if piece.left < edge - _ALIGNED_POINTS]
    return left, [piece for piece in band if piece.left >= edge - _ALIGNED_POINTS]


def _has_two_columns(band: list[TextLine], edge: float) -> bool:
    """Whether prose stands on both sides, and not a table's figures or a list's labels."""
    left, right = _sides(band, edge)
    in_gutter = [each for each in left if each.right > edge - _MIN_GUTTER * each.size]
    if 4 * len(in_gutter) > len(left) or any(_crosses(each, edge) for each in in_gutter):
        return False
    aligned = [piece for piece in right if piece.left < edge + _ALIGNED_POINTS]
    return (
        len(aligned) >= _MIN_LINES
        and _prose_lines(left) >= _MIN_FIRST_COLUMN_LINES
        and _prose_lines(right) >= _MIN_LINES
        and right[0].baseline > left[-1].baseline
        and left[0].baseline > right[-1].baseline
    )


def _prose_lines(pieces: list[TextLine]) -> int:
    return sum(
        1
        for line in _join_pieces(pieces)
        if len(line.text) >= _MIN_CHARACTERS_PER_LINE
        and (len(line.words) >= _MIN_WORDS_PER_LINE or not line.text.isascii())
    )


def _join_pieces(downwards: list[TextLine]) -> list[TextLine]:
    """Joins the pieces that are on one baseline into lines again."""
    lines = []
    for row in _rows(downwards):
        words: list[TextRun] = []
        for piece in sorted(row, key=lambda piece: piece.left):
            words += [piece.words[0]._replace(is_spaced=True), *piece.words[1:]]
        lines.append(row[0] if len(row) == 1 else TextLine.of(words))
    return lines


# --- Footnotes, including those that continue on the next page

_FOOTNOTE = Cause("notes", "at the foot of a page, under a note's mark")
_OPENS_NOTE = re.compile(r"\[?[\d*∗†‡⁰¹²³⁴-⁹]")
_MIN_BODY_SIZE_SHARE = 0.25  # In some fields the notes are longer than the text.
_FOOTNOTE_ALIGNED_POINTS, _SAME_POINTS = 3, 0.2
_MAX_SEPARATOR_WIDTH = 0.7  # Of the column's width.
# As shares of the type's size.
_FOOTNOTE_SIZE = 0.93
_UNDERLINE = 0.25
_MAX_RULE_DISTANCE = 3
_FOOTNOTE_GAP = 1.3  # Times the distance between lines.


def without_footnotes(
    pages: list[list[Column]], rules: list[tuple[Rule, ...]], leading: float, omissions: Omissions
) -> list[list[Column]]:
    """Removes the text at the foot of each column that is under a short rule or in small print."""
    size = _body_size([line for page in pages for column in page for line in column.lines])
    kept = []
    last_note: TextLine | None = None
    for page, page_rules in zip(pages, rules, strict=True):
        all_lines = (line for column in page for line in column.lines)
        body = (line.baseline for line in all_lines if line.size > _FOOTNOTE_SIZE * size)
        lowest = min(body, default=float("-inf"))
        columns, earlier, last_note = [], last_note, None
        for column in page:
            before = last_note or earlier
            notes = _notes_under_rule(column.lines, page_rules, before)
            if not notes:
                notes = _notes_without_rule(column.lines, size, leading, lowest, before is not None)
            omissions.add(*_FOOTNOTE, " ".join(line.text for line in notes))
            last_note = notes[-1] if notes else last_note
            note_ids = set(map(id, notes))
            if lines := [line for line in column.lines if id(line) not in note_ids]:
                columns.append(column._replace(lines=lines))
        kept.append(columns)
    return kept


def _body_size(lines: list[TextLine]) -> float:
    """Returns the largest font size that a good part of the text has."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    minimum = min(_MIN_BODY_SIZE_SHARE * sizes.total(), max(sizes.values(), default=0))
    return max((size for size, count in sizes.items() if count >= minimum), default=0)


def _notes_under_rule(
    lines: list[TextLine], rules: tuple[Rule, ...], last_note: TextLine | None
) -> list[TextLine]:
    """Returns the lines under a column's only rule, if a note begins or continues there."""
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    flush = [
        rule
        for rule in rules
        if abs(rule.left - left) < _FOOTNOTE_ALIGNED_POINTS
        and not any(_underlines(rule, each) for each in lines)
    ]
    if len(flush) != 1:  # Several make a table.
        return []
    rule = flush[0]
    below = [line for line in lines if line.baseline < rule.height]
    if not below:
        return []
    if rule.height - max(line.baseline for line in below) > _MAX_RULE_DISTANCE * below[0].size:
        return []
    is_short = rule.right - left < _MAX_SEPARATOR_WIDTH * (right - left)
    opens = below[0].starts_with_note_mark()
    continues = last_note is not None and abs(below[0].size - last_note.size) < _SAME_POINTS
    if is_short:
        return below if opens or continues else []
    # Word draws a long rule above a continued note, but so do others under a running header.
    is_low = len(below) < len(lines) - len(below)
    has_mark = any(line.starts_with_note_mark() for line in below)
    return below if is_low and (opens or (continues and has_mark)) else []


def _underlines(rule: Rule, line: TextLine) -> bool:
    return 0 <= line.baseline - rule.height < _UNDERLINE * line.size


def _notes_without_rule(
    lines: list[TextLine], size: float, leading: float, lowest: float, may_continue: bool
) -> list[TextLine]:
    """Finds footnotes by size or mark. ``lowest`` is the page's last baseline of body text."""
    downwards = sorted(lines, key=lambda line: -line.baseline)
    start = len(downwards)
    while start and downwards[start - 1].size <= _FOOTNOTE_SIZE * size:
        start -= 1
    small_print = downwards[start:]
    if small_print and (start or small_print[0].baseline < lowest):
        step = min(leading, 1.2 * size)
        is_separated = not start or _is_gap(downwards[start - 1], small_print[0], step)
        if may_continue and is_separated:
            return small_print
        for at, line in enumerate(small_print):
            if line.starts_with_note_mark() or _OPENS_NOTE.match(line.text):
                return small_print[at:]
    # In the body's own size, a note is known by the gap above it and its raised mark.
    for at in range(max(len(downwards) // 2, 1), len(downwards)):
        above, line = downwards[at - 1], downwards[at]
        if line.starts_with_note_mark() and _is_gap(above, line, leading):
            is_only_mark = not any(line.starts_with_note_mark() for line in downwards[:at])
            return downwards[at:] if is_only_mark else []
    return []


def _is_gap(above: TextLine, below: TextLine, leading: float) -> bool:
    return above.baseline - below.baseline > _FOOTNOTE_GAP * leading


# --- Paragraphs and block quotations

_BULLET = re.compile("[•◦▪‣●■\uf0b7\uf0a7] *")
_NUMBERED = re.compile(r"\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-z]|[ivx]{1,4})[.)] ")
_ENDS_SENTENCE = re.compile(r"[.!?:;…。！？؟][\"'”’»«“)\]]*$")
_FIRST_WORD = re.compile(r"[^\s\u2e80-\u9fff]*.?")
_ABSTRACT = re.compile(r"abstract|summary|zusammenfassung|resum|résumé|samenvatting", re.I)

_MIN_LINES_FOR_OWN_MARGINS = 8
_MAX_QUOTATION_SHARE, _MAX_EPIGRAPH_SHARE = 0.5, 0.2
# As shares of the type's size.
_FLUSH = 0.5
_FIRST_LINE_INDENT = 0.7
_MIN_QUOTATION_INDENT = 1.5
_MAX_QUOTATION_INDENT = 12
_SAME_SIZE = 0.15
_SMALLER = 0.95
_USUAL_LEADING = 1.2
_RIGHT_INDENT = 0.8  # Of the indent on the left.
_PARAGRAPH_GAP = 1.2  # Times the distance between lines.
_WIDE_WORD = 1.3  # Times the width of a word of average letters.


class _PlacedLine(NamedTuple):
    line: TextLine
    column: int
    indent: float
    room: float
    """What is left between the line's end and the right edge of its column."""


_Block = list[_PlacedLine]


def paragraphs_of(pages: list[list[Column]], leading: float) -> list[Paragraph]:
    """Groups lines into paragraphs. ``leading`` is the usual line spacing within one."""
    blocks: list[_Block] = []
    for placed in _place_lines(pages):
        if blocks and _continues(blocks[-1][-1], placed, leading):
            blocks[-1].append(placed)
        else:
            blocks.append([placed])
    texts = join_lines([[placed.line.text for placed in block] for block in blocks])
    quoted = _quotation_indices(blocks, texts)
    return [
        Paragraph(text[bullet.end() :] if (bullet := _BULLET.match(text)) else text, at in quoted)
        for at, text in enumerate(texts)
    ]


def _place_lines(pages: list[list[Column]]) -> Iterator[_PlacedLine]:
    # Left and right pages may mirror each other's margins.
    sides = [
        _margins([line for page in pages[side::2] for line in _full_width(page)]) for side in (0, 1)
    ]
    columns = ((number, column) for number, page in enumerate(pages) for column in page)
    for index, (number, (lines, has_neighbour)) in enumerate(columns):
        left, right = sides[number % 2]
        is_moved = min(line.left for line in lines) > left + _ALIGNED_POINTS
        if has_neighbour or (is_moved and len(lines) >= _MIN_LINES_FOR_OWN_MARGINS):
            left, right = _margins(lines)
        for line in lines:
            yield _PlacedLine(line, index, line.left - left, right - line.right)


def _full_width(page: list[Column]) -> list[TextLine]:
    return [line for column in page if not column.has_neighbour for line in column.lines]


def _margins(lines: list[TextLine]) -> tuple[float, float]:
    """Returns the leftmost place where lines often start, and where nearly all have ended."""
    if not lines:
        return 0, 0
    starts = Counter(round(line.left) for line in lines)
    most = max(starts.values())
    left = min(start for start, count in starts.items() if count * 8 >= most)
    return left, sorted(line.right for line in lines)[len(lines) * 9 // 10]


def _continues(above: _PlacedLine, below: _PlacedLine, leading: float) -> bool:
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
    return _is_line_full(above, below)


def _is_line_full(above: _PlacedLine, below: _PlacedLine) -> bool:
    """Whether the next line's first word would not have fitted, allowing for indents."""
    word = _FIRST_WORD.findall(below.line.text)[0]
    needed = (len(word) + 1) * (below.line.right - below.line.left) / len(below.line.text)
    block_indent = max(0.0, min(above.indent, below.indent))
    return above.room - block_indent < _WIDE_WORD * needed + above.line.size


def _quotation_indices(blocks: list[_Block], texts: list[str]) -> set[int]:
    """Finds the blocks that are quotations. An indent is not enough, since a body may have one."""
    first_line_indents = {
        round(block[0].indent)
        for block in blocks
        if len(block) > 1 and block[1].indent < _FLUSH * block[1].line.size
    }
    size = dominant_size(placed.line for block in blocks for placed in block)
    characters = Counter[int]()
    for block, text in zip(blocks, texts, strict=True):
        characters[round(block[-1].indent)] += len(text)

    def block_indent(at: int) -> int | None:
        if _is_list_item(texts[at]) or not _is_indented_block(blocks[at], first_line_indents):
            return None
        return round(blocks[at][-1].indent)

    quoted: set[int] = set()
    for indent, group in groupby(range(len(blocks)), key=block_indent):
        run = list(group)
        if indent is None:
            continue
        share = sum(characters[indent + off] for off in (-1, 0, 1)) / characters.total()
        is_distinct = _is_distinct([blocks[at] for at in run], size)
        before = texts[run[0] - 1] if run[0] else ""
        if not is_prose(before):  # Under a heading stands the body, an abstract or an epigraph.
            is_epigraph = share < _MAX_EPIGRAPH_SHARE and not _ABSTRACT.match(before)
            is_quoted = is_distinct and is_epigraph
        elif _is_list_item(before) or abs(blocks[run[0] - 1][-1].indent - indent) < _ALIGNED_POINTS:
            is_quoted = is_distinct  # Else it goes on with an item or an indented paragraph.
        else:
            is_announced = before.endswith(":") and len(run) == 1
            is_quoted = is_distinct or is_announced or share < _MAX_QUOTATION_SHARE
        if is_quoted:
            quoted.update(run)
    return quoted


def _is_list_item(text: str) -> bool:
    return bool(_BULLET.match(text) or _NUMBERED.match(text))


def _is_indented_block(block: _Block, first_line_indents: set[int]) -> bool:
    indent, size = block[-1].indent, block[-1].line.size
    # A run of one-line paragraphs with indented first lines looks much the same.
    min_lines = 4 if round(indent) in first_line_indents else 2
    # The first line of a quoted paragraph may be indented further.
    aligned = block[1:] if len(block) > min_lines and block[0].indent > indent else block
    return (
        len(block) >= min_lines
        and _MIN_QUOTATION_INDENT * size < indent < _MAX_QUOTATION_INDENT * size
        and all(abs(placed.indent - indent) < _ALIGNED_POINTS for placed in aligned)
        and all(_is_line_full(*pair) for pair in pairwise(block))
    )


def _is_distinct(blocks: list[_Block], body_size: float) -> bool:
    """Whether the blocks are in smaller type than the body, or also indented on the right."""
    if blocks[0][0].line.size < _SMALLER * body_size:
        return True
    pairs = [pair for block in blocks for pair in pairwise(block)]
    has_room = all(above.room > _RIGHT_INDENT * below.indent for above, below in pairs)
    return has_room and any(not _is_line_full(a._replace(indent=0), b) for a, b in pairs)
