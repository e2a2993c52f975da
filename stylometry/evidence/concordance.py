"""The lines of a text in which a habit occurs."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.text.chunking import word_edge
from samehand.stylometry.text.hashing import Codes
from samehand.stylometry.text.tokens import Tokens

MOST_LINES = 25
"""Of one habit on one side. Where there are more, they are taken evenly from all over."""
_CONTEXT = 42
Span = tuple[int, int]


class Example(NamedTuple):
    """One occurrence of a habit, with the text around it."""

    before: str
    match: str
    after: str


class Line(NamedTuple):
    """One line of a concordance."""

    document: str
    example: Example


class Side:
    """Named texts that are read as one, such as all the known ones."""

    def __init__(self, texts: Sequence[tuple[str, str]], function_codes: Codes) -> None:
        self._names = [name for name, _ in texts]
        self._starts = [0, *accumulate(len(text) + 1 for _, text in texts)]
        self.text = " ".join(text for _, text in texts)
        self.reading = Reading(Tokens(self.text), function_codes)
        self.words = max(self.reading.tokens.word_count, 1)

    def lines(self, spans: Sequence[Span]) -> tuple[Line, ...]:
        """Up to `MOST_LINES` of the spans, in their order."""
        count = min(len(spans), MOST_LINES)
        return tuple(self._line(*spans[n * len(spans) // count]) for n in range(count))

    def _line(self, start: int, end: int) -> Line:
        """Its context stops at the ends of its own document."""
        text, number = self.text, bisect(self._starts, start) - 1
        first, last = self._starts[number], self._starts[number + 1] - 1
        if start - first > _CONTEXT:
            first = max(min(word_edge(text, start - _CONTEXT), start), first)
        if last - end > _CONTEXT:
            last = min(max(word_edge(text, end + _CONTEXT), end), last)
        match = text[start:end]
        if len(match) > 4 * _CONTEXT:
            match = f"{match[: 2 * _CONTEXT]} … {match[-_CONTEXT:]}"
        example = Example(text[first:start].lstrip(), match, text[end:last].rstrip())
        return Line(self._names[number], example)
