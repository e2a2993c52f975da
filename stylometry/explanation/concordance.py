"""Finds the lines of a text in which a habit occurs (keyword in context)."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import regex

from samehand.stylometry.core.arrays import Positions
from samehand.stylometry.core.omissions import UNSPACED_RUN
from samehand.stylometry.filtering.words import Span
from samehand.stylometry.text import tokens as ch
from samehand.stylometry.text.splitting import nearest_space
from samehand.stylometry.text.tokens import Tokens

MAX_LINES = 25
"""The most lines shown for one habit on one side."""
# The characters shown on each side of a match.
_CONTEXT = 42


class Example(NamedTuple):
    """One occurrence of a habit, with the text around it."""

    before: str
    match: str
    after: str


class ConcordanceLine(NamedTuple):
    document: str
    example: Example


class Side:
    """One side of a comparison: texts that are read as one, such as all the known ones.

    ``texts`` has each text's name and the text as it was measured. Lines are quoted from
    ``originals``, the texts before cleaning, wherever they can be found there.
    """

    def __init__(self, texts: Sequence[tuple[str, str]], originals: Sequence[str] = ()) -> None:
        self._names = [name for name, _ in texts]
        self._starts = [0, *accumulate(len(text) + 1 for _, text in texts)]
        self.text = "\n".join(text for _, text in texts)
        self.tokens = Tokens(self.text)
        self.words = max(self.tokens.word_count, 1)
        self._original = regex.sub(r"[^\S\n]+", " ", "\n".join(originals))
        self._letters, self._places = _letters_and_positions(self._original)

    def find(self, pattern: str) -> list[Span]:
        return [found.span() for found in regex.finditer(pattern, self.text)]

    def was_typed(self, span: Span) -> bool:
        """Whether the original has this span. Cleaning may leave a space, as in "ask @ann."."""
        start, end = span
        if " " not in self.text[start:end] or not self._original:
            return True
        around = regex.findall(r"\w{1,8}$", self.text[max(start - 8, 0) : start])
        return "".join(around) + self.text[start:end] in self._original

    def lines(self, spans: Sequence[Span]) -> tuple[ConcordanceLine, ...]:
        """Returns the lines of up to `MAX_LINES` spans, evenly spread and in order."""
        count = min(len(spans), MAX_LINES)
        return tuple(self._line(*spans[n * len(spans) // count]) for n in range(count))

    def _line(self, start: int, end: int) -> ConcordanceLine:
        """Returns a span with its context, which stays within its paragraph or message."""
        text, number = self.text, bisect(self._starts, start) - 1
        first, last = text.rfind("\n", 0, start) + 1, text.find("\n", end)
        last = len(text) if last < 0 else last
        # A character of a script without spaces says about as much as two letters.
        is_dense = UNSPACED_RUN.search(text, max(start - _CONTEXT, first), end + _CONTEXT)
        context = _CONTEXT // 2 if is_dense else _CONTEXT
        if start - first > context:
            first = max(
                min(nearest_space(text, start - context), start), first, start - 2 * context
            )
        if last - end > context:
            last = min(max(nearest_space(text, end + context), end), last, end + 2 * context)
        cleaned = Example(text[first:start], text[start:end], text[end:last])
        before, match, after = (regex.sub(r"\s+", " ", part) for part in self._as_typed(cleaned))
        if len(match) > 4 * _CONTEXT:
            match = f"{match[: 2 * _CONTEXT]} … {match[-_CONTEXT:]}"
        return ConcordanceLine(self._names[number], Example(before.lstrip(), match, after.rstrip()))

    def _as_typed(self, cleaned: Example) -> Example:
        """Finds a line in the original by its letters, since cleaning changes marks and spaces."""
        before, match, after = (_letters_and_positions(part)[0] for part in cleaned)
        at = self._letters.find(before + match + after) if before or after else -1
        if at < 0:
            return cleaned
        text, places, inner = self._original, self._places, at + len(before)
        start = places[inner - 1] + 1 if before else places[inner]
        end = places[inner + len(match)] if after else places[inner + len(match) - 1] + 1
        if (exact := text.find(cleaned.match, start, end)) >= 0:
            start, end = exact, exact + len(cleaned.match)
        elif not text[start:end].strip() or (match and not cleaned.match[0].isalnum()):
            return cleaned
        elif match:
            start, end = places[inner], places[inner + len(match) - 1] + 1
        else:
            marks = text[start:end]
            start, end = end - len(marks.lstrip()), start + len(marks.rstrip())
        last = places[inner + len(match) + len(after) - 1] + 1
        return Example(text[places[at] : start], text[start:end], text[end:last])


def _letters_and_positions(text: str) -> tuple[str, Positions]:
    """Returns a text's letters and digits, and their positions in it."""
    points = ch.code_points(text)
    places = np.flatnonzero(ch.classify(points)[0] >= ch.DIGIT)
    return points[places].astype("<u4").tobytes().decode("utf-32-le"), places
