"""Removes spans of words from a text, and records them."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.omissions import EXCERPT_CHARACTERS
from samehand.stylometry.prose.spans import spans_of
from samehand.stylometry.prose.words import Span, Words
from samehand.stylometry.text.cleaning import single_spaced

# The marks that belong to the word before a cut, and those that belong to the word after it.
_CLOSING_MARKS = re.compile(r"[^\s「『（]*(?: [.!?]+(?!\S))?")
_OPENING_MARKS = re.compile(r"(?<=\s)\S{1,4}$|[「『（]$")
_LAST_MARKS = 5
# So few words beside a cut are scraps of it. Where most of a text goes, longer ones are too:
# the comments in a program, or the sentences that were changed in a copy.
_LONGEST_SCRAP, _LONGEST_SCRAP_OF_MOST, _MOST = 3, 24, 0.7
TIME_STAMPS = "time stamps"


class Cut(NamedTuple):
    """A passage that was left out of a text."""

    reason: str
    words: int
    excerpt: str
    """Its beginning."""


def cut_out(words: Words, by_reason: Mapping[str, list[Span]]) -> tuple[str, list[Cut]]:
    """Returns the remaining text and the cuts. Where spans overlap, the first reason wins."""
    reasons = [reason for reason, spans in by_reason.items() if spans]
    if not reasons:
        return words.text, []
    marks = np.zeros(len(words), np.int8)
    for number, reason in reversed(list(enumerate(reasons, 1))):
        for start, end in by_reason[reason]:
            marks[start:end] = number
    if TIME_STAMPS not in reasons:  # Between these, a line of chat may be a single word.
        staying = {span: words.size(*span) for span in spans_of(marks == 0)}
        most_goes = sum(staying.values()) < (1 - _MOST) * words.size(0, len(words))
        for (start, end), size in staying.items():
            if size <= (_LONGEST_SCRAP_OF_MOST if most_goes else _LONGEST_SCRAP):
                marks[start:end] = marks[start - 1] if start else marks[end % len(marks)]

    edges = [0, *(np.flatnonzero(np.diff(marks)) + 1).tolist(), len(words)]
    kept, cuts = [], []
    for start, end in pairwise(edges):
        if marks[start]:
            cuts.append(
                Cut(reasons[marks[start] - 1], words.size(start, end), _excerpt(words, start, end))
            )
            # A line that ended beside the cut still ends.
            kept.append("\n" if "\n" in words.gap(start) + words.gap(end) else " ")
        else:
            kept.append(_with_its_marks(words, start, end))
    return single_spaced("".join(kept)), cuts


def _with_its_marks(words: Words, start: int, end: int) -> str:
    before, after = words.gap(start), words.gap(end)
    if start:
        opening = _OPENING_MARKS.search(before[-_LAST_MARKS:])
        before = opening[0] if opening else ""
    if end < len(words) and (closing := _CLOSING_MARKS.match(after)):
        after = closing[0]
    return before + words.text[words.starts[start] : words.ends[end - 1]] + after


def _excerpt(words: Words, start: int, end: int) -> str:
    first = words.starts[start]
    last = int(words.ends.searchsorted(first + EXCERPT_CHARACTERS, "right"))
    if last >= end:
        return words.text[first : words.ends[end - 1]].replace("\n", " ")
    limit = words.ends[last - 1] if last > start else first + EXCERPT_CHARACTERS
    return f"{words.text[first:limit]} …".replace("\n", " ")
