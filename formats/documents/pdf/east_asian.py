"""Vertical writing, and the readings (ruby, furigana) that stand beside characters."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from itertools import pairwise

from samehand.formats.documents import causes
from samehand.formats.documents.pdf.lines import text_of, usual_size
from samehand.formats.documents.pdf.text_layer import Page, TextRun
from samehand.stylometry.core.omissions import Omissions

_CHARACTER = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\ufe10-\ufe4f\uff00-\uffef]")
_HAN = re.compile("[々\u3400-\u9fff\uf900-\ufaff]")
_VERTICAL_FORM = re.compile("[\ufe10-\ufe19\ufe30-\ufe48]")
_ACROSS = causes.Cause("headers and footers", "set across a page of vertical text")
_LONGEST_UPRIGHT_WORD = 3  # Digits that are set side by side in a column.
# As shares of the type's size.
_LARGEST_RUBY, _RUBY_HEIGHTS, _SAME_COLUMN, _ASCENT = 0.7, (0.4, 1.6), 0.7, 0.88


def turned_if_vertical(page: Page, omissions: Omissions) -> Page:
    """Rotates a page of vertical text, so that its columns can be processed as lines."""
    upright = [run for run in page.runs if not run.degrees and _CHARACTER.search(run.text)]
    stacked = [run for pair in pairwise(upright) if _is_below(*pair) for run in pair]
    if len(stacked) <= sum(len(run.text) for run in upright):  # Each glyph is in two pairs.
        return page
    size = usual_size(stacked)
    top = max(run.baseline for run in stacked) + 1.5 * size
    foot = min(run.baseline for run in stacked) - 1.5 * size
    columns = _columns([run for run in stacked if run.size > _LARGEST_RUBY * size], size)
    turned, across = [], []
    for run in page.runs:
        if run.degrees == 270:  # Latin words lie on their side, and are measured along it.
            turned.append(run._replace(degrees=0))
        elif run.degrees:
            turned.append(run)
        elif foot < run.baseline < top and len(run.text) <= _LONGEST_UPRIGHT_WORD:
            start = -run.baseline - _ASCENT * run.size
            text = _VERTICAL_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), run.text)
            place = {"left": start, "right": start + run.size, "baseline": run.left}
            turned.append(run._replace(text=text, is_spaced=False, **place))  # type: ignore[arg-type]
        else:
            across.append(run)
    omissions.add(*_ACROSS, text_of(across))
    turned = [_in_column(run, columns, size) for run in turned]
    turned.sort(key=lambda run: (-run.baseline, run.left))
    return page._replace(runs=turned, rules=())


def without_ruby(runs: list[TextRun], omissions: Omissions) -> list[TextRun]:
    """Removes ruby: small text without Chinese characters, directly above such characters."""
    bases = [run for run in runs if not run.text.isascii() and _HAN.search(run.text)]
    size = usual_size(bases)
    spans: dict[int, set[int]] = defaultdict(set)
    for run in bases:
        if run.size > _LARGEST_RUBY * size:
            first = int(run.left // size)
            cells = min(int(run.right // size) - first, len(run.text) + 1)
            spans[round(run.baseline / size * 10)].update(range(first - 1, first + cells + 2))
    heights = sorted(spans)

    def is_ruby(run: TextRun) -> bool:
        if run.size > _LARGEST_RUBY * size or _HAN.search(run.text) or run.text[0].isdigit():
            return False
        high, low = (10 * (run.baseline / size - height) for height in _RUBY_HEIGHTS)
        below = heights[bisect_left(heights, low) : bisect_right(heights, high)]
        return any(int(run.left // size) in spans[height] for height in below)

    ruby = set(filter(is_ruby, runs)) if bases else set()
    if not ruby:
        return runs
    omissions.add(*causes.RUBY, text_of(run for run in runs if run in ruby))
    kept = [run for run in runs if run not in ruby]
    # PDFium has put a line break on both sides of each reading.
    return kept[:1] + [
        run._replace(is_spaced=False)
        if _CHARACTER.match(before.text[-1]) and _CHARACTER.match(run.text)
        else run
        for before, run in pairwise(kept)
    ]


def _is_below(above: TextRun, below: TextRun) -> bool:
    is_aligned = abs(above.left - below.left) < _SAME_COLUMN * above.size
    is_next = 0.3 < (above.baseline - below.baseline) / above.size < 2
    return is_aligned and is_next and len(above.text) == len(below.text) == 1


def _columns(glyphs: list[TextRun], size: float) -> list[float]:
    """Returns the x position of each column, ignoring offset glyphs such as full stops."""
    columns: list[float] = []
    for left, _ in Counter(round(glyph.left, 1) for glyph in glyphs).most_common(500):
        if all(abs(left - column) > _SAME_COLUMN * size for column in columns):
            columns.append(left)
    return columns


def _in_column(run: TextRun, columns: list[float], size: float) -> TextRun:
    nearest = min(columns, key=lambda column: abs(column - run.baseline), default=run.baseline)
    is_near = run.size > _LARGEST_RUBY * size and abs(nearest - run.baseline) < _SAME_COLUMN * size
    return run._replace(baseline=nearest) if is_near else run
