"""Puts the lines of a multi-column page in reading order."""

from collections import Counter
from itertools import groupby
from typing import NamedTuple

from samehand.formats.documents.pdf.lines import TextLine, is_level
from samehand.formats.documents.pdf.margins import pieces_of
from samehand.formats.documents.pdf.text_layer import TextRun

_MIN_LINES, _MIN_WORDS_PER_LINE, _MIN_CHARACTERS_PER_LINE = 2, 3, 14
_MIN_LINES_OF_THE_FIRST = 3
_MAX_EDGES_TRIED, _MAX_COLUMNS = 8, 6
# As shares of the type's size. TeX lets a line that it cannot break hang into the gutter.
_NARROWEST_GUTTER, _OVERHANG = 0.6, 3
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
    pieces = [piece for line in page for piece in pieces_of(line)]
    found = _split(pieces, has_neighbour=False, depth=1)
    if len(found) == 1:
        return [Column(page)]
    return [column._replace(lines=_rejoined(column.lines)) for column in found]


def _split(pieces: list[TextLine], *, has_neighbour: bool, depth: int) -> list[Column]:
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
                columns += _split(right, has_neighbour=True, depth=depth + 1)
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
        if not rows or not is_level(rows[-1][0], piece):
            rows.append([])
        rows[-1].append(piece)
    return rows


def _sides(band: list[TextLine], edge: float) -> tuple[list[TextLine], list[TextLine]]:
    left = [piece for piece in band if piece.left < edge - _ALIGNED_POINTS]
    return left, [piece for piece in band if piece.left >= edge - _ALIGNED_POINTS]


def _has_two_columns(band: list[TextLine], edge: float) -> bool:
    """Whether prose stands on both sides, and not a table's figures or a list's labels."""
    left, right = _sides(band, edge)
    in_gutter = [each for each in left if each.right > edge - _NARROWEST_GUTTER * each.size]
    if 4 * len(in_gutter) > len(left) or any(_crosses(each, edge) for each in in_gutter):
        return False
    aligned = [piece for piece in right if piece.left < edge + _ALIGNED_POINTS]
    return (
        len(aligned) >= _MIN_LINES
        and _prose_lines(left) >= _MIN_LINES_OF_THE_FIRST
        and _prose_lines(right) >= _MIN_LINES
        and right[0].baseline > left[-1].baseline
        and left[0].baseline > right[-1].baseline
    )


def _prose_lines(pieces: list[TextLine]) -> int:
    return sum(
        1
        for line in _rejoined(pieces)
        if len(line.text) >= _MIN_CHARACTERS_PER_LINE
        and (len(line.words) >= _MIN_WORDS_PER_LINE or not line.text.isascii())
    )


def _rejoined(downwards: list[TextLine]) -> list[TextLine]:
    lines = []
    for row in _rows(downwards):
        across = sorted(row, key=lambda piece: piece.left)
        words = [word for piece in across for word in _spaced(piece)]
        lines.append(row[0] if len(row) == 1 else TextLine.of(words))
    return lines


def _spaced(piece: TextLine) -> list[TextRun]:
    return [piece.words[0]._replace(is_spaced=True), *piece.words[1:]]
