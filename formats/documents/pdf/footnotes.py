"""Takes footnotes off printed pages, also where one runs on to the next page."""

import re
from collections import Counter

from samehand.formats.documents.causes import Cause
from samehand.formats.documents.pdf.columns import Column
from samehand.formats.documents.pdf.lines import Line
from samehand.stylometry.core.omissions import Omissions

_FOOTNOTE = Cause("notes", "at the foot of a page, under a note's mark")
_OPENS_NOTE = re.compile(r"\[?[\d*∗†‡⁰¹²³⁴-⁹]")
_LEAST_SHARE_OF_THE_BODY = 0.25  # In some fields the notes are longer than the text.
_SMALLER = 0.93
_GAP = 1.3  # Times the distance between lines.


def without_footnotes(
    pages: list[list[Column]], leading: float, omissions: Omissions
) -> list[list[Column]]:
    """Footnotes are the small print at the foot of a column, from a note's mark downwards."""
    size = _body_size([line for page in pages for column in page for line in column.lines])
    kept = []
    may_run_on = False
    for page in pages:
        body = [line for column in page for line in column.lines if line.size > _SMALLER * size]
        lowest = min((line.baseline for line in body), default=float("-inf"))
        columns, has_notes = [], False
        for column in page:
            notes = _notes(column.lines, size, leading, lowest, may_run_on or has_notes)
            omissions.add(*_FOOTNOTE, " ".join(line.text for line in notes))
            has_notes = has_notes or bool(notes)
            gone = set(map(id, notes))
            if lines := [line for line in column.lines if id(line) not in gone]:
                columns.append(column._replace(lines=lines))
        kept.append(columns)
        may_run_on = has_notes
    return kept


def _body_size(lines: list[Line]) -> float:
    """The largest size in which a good part of the text is set."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    least = min(_LEAST_SHARE_OF_THE_BODY * sizes.total(), max(sizes.values(), default=0))
    return max((size for size, count in sizes.items() if count >= least), default=0)


def _notes(
    lines: list[Line], size: float, leading: float, lowest: float, may_run_on: bool
) -> list[Line]:
    """``lowest`` is the baseline of the last line in the body's size on the whole page."""
    downwards = sorted(lines, key=lambda line: -line.baseline)
    start = len(downwards)
    while start and downwards[start - 1].size <= _SMALLER * size:
        start -= 1
    foot = downwards[start:]
    if foot and (start or foot[0].baseline < lowest):
        is_set_off = not start or _is_gap(downwards[start - 1], foot[0], min(leading, 1.2 * size))
        if may_run_on and is_set_off:
            return foot
        for at, line in enumerate(foot):
            if line.opens_with_mark() or _OPENS_NOTE.match(line.text):
                return foot[at:]
    # In the body's own size, a note is known by the gap above it and its raised mark.
    for at in range(max(len(downwards) // 2, 1), len(downwards)):
        if downwards[at].opens_with_mark() and _is_gap(downwards[at - 1], downwards[at], leading):
            is_only_mark = not any(line.opens_with_mark() for line in downwards[:at])
            return downwards[at:] if is_only_mark else []
    return []


def _is_gap(above: Line, below: Line, leading: float) -> bool:
    return above.baseline - below.baseline > _GAP * leading
