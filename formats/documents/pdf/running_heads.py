"""Removes running headers, footers and page numbers."""

import re
from collections import Counter
from itertools import pairwise

from samehand.formats.documents import causes
from samehand.formats.documents.causes import Cause
from samehand.formats.documents.extraction import is_prose
from samehand.formats.documents.pdf.lines import TextLine, usual_size
from samehand.stylometry.core.omissions import Omissions

_RUNNING_HEAD = Cause("headers and footers", "set apart at the top or the foot of the pages")
_ROMAN = r"(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})"
_PAGE_NUMBER = re.compile(
    rf"[-–—\[( ]*+(?:(?:page|seite|página|pagina|σελίδα|p\.|s\.) ?)?(?:\d{{1,4}}|{_ROMAN})"
    r"(?: ?(?:of|von|de|van|από|/) ?\d{1,4})?[-–—\]) ]*+",
    re.IGNORECASE,
)
_OUTER_NUMBER = re.compile(r"^\d{1,4}(?= )|(?<= )\d{1,4}$")
_MAX_LINES_IN_A_HEAD = 3
_SHARE_OF_PAGES = 0.3  # A head on the left pages alone is on under half of them.
_WIDEST_LABEL = 0.7  # Of the page's longest line.
_DEFAULT_LEADING = 14
_GAP = 1.3  # Times the distance between lines.
# As shares of the type's size.
_MIN_STEP, _SMALLER, _LARGER = 0.8, 0.93, 1.05


def without_running_heads(
    pages: list[list[TextLine]], omissions: Omissions
) -> list[list[TextLine]]:
    """Removes headers and footers, detected by position, since their words vary by chapter and
    side.
    """
    leading, size = usual_leading(pages), usual_size(line for page in pages for line in page)
    outermost = Counter(key for page in pages for key in set(map(_key, _outermost(page))))
    # What stands on many pages is a head, however close it is set to the text.
    least = max(2, _SHARE_OF_PAGES * len(pages))
    edges = [
        {
            *_edge_lines(page, leading),
            *(each for each in _outermost(page) if outermost[_key(each)] >= least),
        }
        for page in pages
    ]
    rows = _rows_of_heads(pages, edges, size)
    kept = []
    for page, edge in zip(pages, edges, strict=True):
        found = {line: _why_removed(line, page, rows, size) for line in sorted(edge)}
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


def _rows_of_heads(
    pages: list[list[TextLine]], edges: list[set[TextLine]], size: float
) -> set[int]:
    """The heights at which most lines repeat, count the pages, or are labels and not prose."""
    keys = Counter(key for edge in edges for key in set(map(_key, edge)))
    offsets = Counter(
        offset for at, edge in enumerate(edges) for offset in {*_offsets_of(edge, at)}
    )
    heads, labels = Counter[int](), Counter[int]()
    for at, (page, edge) in enumerate(zip(pages, edges, strict=True)):
        outermost = set(map(_row, _outermost(page)))
        width = max((line.right - line.left for line in page), default=0)
        for line in edge:
            if keys[_key(line)] > 1 or any(offsets[each] > 1 for each in _offsets_of({line}, at)):
                heads[_row(line)] += 1
            elif _row(line) in outermost and _is_label(line, size, width):
                labels[_row(line)] += 1
    everywhere = Counter(_row(line) for page in pages for line in page)
    return {
        row
        for row, count in (heads + labels).items()
        if 2 * heads[row] >= everywhere[row] or count == everywhere[row] > 1
    }


def _offsets_of(lines: set[TextLine], page: int) -> list[tuple[int, int]]:
    """Returns each possible page number minus the page's index, which is constant for real ones."""
    return [
        (_row(line), int(number) - page)
        for line in lines
        if not is_prose(line.text)
        for number in _OUTER_NUMBER.findall(line.text)
    ]


def _is_label(line: TextLine, size: float, page_width: float) -> bool:
    """Whether a line is a short label, and not body text that continues over the page."""
    inked = sum(word.right - word.left for word in line.words)
    return (
        line.size < _LARGER * size
        and not is_prose(line.text)
        and inked < _WIDEST_LABEL * page_width
    )


def _why_removed(line: TextLine, page: list[TextLine], rows: set[int], size: float) -> Cause | None:
    foot, top = (_row(each) for each in _outermost(page))
    # At the top, a lone Roman capital is a chapter's number.
    is_placed = _row(line) == foot or (_row(line) == top and not line.text.isupper())
    if is_placed and _PAGE_NUMBER.fullmatch(line.text):
        return causes.PAGE_NUMBER
    is_small_label = line.size < _SMALLER * size and not is_prose(line.text)
    may_be_note = line.opens_with_mark() or line.text[0].isdigit()
    is_outer = _row(line) == top or (_row(line) == foot and not may_be_note)
    return _RUNNING_HEAD if _row(line) in rows or (is_outer and is_small_label) else None


def _outermost(page: list[TextLine]) -> list[TextLine]:
    return [min(page, key=_row), max(page, key=_row)] if page else []


def _edge_lines(page: list[TextLine], leading: float) -> list[TextLine]:
    """The few lines at the top and the foot that a gap sets off from the rest."""
    downwards = sorted(page, key=lambda line: -line.baseline)
    found = []
    for lines in (downwards, downwards[::-1]):
        gaps = [
            index
            for index, (outer, inner) in enumerate(pairwise(lines[: _MAX_LINES_IN_A_HEAD + 1]), 1)
            if abs(outer.baseline - inner.baseline) > _GAP * leading
        ]
        found += lines[: gaps[-1]] if gaps else []
    return found


def _row(line: TextLine) -> int:
    return round(line.baseline)


def _key(line: TextLine) -> tuple[int, str]:
    return _row(line), re.sub(r"[\d\s]+", "", line.text)
