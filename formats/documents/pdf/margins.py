"""Removes line numbers and marginal notes."""

from itertools import pairwise

from samehand.formats.documents.causes import Cause
from samehand.formats.documents.pdf.lines import TextLine, is_level, usual_size
from samehand.formats.documents.pdf.text_layer import TextRun
from samehand.stylometry.core.omissions import Omissions

_LINE_NUMBER = Cause("line numbers", "a column of numbers beside the text")
_MARGINAL = Cause("marginal notes", "beside the block of text")

_LONGEST_NUMBER = 5
_MAX_STRIPS = 12
_MAX_PIECES = 1_000  # A page with more is a table or a map.
_USUAL_STEP = 5
_MIN_NUMBERS, _MIN_LINES_OF_A_BLOCK, _WORDS_OF_A_LONG_LINE = 3, 3, 6
_CROSSING_SHARE = 0.15  # A title or a running head may reach over the numbers.
_NARROW = 0.6  # Of the longest line.
# As shares of the type's size.
_CLEARANCE, _WIDE_GAP, _DETACHED, _SMALLER = 0.25, 0.75, 2.0, 0.92


def without_line_numbers(rows: list[list[TextRun]], omissions: Omissions) -> list[list[TextRun]]:
    """Removes evenly increasing numbers in a vertical strip that the text does not cross."""
    numbers = [word for row in rows for word in row if _is_number(word) and _is_outer(word, row)]
    found: set[TextRun] = set()
    for strip in sorted(_strips(numbers), key=len, reverse=True)[:_MAX_STRIPS]:
        if _is_clear(strip, rows) and _counts_up(strip, rows):
            found.update(strip)
            omissions.add(*_LINE_NUMBER, " ".join(word.text for word in strip))
    if not found:
        return rows
    return [kept for row in rows if (kept := [word for word in row if word not in found])]


def pieces_of(line: TextLine) -> list[TextLine]:
    """The line, cut at each gap that is wider than a space."""
    pieces = [[line.words[0]]]
    for before, word in pairwise(line.words):
        if max(word.left - before.right, before.left - word.right) > _WIDE_GAP * line.size:
            pieces.append([])
        pieces[-1].append(word)
    return [line] if len(pieces) == 1 else list(map(TextLine.of, pieces))


def without_marginal_notes(page: list[TextLine], omissions: Omissions) -> list[TextLine]:
    """Removes short text that lies wholly to the left or right of the body's long lines."""
    cut = [pieces_of(line) for line in page]
    pieces = [piece for line in cut for piece in line]
    widths = sorted(each.right - each.left for each in pieces if _is_long(each))
    if len(widths) < _MIN_LINES_OF_A_BLOCK:
        return page
    block = [each for each in pieces if each.right - each.left > widths[len(widths) // 2] / 2]
    # Comments in the margin may have long lines too, but in small type and a narrow measure.
    wide = [each for each in block if each.right - each.left > _NARROW * widths[-1]]
    if len(wide) >= _MIN_LINES_OF_A_BLOCK:
        least_size = _SMALLER * usual_size(wide)
        block = wide + [each for each in block if each.size >= least_size]
    left, right = min(each.left for each in block), max(each.right for each in block)
    top, foot = max(each.baseline for each in block), min(each.baseline for each in block)
    size = usual_size(block)

    if len(pieces) > _MAX_PIECES:
        return page

    def is_marginal(piece: TextLine, line: TextLine) -> bool:
        distance = max(left - piece.right, piece.left - right) / size
        if distance < _CLEARANCE or not foot - size < piece.baseline < top + size:
            return False
        if piece.size < _SMALLER * size:
            return True
        # Neither the last word of a ragged line, nor a heading that hangs out to the left.
        is_detached = piece is line or distance > _DETACHED
        is_between_lines = any(abs(piece.baseline - each.baseline) < size for each in block)
        return is_detached and (piece.left > right or is_between_lines)

    starts = {
        round(part.left)
        for line, parts in zip(page, cut, strict=True)
        for part in parts
        if is_marginal(part, line)
    }
    kept, notes = [], []
    for line, parts in zip(page, cut, strict=True):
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
    return len(piece.words) >= _WORDS_OF_A_LONG_LINE


def _is_number(word: TextRun) -> bool:
    return word.text.isdecimal() and len(word.text) <= _LONGEST_NUMBER


def _is_outer(number: TextRun, row: list[TextRun]) -> bool:
    """At one end of its row, or in a gap between two columns."""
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
    sizes = [usual_size(strip) for strip in strips]
    return [
        sorted((word for word in strip if word.size == size), key=lambda word: -word.baseline)
        for strip, size in zip(strips, sizes, strict=True)
    ]


def _is_clear(strip: list[TextRun], rows: list[list[TextRun]]) -> bool:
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
    beside = [word for row in rows for word in row if word != number and is_level(number, word)]
    gaps = [max(word.left - number.right, number.left - word.right) for word in beside]
    return not all(map(_is_number, beside)) and min(gaps) > _WIDE_GAP * number.size
