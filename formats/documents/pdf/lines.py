"""Gathers glyphs into words, and words into printed lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from samehand.formats.documents import causes
from samehand.formats.documents.pdf.text_layer import TextRun
from samehand.stylometry.core.omissions import Omissions

_NOTE_MARK = re.compile(r"\[?(?:\d{1,3}(?:[,–-]\d{0,3})*|[*∗†‡§]{1,3}|[ivx]{1,4}|[a-d])[\])]?")
_SUPERSCRIPT_MARK = re.compile('(?<=[^\\W\\d]{3}|..[.,;:!?”’"])[⁰¹²³⁴-⁹]{1,3}(?!\\w)')
_INITIAL = re.compile(r"[\"'“‘„«]?[^\W\d_]['’]?")
_WORDS_OF_ONE_LETTER = "AIOYÀEÉ"
_DEFAULT_POINTS = 12
# As shares of the type's size.
_SAME_LINE, _SAME_LINE_OF_THE_SMALLER, _RAISED, _WORD_GAP = 0.5, 0.9, 0.2, 0.6
_MIN_INITIAL, _INITIAL_HEIGHT = 1.7, 0.7
_MAX_INITIALS = 20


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
        size = usual_size(words)
        baseline = min(words, key=lambda word: abs(word.size - size)).baseline
        left, right = min(word.left for word in words), max(word.right for word in words)
        return cls(text_of(words), left, right, baseline, size, tuple(words))

    def opens_with_mark(self) -> bool:
        """Whether it begins with a raised number or sign, as a footnote does."""
        return len(self.words) > 1 and _is_mark(self.words[0], self.words[1])


def text_of(runs: Iterable[TextRun]) -> str:
    """The runs as a string."""
    text = "".join(" " + run.text if run.is_spaced else run.text for run in runs)
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return whole.replace("\x02", "-").lstrip(" ")


def usual_size(items: Iterable[TextRun | TextLine]) -> float:
    """The size in which most characters are set."""
    sizes: Counter[float] = Counter()
    for item in items:
        sizes[item.size] += len(item.text)
    return max(sizes, key=sizes.__getitem__, default=_DEFAULT_POINTS)


def rows_of(runs: list[TextRun]) -> list[list[TextRun]]:
    """Runs that are drawn one after another on about the same baseline."""
    rows: list[list[TextRun]] = []
    anchor = None
    for run in runs:
        if anchor is None or not is_level(anchor, run):
            rows.append([])
            anchor = run
        elif run.size >= anchor.size:
            anchor = run
        rows[-1].append(run)
    return rows


def is_level(one: TextRun | TextLine, other: TextRun | TextLine) -> bool:
    """Whether the two stand in one line of print, where either may be raised or lowered."""
    smaller, larger = sorted((one.size, other.size))
    reach = min(_SAME_LINE * larger, _SAME_LINE_OF_THE_SMALLER * smaller)
    return abs(one.baseline - other.baseline) < reach


def words_of(row: list[TextRun]) -> list[TextRun]:
    """Joins adjacent glyphs into words. A superscript stays a separate word."""
    groups = [[row[0]]]
    for run in row[1:]:
        last = groups[-1][-1]
        is_apart = max(run.left - last.right, last.left - run.right) > _WORD_GAP * run.size
        if run.is_spaced or is_apart or abs(run.baseline - last.baseline) > _RAISED * run.size:
            groups.append([run._replace(is_spaced=True) if is_apart else run])
        else:
            groups[-1].append(run)
    return [group[0] if len(group) == 1 else _joined(group) for group in groups]


def with_initials_in_line(runs: list[TextRun]) -> list[TextRun]:
    """Makes a drop cap, which stands beside several lines, the first letter of the top one."""
    size = usual_size(runs)
    initials = [
        at
        for at, run in enumerate(runs)
        if run.size > _MIN_INITIAL * size and run.text.isupper() and _INITIAL.fullmatch(run.text)
    ]
    if not 0 < len(initials) <= _MAX_INITIALS:
        return runs
    opened: dict[int, int] = {}
    for at in initials:
        beside = [other for other, run in enumerate(runs) if _is_beside(run, runs[at])]
        if beside:
            opened[max(beside, key=lambda other: (runs[other].baseline, -runs[other].left))] = at
    vocabulary = Counter(text_of(runs).lower().split())
    kept = []
    for at, run in enumerate(runs):
        if at in opened:
            initial = runs[opened[at]]
            # "A bove" and "A man" look alike, but "man" is likely to stand elsewhere too.
            is_word = initial.text[-1] in _WORDS_OF_ONE_LETTER and vocabulary[run.text.lower()] > 1
            kept.append(initial._replace(right=run.left, baseline=run.baseline, size=run.size))
            kept.append(run._replace(is_spaced=is_word))
        elif at not in opened.values():
            kept.append(run)
    return kept


def without_note_marks(words: list[TextRun], omissions: Omissions) -> list[TextRun]:
    """Removes superscript note references from a row. One that begins a footnote is kept."""
    kept = words[:1]
    for word in words[1:]:
        is_attached = word.left - kept[-1].right < _WORD_GAP * kept[-1].size
        if is_attached and _is_mark(word, kept[-1]):
            omissions.add(*causes.NOTE, word.text)
            kept[-1] = kept[-1]._replace(right=word.right)
        elif word.text.isascii():
            kept.append(word)
        else:
            kept.append(word._replace(text=_SUPERSCRIPT_MARK.sub("", word.text)))
    return kept


def _joined(glyphs: list[TextRun]) -> TextRun:
    return glyphs[0]._replace(
        text="".join(glyph.text for glyph in glyphs),
        left=min(glyph.left for glyph in glyphs),
        right=max(glyph.right for glyph in glyphs),
        size=max(glyph.size for glyph in glyphs),
    )


def _is_mark(word: TextRun, neighbour: TextRun) -> bool:
    is_raised = word.baseline - neighbour.baseline > _RAISED * neighbour.size
    return is_raised and _NOTE_MARK.fullmatch(word.text) is not None


def _is_beside(run: TextRun, initial: TextRun) -> bool:
    return (
        _MIN_INITIAL * run.size < initial.size
        and -run.size < run.left - initial.right < 1.5 * run.size
        and -_RAISED * run.size < run.baseline - initial.baseline < _INITIAL_HEIGHT * initial.size
    )
