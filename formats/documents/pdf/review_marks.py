"""Detects printed review marks: comment balloons, struck-out text and insertions."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from samehand.formats.documents import causes
from samehand.formats.documents.causes import Cause
from samehand.formats.documents.pdf.lines import TextLine, text_of
from samehand.formats.documents.pdf.text_layer import Page, Rule, TextRun
from samehand.stylometry.core.omissions import Omissions

STRUCK = Cause("deleted text", "struck through")
INSERTED = Cause("other people's changes", "coloured and underlined, as a tracked insertion is")

# As Word labels them: "Commented [AB1]:" in any language, and "Deleted:" in the commonest.
_BALLOON = re.compile(
    r"(?:[^\W\d][\w ]{1,25} ?\[[^\]]{0,20}\d\]|Deleted|Formatted|Inserted|Moved \w+ \[\d+\]"
    r"|Gelöscht|hat gelöscht|hat formatiert|Formatiert|Supprimé|a supprimé|Mis en forme"
    r"|Eliminado|Con formato|Verwijderd) ?[:：]"
)
_DELETION = re.compile("(?i)deleted|gelöscht|supprimé|eliminado|verwijderd")
_LINK_COLOURS = (0x0000FF, 0x0000EE, 0x000080, 0x0563C1, 0x1155CC, 0x467886)
_MIN_SHARE_BEFORE_BALLOONS = 0.5
_MAX_STROKES_PER_LINE = 200
# Heights above the baseline, as shares of the type's size.
_STRIKE, _UNDERLINE = (0.12, 0.55), (-0.3, 0.02)


def without_balloons(rows: list[list[TextRun]], omissions: Omissions) -> list[list[TextRun]]:
    """Removes comment balloons, which lie in a strip to the right of the text."""
    words = [word for row in rows for word in row]
    if not any(":" in word.text or "：" in word.text for word in words):
        return rows
    left, right = min(word.left for word in words), max(word.right for word in words)
    middle = left + _MIN_SHARE_BEFORE_BALLOONS * (right - left)
    labels = [label for row in rows for label in _labels(row) if label.left > middle]
    if not labels:
        return rows
    edge = min(label.left for label in labels) - labels[0].size / 2
    if sum(word.left < edge < word.right for word in words) > 1:  # A page's head may cross it.
        return rows
    omissions.add(*causes.COMMENT, text_of(word for word in words if word.left > edge))
    return [kept for row in rows if (kept := [word for word in row if word.left <= edge])]


def _labels(row: list[TextRun]) -> Iterator[TextLine]:
    for at, word in enumerate(row):
        is_apart = not at or word.left - row[at - 1].right > word.size
        if is_apart and _BALLOON.match(text_of(row[at : at + 6])):
            yield TextLine.of([word])


def shows_changes(page: Page) -> bool:
    """Whether the page has coloured text that is struck through, or a balloon of deleted text."""
    coloured = [run for run in page.runs if _is_coloured(run.colour)]
    if not coloured:
        return False
    labels = (found[0] for found in _BALLOON.finditer(text_of(page.runs)))
    struck = _stroked(page, _STRIKE)
    return not struck.isdisjoint(coloured) or any(map(_DELETION.search, labels))


def changed_runs(page: Page, *, is_revised: bool) -> dict[TextRun, Cause]:
    """The struck runs and, in a document that `shows_changes`, the inserted ones."""
    struck = _stroked(page, _STRIKE)
    changed = dict.fromkeys(struck, STRUCK)
    if is_revised:
        revisers = {run.colour for run in struck}
        for run in _stroked(page, _UNDERLINE) - struck:
            is_link = run.colour in _LINK_COLOURS and run.colour not in revisers
            if _is_coloured(run.colour) and not is_link:
                changed[run] = INSERTED
    return changed


def _is_coloured(colour: int) -> bool:
    channels = colour.to_bytes(3)
    return max(channels) - min(channels) > 60


def _stroked(page: Page, heights: tuple[float, float]) -> set[TextRun]:
    """Finds struck or underlined runs.

    The line must start and end with text, unlike ruled paper.
    """
    rules = sorted(page.rules, key=lambda rule: rule.height)
    levels = [rule.height for rule in rules]
    along: dict[Rule, list[TextRun]] = {}
    for run in page.runs if rules else ():
        low, high = (run.baseline + height * run.size for height in heights)
        near = rules[bisect_left(levels, low) : bisect_right(levels, high)]
        for rule in near[:_MAX_STROKES_PER_LINE]:
            if not run.degrees and rule.left < (run.left + run.right) / 2 < rule.right:
                along.setdefault(rule, []).append(run)
    return {
        run
        for rule, runs in along.items()
        if min(run.left for run in runs) - rule.left < runs[0].size
        and rule.right - max(run.right for run in runs) < runs[0].size
        for run in runs
    }
