"""Removes what stands in the margins: line numbers, notes, headers, footers and page numbers."""

import re
from collections import Counter
from itertools import pairwise

from samehand.formats.documents import extraction
from samehand.formats.documents.extraction import Cause, is_prose
from samehand.formats.documents.pdf.glyphs import TextRun
from samehand.formats.documents.pdf.lines import TextLine, dominant_size, gap_between, on_same_line
from samehand.stylometry.core.omissions import Omissions

# --- Line numbers and marginal notes

_LINE_NUMBER = Cause("line numbers", "a column of numbers beside the text")
_MARGINAL = Cause("marginal notes", "beside the block of text")

_MAX_DIGITS = 5
_MAX_STRIPS = 12
_MAX_PIECES = 1_000  # A page with more is a table or a map.
_USUAL_STEP = 5
_MIN_NUMBERS = 3
_MIN_BLOCK_LINES = 3
_LONG_LINE_WORDS = 6
_CROSSING_SHARE = 0.15  # A title or a running header may reach over the numbers.
_NARROW = 0.6  # Of the longest line.
# As shares of the type's size.
_CLEARANCE = 0.25
_WIDE_GAP = 0.75
_DETACHED = 2.0
_NOTE_SIZE = 0.92


def without_line_numbers(rows: list[list[TextRun]], omissions: Omissions) -> list[list[TextRun]]:
    """Removes evenly increasing numbers in a vertical strip that the text does not cross."""
    numbers = [word for row in rows for word in row if _is_number(word) and _is_outer(word, row)]
    found: set[TextRun] = set()
    for strip in sorted(_strips(numbers), key=len, reverse=True)[:_MAX_STRIPS]:
        if _is_uncrossed(strip, rows) and _counts_up(strip, rows):
            found.update(strip)
            omissions.add(*_LINE_NUMBER, " ".join(word.text for word in strip))
    if not found:
        return rows
    return [kept for row in rows if (kept := [word for word in row if word not in found])]


def split_at_gaps(line: TextLine) -> list[TextLine]:
    """Splits a line at each gap that is wider than a space."""
    pieces = [[line.words[0]]]
    for before, word in pairwise(line.words):
        if gap_between(word, before) > _WIDE_GAP * line.size:
            pieces.append([])
        pieces[-1].append(word)
    return [line] if len(pieces) == 1 else list(map(TextLine.of, pieces))


def without_marginal_notes(page: list[TextLine], omissions: Omissions) -> list[TextLine]:
    """Removes short text that lies wholly to the left or right of the body's long lines."""
    split_lines = [split_at_gaps(line) for line in page]
    pieces = [piece for line in split_lines for piece in line]
    widths = sorted(each.right - each.left for each in pieces if _is_long(each))
    if len(widths) < _MIN_BLOCK_LINES or len(pieces) > _MAX_PIECES:
        return page
    block = [each for each in pieces if each.right - each.left > widths[len(widths) // 2] / 2]
    # Comments in the margin may have long lines too, but in small type and a narrow column.
    wide = [each for each in block if each.right - each.left > _NARROW * widths[-1]]
    if len(wide) >= _MIN_BLOCK_LINES:
        min_size = _NOTE_SIZE * dominant_size(wide)
        block = wide + [each for each in block if each.size >= min_size]
    left, right = min(each.left for each in block), max(each.right for each in block)
    top, bottom = max(each.baseline for each in block), min(each.baseline for each in block)
    size = dominant_size(block)

    def is_marginal(piece: TextLine, line: TextLine) -> bool:
        distance = max(left - piece.right, piece.left - right) / size
        if distance < _CLEARANCE or not bottom - size < piece.baseline < top + size:
            return False
        if piece.size < _NOTE_SIZE * size:
            return True
        # Neither the last word of a ragged line, nor a heading that hangs out to the left.
        is_detached = piece is line or distance > _DETACHED
        is_between_lines = any(abs(piece.baseline - each.baseline) < size for each in block)
        return is_detached and (piece.left > right or is_between_lines)

    starts = {
        round(part.left)
        for line, parts in zip(page, split_lines, strict=True)
        for part in parts
        if is_marginal(part, line)
    }
    kept, notes = [], []
    for line, parts in zip(page, split_lines, strict=True):
        outside = [
            part
            for part in parts
            if is_marginal(part, line) or (part.left > right and round(part.left) in starts)
        ]
        notes += outside
        if not outside:
            kept.append(line)
        elif words := [word for part in parts if part not in outside for word in part.words]:
            kept.append(TextLine.of(words))
    omissions.add(*_MARGINAL, " ".join(note.text for note in notes))
    return kept


def _is_long(piece: TextLine) -> bool:
    return len(piece.words) >= _LONG_LINE_WORDS


def _is_number(word: TextRun) -> bool:
    return word.text.isdecimal() and len(word.text) <= _MAX_DIGITS


def _is_outer(number: TextRun, row: list[TextRun]) -> bool:
    """Whether a number is at one end of its row, or in a gap between two columns."""
    if number is row[0] or number is row[-1]:
        return True
    at = row.index(number)
    return max(number.left - row[at - 1].right, row[at + 1].left - number.right) > number.size


def _strips(numbers: list[TextRun]) -> list[list[TextRun]]:
    """Groups of numbers that stand above one another, each from the top down."""
    strips: list[list[TextRun]] = []
    right = float("-inf")
    for number in sorted(numbers, key=lambda word: word.left):
        if number.left > right:
            strips.append([])
        strips[-1].append(number)
        right = max(right, number.right)
    # A note's mark at the end of a long line may stray among them.
    sizes = [dominant_size(strip) for strip in strips]
    return [
        sorted((word for word in strip if word.size == size), key=lambda word: -word.baseline)
        for strip, size in zip(strips, sizes, strict=True)
    ]


def _is_uncrossed(strip: list[TextRun], rows: list[list[TextRun]]) -> bool:
    members, margin = set(strip), _CLEARANCE * strip[0].size
    left = min(word.left for word in strip) - margin
    right = max(word.right for word in strip) + margin
    crossing = [
        row
        for row in rows
        if any(word.left < right and left < word.right and word not in members for word in row)
    ]
    return len(crossing) <= _CROSSING_SHARE * (len(rows) - len(strip) / 2)


def _counts_up(strip: list[TextRun], rows: list[list[TextRun]]) -> bool:
    values = [int(word.text) for word in strip]
    steps = [after - before for before, after in pairwise(values)]
    if len(values) < _MIN_NUMBERS:  # As on a last page, or where every fifth line has one.
        is_beside_text = all(_stands_beside_text(number, rows) for number in strip)
        are_fifths = all(value % _USUAL_STEP == 0 for value in values)
        return is_beside_text and (are_fifths or steps == [1])
    usual = sorted(steps)[len(steps) // 2]
    return usual > 0 and 2 * steps.count(usual) > len(steps)


def _stands_beside_text(number: TextRun, rows: list[list[TextRun]]) -> bool:
    """Whether a number is more than a word space from its line, unlike a year in the text."""
    beside = [word for row in rows for word in row if word != number and on_same_line(number, word)]
    gaps = [gap_between(word, number) for word in beside]
    return not all(map(_is_number, beside)) and min(gaps) > _WIDE_GAP * number.size


# --- Running headers, footers and page numbers

_RUNNING_HEADER = Cause("headers and footers", "set apart at the top or the foot of the pages")
_ROMAN = r"(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})"
_PAGE_NUMBER = re.compile(
    rf"[-–—\[( ]*+(?:(?:page|seite|página|pagina|σελίδα|p\.|s\.) ?)?(?:\d{{1,4}}|{_ROMAN})"
    r"(?: ?(?:of|von|de|van|από|/) ?\d{1,4})?[-–—\]) ]*+",
    re.IGNORECASE,
)
_OUTER_NUMBER = re.compile(r"^\d{1,4}(?= )|(?<= )\d{1,4}$")
_MAX_HEADER_LINES = 3
_MIN_PAGE_SHARE = 0.3  # A header on the left pages alone is on under half of them.
_MAX_LABEL_WIDTH = 0.7  # Of the page's longest line.
_DEFAULT_LEADING = 14
_GAP = 1.3  # Times the distance between lines.
# As shares of the type's size.
_MIN_STEP = 0.8
_SMALLER = 0.93
_LARGER = 1.05


def without_headers_and_footers(
    pages: list[list[TextLine]], omissions: Omissions
) -> list[list[TextLine]]:
    """Removes headers and footers by their position, since their words vary by chapter and side."""
    leading, size = usual_leading(pages), dominant_size(line for page in pages for line in page)
    outermost = Counter(key for page in pages for key in set(map(_repeat_key, _outermost(page))))
    # A line that repeats on many pages is a header, however close it is to the text.
    min_pages = max(2, _MIN_PAGE_SHARE * len(pages))
    edges = []
    for page in pages:
        repeated = (line for line in _outermost(page) if outermost[_repeat_key(line)] >= min_pages)
        edges.append({*_edge_lines(page, leading), *repeated})
    heights = _header_heights(pages, edges, size)
    kept = []
    for page, edge in zip(pages, edges, strict=True):
        found = {line: _why_removed(line, page, heights, size) for line in sorted(edge)}
        for line, cause in found.items():
            if cause:
                omissions.add(*cause, line.text)
        kept.append([line for line in page if not found.get(line)])
    return kept


def usual_leading(pages: list[list[TextLine]]) -> float:
    """Returns the line spacing within paragraphs: the smallest of the common spacings."""
    steps = Counter(
        round(above.baseline - below.baseline)
        for page in pages
        for above, below in pairwise(page)
        if above.baseline - below.baseline > _MIN_STEP * above.size
    )
    most = max(steps.values(), default=0)
    common = (step for step, count in steps.items() if count * 4 >= most)
    return min(common, default=_DEFAULT_LEADING)


def _header_heights(
    pages: list[list[TextLine]], edges: list[set[TextLine]], size: float
) -> set[int]:
    """Returns the heights at which most lines repeat, count the pages, or are short labels."""
    keys = Counter(key for edge in edges for key in set(map(_repeat_key, edge)))
    offsets = Counter(
        offset for at, edge in enumerate(edges) for offset in {*_page_number_offsets(edge, at)}
    )
    headers, labels = Counter[int](), Counter[int]()
    for at, (page, edge) in enumerate(zip(pages, edges, strict=True)):
        outermost = set(map(_height, _outermost(page)))
        width = max((line.right - line.left for line in page), default=0)
        for line in edge:
            is_page_number = any(offsets[each] > 1 for each in _page_number_offsets({line}, at))
            if keys[_repeat_key(line)] > 1 or is_page_number:
                headers[_height(line)] += 1
            elif _height(line) in outermost and _is_label(line, size, width):
                labels[_height(line)] += 1
    everywhere = Counter(_height(line) for page in pages for line in page)
    return {
        height
        for height, count in (headers + labels).items()
        if 2 * headers[height] >= everywhere[height] or count == everywhere[height] > 1
    }


def _page_number_offsets(lines: set[TextLine], page: int) -> list[tuple[int, int]]:
    """Returns each possible page number minus the page's index, which is constant for real ones."""
    return [
        (_height(line), int(number) - page)
        for line in lines
        if not is_prose(line.text)
        for number in _OUTER_NUMBER.findall(line.text)
    ]


def _is_label(line: TextLine, size: float, page_width: float) -> bool:
    """Whether a line is a short label, and not body text that continues over the page."""
    text_width = sum(word.right - word.left for word in line.words)
    return (
        line.size < _LARGER * size
        and not is_prose(line.text)
        and text_width < _MAX_LABEL_WIDTH * page_width
    )


def _why_removed(
    line: TextLine, page: list[TextLine], heights: set[int], size: float
) -> Cause | None:
    bottom, top = (_height(each) for each in _outermost(page))
    # At the top, a lone Roman capital is a chapter's number.
    is_placed = _height(line) == bottom or (_height(line) == top and not line.text.isupper())
    if is_placed and _PAGE_NUMBER.fullmatch(line.text):
        return extraction.PAGE_NUMBER
    is_small_label = line.size < _SMALLER * size and not is_prose(line.text)
    may_be_note = line.starts_with_note_mark() or line.text[0].isdigit()
    is_outer = _height(line) == top or (_height(line) == bottom and not may_be_note)
    return _RUNNING_HEADER if _height(line) in heights or (is_outer and is_small_label) else None


def _outermost(page: list[TextLine]) -> list[TextLine]:
    return [min(page, key=_height), max(page, key=_height)] if page else []


def _edge_lines(page: list[TextLine], leading: float) -> list[TextLine]:
    """Returns the few lines at the top and the bottom that a gap separates from the rest."""
    downwards = sorted(page, key=lambda line: -line.baseline)
    found = []
    for lines in (downwards, downwards[::-1]):
        gaps = [
            index
            for index, (outer, inner) in enumerate(pairwise(lines[: _MAX_HEADER_LINES + 1]), 1)
            if abs(outer.baseline - inner.baseline) > _GAP * leading
        ]
        found += lines[: gaps[-1]] if gaps else []
    return found


def _height(line: TextLine) -> int:
    return round(line.baseline)


def _repeat_key(line: TextLine) -> tuple[int, str]:
    return _height(line), re.sub(r"[\d\s]+", "", line.text)
