"""Removes footnotes, including those that continue on the next page."""

import re
from collections import Counter

from samehand.formats.documents.causes import Cause
from samehand.formats.documents.pdf.columns import Column
from samehand.formats.documents.pdf.lines import TextLine
from samehand.formats.documents.pdf.text_layer import Rule
from samehand.stylometry.core.omissions import Omissions

_FOOTNOTE = Cause("notes", "at the foot of a page, under a note's mark")
_OPENS_NOTE = re.compile(r"\[?[\d*∗†‡⁰¹²³⁴-⁹]")
_MIN_SHARE_OF_THE_BODY = 0.25  # In some fields the notes are longer than the text.
_ALIGNED_POINTS, _SAME_POINTS = 3, 0.2
_LONGEST_SEPARATOR = 0.7  # Of the column's width.
# As shares of the type's size.
_SMALLER, _UNDERLINE, _REACH = 0.93, 0.25, 3
_GAP = 1.3  # Times the distance between lines.


def without_footnotes(
    pages: list[list[Column]], rules: list[tuple[Rule, ...]], leading: float, omissions: Omissions
) -> list[list[Column]]:
    """Removes the text at the foot of each column that is under a short rule or in small print."""
    size = _body_size([line for page in pages for column in page for line in column.lines])
    kept = []
    last_note: TextLine | None = None
    for page, its_rules in zip(pages, rules, strict=True):
        body = [line for column in page for line in column.lines if line.size > _SMALLER * size]
        lowest = min((line.baseline for line in body), default=float("-inf"))
        columns, earlier, last_note = [], last_note, None
        for column in page:
            before = last_note or earlier
            notes = _under_rule(column.lines, its_rules, before)
            notes = notes or _notes(column.lines, size, leading, lowest, before is not None)
            omissions.add(*_FOOTNOTE, " ".join(line.text for line in notes))
            last_note = notes[-1] if notes else last_note
            gone = set(map(id, notes))
            if lines := [line for line in column.lines if id(line) not in gone]:
                columns.append(column._replace(lines=lines))
        kept.append(columns)
    return kept


def _body_size(lines: list[TextLine]) -> float:
    """The largest size in which a good part of the text is set."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    least = min(_MIN_SHARE_OF_THE_BODY * sizes.total(), max(sizes.values(), default=0))
    return max((size for size, count in sizes.items() if count >= least), default=0)


def _under_rule(
    lines: list[TextLine], rules: tuple[Rule, ...], last_note: TextLine | None
) -> list[TextLine]:
    """The lines under a column's only rule, if a note opens there or runs on from before."""
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    flush = [
        rule
        for rule in rules
        if abs(rule.left - left) < _ALIGNED_POINTS
        and not any(_underlines(rule, each) for each in lines)
    ]
    if len(flush) != 1:  # Several make a table.
        return []
    below = [line for line in lines if line.baseline < flush[0].height]
    if not below or flush[0].height - max(line.baseline for line in below) > _REACH * below[0].size:
        return []
    is_short = flush[0].right - left < _LONGEST_SEPARATOR * (right - left)
    opens = below[0].opens_with_mark()
    runs_on = last_note is not None and abs(below[0].size - last_note.size) < _SAME_POINTS
    if is_short:
        return below if opens or runs_on else []
    # Word draws a long rule above a note that runs on; but so do others under a running head.
    is_low = len(below) < len(lines) - len(below)
    has_mark = any(line.opens_with_mark() for line in below)
    return below if is_low and (opens or (runs_on and has_mark)) else []


def _underlines(rule: Rule, line: TextLine) -> bool:
    return 0 <= line.baseline - rule.height < _UNDERLINE * line.size


def _notes(
    lines: list[TextLine], size: float, leading: float, lowest: float, may_run_on: bool
) -> list[TextLine]:
    """Finds a column's footnotes without a rule.

    ``lowest`` is the page's last baseline of body text.
    """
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


def _is_gap(above: TextLine, below: TextLine, leading: float) -> bool:
    return above.baseline - below.baseline > _GAP * leading
