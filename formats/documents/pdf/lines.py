"""Gathers glyphs into words and printed lines, in any direction of writing."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from samehand.formats.documents import extraction
from samehand.formats.documents.builder import ONE_LETTER_WORDS
from samehand.formats.documents.pdf.glyphs import Page, TextRun
from samehand.formats.parsing.decoding import join_surrogates
from samehand.stylometry.core.omissions import Omissions

_NOTE_MARK = re.compile(r"\[?(?:\d{1,3}(?:[,–-]\d{0,3})*|[*∗†‡§]{1,3}|[ivx]{1,4}|[a-d])[\])]?")
_SUPERSCRIPT_MARK = re.compile('(?<=[^\\W\\d]{3}|..[.,;:!?”’"])[⁰¹²³⁴-⁹]{1,3}(?!\\w)')
_DROP_CAP = re.compile(r"[\"'“‘„«]?[^\W\d_]['’]?")
_DEFAULT_POINTS = 12
# As shares of the type's size.
_SAME_LINE = 0.5
_SAME_LINE_SMALLER = 0.9
_RAISED = 0.2
_WORD_GAP = 0.6
_MIN_DROP_CAP_SIZE, _DROP_CAP_HEIGHT = 1.7, 0.7
_MAX_DROP_CAPS = 20


class TextLine(NamedTuple):
    """Words that stand on one baseline. Lengths are in points."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    words: tuple[TextRun, ...] = ()

    @classmethod
    def of(cls, words: Sequence[TextRun]) -> "TextLine":
        """The line of these words, whose size and baseline are those of most of its text."""
        size = dominant_size(words)
        baseline = min(words, key=lambda word: abs(word.size - size)).baseline
        left, right = min(word.left for word in words), max(word.right for word in words)
        return cls(text_of(words), left, right, baseline, size, tuple(words))

    def starts_with_note_mark(self) -> bool:
        """Whether it begins with a raised number or sign, as a footnote does."""
        return len(self.words) > 1 and _is_note_mark(self.words[0], self.words[1])


def text_of(runs: Iterable[TextRun]) -> str:
    """Joins the runs' texts, with their spaces."""
    text = "".join(" " + run.text if run.is_spaced else run.text for run in runs)
    return join_surrogates(text).replace("\x02", "-").lstrip(" ")


def dominant_size(items: Iterable[TextRun | TextLine]) -> float:
    """Returns the font size that most characters have."""
    sizes: Counter[float] = Counter()
    for item in items:
        sizes[item.size] += len(item.text)
    return max(sizes, key=sizes.__getitem__, default=_DEFAULT_POINTS)


def rows_of(runs: list[TextRun]) -> list[list[TextRun]]:
    """Groups consecutive runs that have about the same baseline."""
    rows: list[list[TextRun]] = []
    anchor = None
    for run in runs:
        if anchor is None or not on_same_line(anchor, run):
            rows.append([])
            anchor = run
        elif run.size >= anchor.size:
            anchor = run
        rows[-1].append(run)
    return rows


def on_same_line(one: TextRun | TextLine, other: TextRun | TextLine) -> bool:
    """Whether the two are on one printed line, allowing for superscripts and subscripts."""
    smaller, larger = sorted((one.size, other.size))
    reach = min(_SAME_LINE * larger, _SAME_LINE_SMALLER * smaller)
    return abs(one.baseline - other.baseline) < reach


def gap_between(one: TextRun, other: TextRun) -> float:
    """Returns the horizontal distance between two runs, in either order."""
    return max(one.left - other.right, other.left - one.right)


def words_of(row: list[TextRun]) -> list[TextRun]:
    """Joins adjacent glyphs into words. A superscript stays a separate word."""
    groups = [[row[0]]]
    for run in row[1:]:
        last = groups[-1][-1]
        is_apart = gap_between(run, last) > _WORD_GAP * run.size
        if run.is_spaced or is_apart or abs(run.baseline - last.baseline) > _RAISED * run.size:
            groups.append([run._replace(is_spaced=True) if is_apart else run])
        else:
            groups[-1].append(run)
    return [group[0] if len(group) == 1 else _merge_glyphs(group) for group in groups]


def with_drop_caps_in_line(runs: list[TextRun]) -> list[TextRun]:
    """Makes a drop cap, which stands beside several lines, the first letter of the top one."""
    size = dominant_size(runs)
    caps = [
        at
        for at, run in enumerate(runs)
        if run.size > _MIN_DROP_CAP_SIZE * size
        and run.text.isupper()
        and _DROP_CAP.fullmatch(run.text)
    ]
    if not 0 < len(caps) <= _MAX_DROP_CAPS:
        return runs
    cap_before: dict[int, int] = {}
    for at in caps:
        beside = [other for other, run in enumerate(runs) if _is_beside(run, runs[at])]
        if beside:
            first = max(beside, key=lambda other: (runs[other].baseline, -runs[other].left))
            cap_before[first] = at
    vocabulary = Counter(text_of(runs).lower().split())
    kept = []
    for at, run in enumerate(runs):
        if at in cap_before:
            cap = runs[cap_before[at]]
            # "A bove" and "A man" look alike, but "man" is likely to stand elsewhere too.
            is_word = cap.text[-1] in ONE_LETTER_WORDS and vocabulary[run.text.lower()] > 1
            kept.append(cap._replace(right=run.left, baseline=run.baseline, size=run.size))
            kept.append(run._replace(is_spaced=is_word))
        elif at not in cap_before.values():
            kept.append(run)
    return kept


def without_note_marks(words: list[TextRun], omissions: Omissions) -> list[TextRun]:
    """Removes superscript note references from a row. One that begins a footnote is kept."""
    kept = words[:1]
    for word in words[1:]:
        is_attached = word.left - kept[-1].right < _WORD_GAP * kept[-1].size
        if is_attached and _is_note_mark(word, kept[-1]):
            omissions.add(*extraction.NOTE, word.text)
            kept[-1] = kept[-1]._replace(right=word.right)
        elif word.text.isascii():
            kept.append(word)
        else:
            kept.append(word._replace(text=_SUPERSCRIPT_MARK.sub("", word.text)))
    return kept


def _merge_glyphs(glyphs: list[TextRun]) -> TextRun:
    return glyphs[0]._replace(
        text="".join(glyph.text for glyph in glyphs),
        left=min(glyph.left for glyph in glyphs),
        right=max(glyph.right for glyph in glyphs),
        size=max(glyph.size for glyph in glyphs),
    )


def _is_note_mark(word: TextRun, neighbour: TextRun) -> bool:
    is_raised = word.baseline - neighbour.baseline > _RAISED * neighbour.size
    return is_raised and _NOTE_MARK.fullmatch(word.text) is not None


def _is_beside(run: TextRun, cap: TextRun) -> bool:
    return (
        _MIN_DROP_CAP_SIZE * run.size < cap.size
        and -run.size < run.left - cap.right < 1.5 * run.size
        and -_RAISED * run.size < run.baseline - cap.baseline < _DROP_CAP_HEIGHT * cap.size
    )


# --- Arabic and Hebrew
# PDFium reverses such text glyph by glyph, and so also the letters inside each ligature.

RTL_LETTER = re.compile(
    "[\u05d0-\u05f2\u0620-\u064a\u066e-\u06d5\u0750-\u07ff\ufb1d-\ufdff\ufe70-\ufefc]"
)

_LAM, _ALEFS = "ل", "اأإآ"
_MIN_SPACE = 0.12  # Of the type's size.
_OPENING, _CLOSING = "([{", ")]}"
# Over one character for each glyph: R right to left, L left to right, D a digit, N neither.
_LEFT_TO_RIGHT_STRETCH = re.compile(r"L(?:[LDN ]*[LD])?|D(?:N?D)*")
_RIGHT_TO_LEFT_STRETCH = re.compile(r"R(?:[RN ]*R)?")


def in_logical_order(row: list[TextRun], *, is_right_to_left: bool) -> list[TextRun]:
    """Puts one row's glyphs in logical order. ``is_right_to_left`` is the page's direction."""
    if not any(RTL_LETTER.search(run.text) for run in row):
        return row
    glyphs = _with_vowel_marks(_whole_ligatures(row))
    cells: list[TextRun | None] = [glyphs[0]]  # None stands for a space.
    for before, glyph in pairwise(glyphs):
        if glyph.left - before.right > _MIN_SPACE * glyph.size:
            cells.append(None)
        cells.append(glyph)
    if is_right_to_left:
        cells.reverse()
    against = _LEFT_TO_RIGHT_STRETCH if is_right_to_left else _RIGHT_TO_LEFT_STRETCH
    for stretch in against.finditer("".join(map(_direction, cells))):
        cells[stretch.start() : stretch.end()] = reversed(cells[stretch.start() : stretch.end()])
    return [
        _orient_bracket(cell, before, after)._replace(is_spaced=before is None)
        for before, cell, after in zip([None, *cells], cells, [*cells[1:], None], strict=False)
        if cell
    ]


def mirrored(row: list[TextRun]) -> list[TextRun]:
    """Mirrors the row's coordinates, so that the left-to-right layout rules apply."""
    return [run._replace(left=-run.right, right=-run.left) for run in row]


def _whole_ligatures(row: list[TextRun]) -> list[TextRun]:
    """Joins the letters of each ligature, which share one position, in logical order."""
    glyphs = []
    for _, same in groupby(row, key=lambda run: (run.left, run.right)):
        first, *others = same
        text = first.text + "".join(run.text for run in others)
        # A ligature that has a code point of its own is spelt out after the reversal.
        is_in_order = (text[0] == _LAM and text[-1] in _ALEFS) or text == "الله"
        if others and RTL_LETTER.search(text) and not is_in_order:
            text = text[::-1]
        glyphs.append(first._replace(text=text))
    return glyphs


def _with_vowel_marks(glyphs: list[TextRun]) -> list[TextRun]:
    """Sorts the glyphs from left to right, and joins each vowel mark to the letter under it."""
    marks = [each for each in glyphs if all(map(unicodedata.combining, each.text))]
    letters = sorted(
        set(glyphs) - set(marks), key=lambda glyph: (glyph.left, glyph.right, glyph.text)
    )
    if not letters:
        return glyphs
    lefts = [letter.left for letter in letters]
    for mark in marks:
        at = max(bisect_right(lefts, (mark.left + mark.right) / 2) - 1, 0)
        letters[at] = letters[at]._replace(text=letters[at].text + mark.text)
    return letters


def _direction(cell: TextRun | None) -> str:
    if cell is None:
        return " "
    if RTL_LETTER.search(cell.text):
        return "R"
    if cell.text[0].isdigit():
        return "D"
    return "L" if cell.text[0].isalpha() else "N"


def _orient_bracket(cell: TextRun, before: TextRun | None, after: TextRun | None) -> TextRun:
    """Orients a bracket by its context, since programs store its visual or its logical form."""
    if cell.text in _CLOSING and before is None and after is not None:
        return cell._replace(text=_OPENING[_CLOSING.index(cell.text)])
    ends_word = after is None or not after.text[0].isalnum()
    if cell.text in _OPENING and before is not None and ends_word:
        return cell._replace(text=_CLOSING[_OPENING.index(cell.text)])
    return cell


# --- Vertical writing, and ruby (furigana)

_CJK_CHARACTER = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\ufe10-\ufe4f\uff00-\uffef]")
_HAN = re.compile("[々\u3400-\u9fff\uf900-\ufaff]")
_VERTICAL_FORM = re.compile("[\ufe10-\ufe19\ufe30-\ufe48]")
_ACROSS = extraction.Cause("headers and footers", "set across a page of vertical text")
_MAX_UPRIGHT_WORD_LENGTH = 3  # Digits that are set side by side in a column.
# As shares of the type's size.
_MAX_RUBY_SIZE = 0.7
_RUBY_HEIGHTS = (0.4, 1.6)
_SAME_COLUMN = 0.7
_ASCENT = 0.88


def rotate_if_vertical(page: Page, omissions: Omissions) -> Page:
    """Rotates a page of vertical text, so that its columns can be processed as lines."""
    upright = [run for run in page.runs if not run.degrees and _CJK_CHARACTER.search(run.text)]
    stacked = [run for pair in pairwise(upright) if _is_below(*pair) for run in pair]
    if len(stacked) <= sum(len(run.text) for run in upright):  # Each glyph is in two pairs.
        return page
    size = dominant_size(stacked)
    top = max(run.baseline for run in stacked) + 1.5 * size
    bottom = min(run.baseline for run in stacked) - 1.5 * size
    columns = _columns([run for run in stacked if run.size > _MAX_RUBY_SIZE * size], size)
    rotated, across = [], []
    for run in page.runs:
        if run.degrees == 270:  # Latin words lie on their side, and are measured along it.
            rotated.append(run._replace(degrees=0))
        elif run.degrees:
            rotated.append(run)
        elif bottom < run.baseline < top and len(run.text) <= _MAX_UPRIGHT_WORD_LENGTH:
            start = -run.baseline - _ASCENT * run.size
            text = _VERTICAL_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), run.text)
            moved = run._replace(left=start, right=start + run.size, baseline=run.left)
            rotated.append(moved._replace(text=text, is_spaced=False))
        else:
            across.append(run)
    omissions.add(*_ACROSS, text_of(across))
    rotated = [_snap_to_column(run, columns, size) for run in rotated]
    rotated.sort(key=lambda run: (-run.baseline, run.left))
    return page._replace(runs=rotated, rules=())


def without_ruby(runs: list[TextRun], omissions: Omissions) -> list[TextRun]:
    """Removes ruby: small text without Chinese characters, directly above such characters."""
    bases = [run for run in runs if not run.text.isascii() and _HAN.search(run.text)]
    size = dominant_size(bases)
    spans: dict[int, set[int]] = defaultdict(set)
    for run in bases:
        if run.size > _MAX_RUBY_SIZE * size:
            first = int(run.left // size)
            cells = min(int(run.right // size) - first, len(run.text) + 1)
            spans[round(run.baseline / size * 10)].update(range(first - 1, first + cells + 2))
    heights = sorted(spans)

    def is_ruby(run: TextRun) -> bool:
        if run.size > _MAX_RUBY_SIZE * size or _HAN.search(run.text) or run.text[0].isdigit():
            return False
        high, low = (10 * (run.baseline / size - height) for height in _RUBY_HEIGHTS)
        below = heights[bisect_left(heights, low) : bisect_right(heights, high)]
        return any(int(run.left // size) in spans[height] for height in below)

    ruby = set(filter(is_ruby, runs)) if bases else set()
    if not ruby:
        return runs
    omissions.add(*extraction.RUBY, text_of(run for run in runs if run in ruby))
    kept = [run for run in runs if run not in ruby]
    # PDFium has put a line break on both sides of each reading.
    for at, (before, run) in enumerate(pairwise(kept), 1):
        if _CJK_CHARACTER.match(before.text[-1]) and _CJK_CHARACTER.match(run.text):
            kept[at] = run._replace(is_spaced=False)
    return kept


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


def _snap_to_column(run: TextRun, columns: list[float], size: float) -> TextRun:
    nearest = min(columns, key=lambda column: abs(column - run.baseline), default=run.baseline)
    is_near = run.size > _MAX_RUBY_SIZE * size and abs(nearest - run.baseline) < _SAME_COLUMN * size
    return run._replace(baseline=nearest) if is_near else run
