"""Removes hidden text, stamps, watermarks and printed review marks."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping

from samehand.formats.documents import extraction
from samehand.formats.documents.extraction import Cause
from samehand.formats.documents.formatting import TINY_POINTS
from samehand.formats.documents.pdf.glyphs import Page, Rule, TextRun
from samehand.formats.documents.pdf.lines import TextLine, dominant_size, on_same_line, text_of
from samehand.stylometry.core.omissions import Omissions

_ROTATED = Cause("stamps", "set at an angle to the text")
_BY_STATE = {
    "artifact": Cause("headers and footers", "tagged as no part of the text"),
    "invisible": extraction.HIDDEN,
    "white": extraction.SAME_COLOUR,
    "off the page": Cause("hidden text", "outside the page"),
}
_MIN_ROTATED_PAGE_CHARACTERS = 200
_MIN_PAGE_RUNS = 20  # With fewer, it may be blank but for its header.
_TINY_SHARE = 0.3


def has_ocr_layer(page: Page) -> bool:
    """Whether the page is an image with an invisible OCR layer."""
    return page.has_picture and _is_mostly(page.runs, "invisible")


def visible_runs(
    page: Page, usual_degrees: int, marked: Mapping[TextRun, Cause], omissions: Omissions
) -> list[TextRun]:
    """Keeps the runs in the page's main direction that are visible, or that OCR has recognised.

    Those in ``marked`` are left out too, each for its cause.
    """
    directions: Counter[int] = Counter()
    for run in page.runs:
        directions[run.degrees] += len(run.text)
    degrees, characters = max(directions.items(), key=lambda pair: pair[1], default=(0, 0))
    if characters < _MIN_ROTATED_PAGE_CHARACTERS:
        degrees = usual_degrees
    ignored_states = []
    # If most of the page is tagged as an artifact, the tag is wrong.
    if len(page.runs) >= _MIN_PAGE_RUNS and _is_mostly(page.runs, "artifact"):
        ignored_states.append("artifact")
    if has_ocr_layer(page):
        ignored_states.append("invisible")
    smallest = min(TINY_POINTS, _TINY_SHARE * dominant_size(page.runs))
    kept: list[TextRun] = []
    left_out: dict[Cause, list[TextRun]] = {}
    owes_space = False
    for run in page.runs:
        cause = None if run.state in ignored_states else _BY_STATE.get(run.state)
        if not cause and run.degrees != degrees:
            cause = _ROTATED
        if not cause and run.size <= smallest:
            cause = extraction.TINY
        if not cause and marked:
            cause = marked.get(run)
        if cause:
            left_out.setdefault(cause, []).append(run)
            owes_space = owes_space or run.is_spaced
        else:
            # Do not leave a space before punctuation, which would be counted as the author's style.
            if owes_space and kept and run.text[0] in ".,;:!?" and on_same_line(kept[-1], run):
                run, owes_space = run._replace(left=kept[-1].right, is_spaced=False), False
            kept.append(run._replace(is_spaced=True) if owes_space else run)
            owes_space = False
    for cause, runs in left_out.items():
        omissions.add(*cause, text_of(runs))
    return kept


def _is_mostly(runs: list[TextRun], state: str) -> bool:
    having = sum(len(run.text) for run in runs if run.state == state)
    return 2 * having > sum(len(run.text) for run in runs)


# --- Printed review marks: comment balloons, struck-out text and insertions

_STRUCK = Cause("deleted text", "struck through")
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
_MAX_RULES_PER_LINE = 200
# Heights above the baseline, as shares of the type's size.
_STRIKE, _UNDERLINE = (0.12, 0.55), (-0.3, 0.02)


def without_balloons(rows: list[list[TextRun]], omissions: Omissions) -> list[list[TextRun]]:
    """Removes comment balloons, which lie in a strip to the right of the text."""
    words = [word for row in rows for word in row]
    if not any(":" in word.text or "：" in word.text for word in words):
        return rows
    left, right = min(word.left for word in words), max(word.right for word in words)
    middle = left + _MIN_SHARE_BEFORE_BALLOONS * (right - left)
    labels = [label for row in rows for label in _balloon_labels(row) if label.left > middle]
    if not labels:
        return rows
    edge = min(label.left for label in labels) - labels[0].size / 2
    if sum(word.left < edge < word.right for word in words) > 1:  # A header may cross it.
        return rows
    omissions.add(*extraction.COMMENT, text_of(word for word in words if word.left > edge))
    return [kept for row in rows if (kept := [word for word in row if word.left <= edge])]


def _balloon_labels(row: list[TextRun]) -> Iterator[TextLine]:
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
    struck = _ruled_runs(page, _STRIKE)
    return not struck.isdisjoint(coloured) or any(map(_DELETION.search, labels))


def changed_runs(page: Page, *, is_revised: bool) -> dict[TextRun, Cause]:
    """The struck runs and, in a document that `shows_changes`, the inserted ones."""
    struck = _ruled_runs(page, _STRIKE)
    changed = dict.fromkeys(struck, _STRUCK)
    if is_revised:
        revisers = {run.colour for run in struck}
        for run in _ruled_runs(page, _UNDERLINE) - struck:
            is_link = run.colour in _LINK_COLOURS and run.colour not in revisers
            if _is_coloured(run.colour) and not is_link:
                changed[run] = INSERTED
    return changed


def _is_coloured(colour: int) -> bool:
    channels = colour.to_bytes(3)
    return max(channels) - min(channels) > 60


def _ruled_runs(page: Page, heights: tuple[float, float]) -> set[TextRun]:
    """Finds runs with a rule at these heights. Unlike ruled paper, it must end with the text."""
    rules = sorted(page.rules, key=lambda rule: rule.height)
    levels = [rule.height for rule in rules]
    along: dict[Rule, list[TextRun]] = {}
    for run in page.runs if rules else ():
        low, high = (run.baseline + height * run.size for height in heights)
        near = rules[bisect_left(levels, low) : bisect_right(levels, high)]
        for rule in near[:_MAX_RULES_PER_LINE]:
            if not run.degrees and rule.left < (run.left + run.right) / 2 < rule.right:
                along.setdefault(rule, []).append(run)
    return {
        run
        for rule, runs in along.items()
        if min(run.left for run in runs) - rule.left < runs[0].size
        and rule.right - max(run.right for run in runs) < runs[0].size
        for run in runs
    }
