"""A text as a sequence of word hashes, with spans of it and their removal."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry import kernel
from samehand.stylometry.core.arrays import Flags, Positions
from samehand.stylometry.core.omissions import EXCERPT_CHARACTERS, unspaced_words
from samehand.stylometry.text import tokens as ch
from samehand.stylometry.text.cleaning import single_spaced
from samehand.stylometry.text.hashing import Codes, mix, ngrams
from samehand.stylometry.text.tokens import Tokens

Span = tuple[int, int]
"""The first word of a span, and the one after its last."""

NUMBER = np.uint64(1)
"""The code of every number, so that a form matches whatever dates and ids are filled in."""

RUN_WORDS = 5

_FIRST_KANA, _FIRST_HAN = 0x3040, 0x3400
_HAN_PER_WORD, _KANA_PER_WORD, _THAI_PER_WORD = 2, 3, 4


class Words:
    """The words and numbers of a text, without regard to case, punctuation or spacing.

    Each array has one entry a word. In a script without spaces, a few letters stand for a word.
    A plain word is neither capitalised nor a number. A label has a colon after it, as in a form.

    >>> words = Words("Room 12: don't knock!")
    >>> [words.string(index) for index in range(len(words))]
    ['Room', '12', "don't", 'knock']
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokens = Tokens(text)
        chosen = (tokens.first_kinds >= ch.DIGIT).nonzero()[0]
        self.starts, self.ends = tokens.starts.take(chosen), tokens.ends.take(chosen)
        self.first_kinds = tokens.first_kinds.take(chosen)
        if not text.isascii() and self.first_kinds.max(initial=0) == ch.UNSPACED:
            self._group_unspaced_letters()
        last_kinds = tokens.kinds.take(self.ends - 1)
        self.is_number: Flags = (self.first_kinds == ch.DIGIT) | (last_kinds == ch.DIGIT)
        self.codes: Codes = tokens.caseless.spans(self.starts, self.ends)
        self.codes[self.is_number] = NUMBER
        self.next_characters = tokens.points.take(self.ends, mode="clip")
        if "：" in text:
            self.next_characters[self.next_characters == ord("：")] = ord(":")
        is_word, has_capital = ~self.is_number, self.first_kinds == ch.UPPER
        self.is_capitalised: Flags = has_capital & is_word
        self.is_plain: Flags = is_word & ~has_capital
        self.is_label: Flags = (self.next_characters == ord(":")) & is_word

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def runs(self) -> Codes:
        """The hash of each n-gram of `RUN_WORDS` words."""
        return ngrams(self.codes, RUN_WORDS)

    def followed_by(self, marks: str) -> Flags:
        """Which words have one of these marks right after them."""
        found = np.zeros(len(self), bool)
        for mark in marks:
            found |= self.next_characters == ord(mark)
        return found

    def size(self, start: int, end: int) -> int:
        """Returns the length of a span in words and numbers, in any script."""
        grouped = np.count_nonzero(self.first_kinds[start:end] == ch.UNSPACED)
        passage = self.text[self.starts[start] : self.ends[end - 1]] if grouped else ""
        return end - start - int(grouped) + math.ceil(unspaced_words(passage))

    def string(self, index: int) -> str:
        """One word as it is written."""
        return self.text[self.starts[index] : self.ends[index]]

    def gap(self, index: int) -> str:
        """The marks and spaces before a word; at ``len(self)``, those after the last."""
        start = self.ends[index - 1] if index else 0
        return self.text[start : self.starts[index] if index < len(self) else None]

    def forget_characters(self) -> None:
        """Frees ``tokens``, which takes most of the memory and is no longer needed."""
        del self.tokens

    def _group_unspaced_letters(self) -> None:
        """Groups letters into pseudo-words by content, so that copies are grouped alike."""
        points = self.tokens.points.take(self.starts)
        letters = np.select(
            [points >= _FIRST_HAN, points >= _FIRST_KANA],
            [_HAN_PER_WORD, _KANA_PER_WORD],
            _THAI_PER_WORD,
        )
        codes = points.astype(np.uint64)
        hashes = (mix(mix(codes[:-1]) + codes[1:]) >> np.uint64(40)).astype(np.intp)
        unspaced = self.first_kinds == ch.UNSPACED
        joined = unspaced[:-1] & unspaced[1:] & (self.ends[:-1] == self.starts[1:])
        joined &= hashes % letters[1:] != 0
        opens, closes = np.append(True, ~joined), np.append(~joined, True)
        self.starts, self.ends = self.starts[opens], self.ends[closes]
        self.first_kinds = self.first_kinds[opens]


# --- Spans of words


def spans_of(flags: Flags) -> list[Span]:
    """Returns the spans of consecutive flagged words."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def merge_spans(spans: Iterable[Span], gap: int = 0) -> list[Span]:
    """Sorts the spans, and joins those that are at most ``gap`` words apart."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] <= gap:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def covered(starts: Flags, size: int) -> Flags:
    """Flags the words in each n-gram of ``size`` words that begins at a flagged position."""
    flags = np.zeros(len(starts) + size - 1, bool)
    for offset in range(size):
        flags[offset : offset + len(starts)] |= starts
    return flags


def clusters(places: Positions, gap: int, fewest: int) -> list[Positions]:
    """The groups of at least ``fewest`` places in which each is within ``gap`` of the next."""
    if len(places) < fewest:
        return []
    near = spans_of(places[1:] - places[:-1] <= gap)
    return [places[start : end + 1] for start, end in near if end + 1 - start >= fewest]


def high_scoring(scores: NDArray[np.float64], least: float) -> list[Span]:
    """Returns the spans whose scores add up to more than ``least``.

    This is Viterbi's best path through two states, inside and outside, where going inside costs
    ``least``. So a dip that loses less than that does not end a span.
    """
    # Most texts have no such span, and skip the loop.
    if _max_subarray_sum(scores) <= least:
        return []
    spans: list[Span] = []
    lead, start = 0.0, 0
    for index, score in enumerate(scores.tolist()):
        if lead <= 0:
            lead, start = 0.0, index
        lead += score
        if lead > least:
            if spans and spans[-1][0] == start:
                spans.pop()
            spans.append((start, index + 1))
            lead = least
    return spans


def _max_subarray_sum(scores: NDArray[np.float64]) -> float:
    if kernel.loops:
        best = np.empty(1)
        kernel.loops.best_stretch(np.ascontiguousarray(scores, np.float64), best)
        return best[0]
    totals = scores.cumsum()
    return (totals - np.minimum.accumulate(np.minimum(totals, 0))).max(initial=0)


# --- Cutting spans out

# The marks that belong to the word before a cut, and those that belong to the word after it.
_CLOSING_MARKS = re.compile(r"[^\s「『（]*(?: [.!?]+(?!\S))?")
_OPENING_MARKS = re.compile(r"(?<=\s)\S{1,4}$|[「『（]$")
_LAST_MARKS = 5
# A fragment this short beside a cut is cut too. Where most of a text is cut, so are longer ones,
# such as the comments in a program, or the sentences that were changed in a copy.
_MAX_FRAGMENT, _MAX_FRAGMENT_IF_MOSTLY_CUT, _MOSTLY_CUT_SHARE = 3, 24, 0.7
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
        is_mostly_cut = sum(staying.values()) < (1 - _MOSTLY_CUT_SHARE) * words.size(0, len(words))
        for (start, end), size in staying.items():
            if size <= (_MAX_FRAGMENT_IF_MOSTLY_CUT if is_mostly_cut else _MAX_FRAGMENT):
                marks[start:end] = marks[start - 1] if start else marks[end % len(marks)]

    edges = [0, *(np.flatnonzero(np.diff(marks)) + 1).tolist(), len(words)]
    kept, cuts = [], []
    for start, end in pairwise(edges):
        if marks[start]:
            reason = reasons[marks[start] - 1]
            cuts.append(Cut(reason, words.size(start, end), _excerpt(words, start, end)))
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
