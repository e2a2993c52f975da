"""Cuts a document at sentence and paragraph ends into units, between which a hand may change."""

import re
from typing import NamedTuple

import numpy as np

from samehand.stylometry.text.hashing import Positions
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.sentences import sentence_starts
from samehand.stylometry.text.tokens import Tokens, word_starts

_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n")
# Text that runs on for so many words without a stop is cut all the same.
_LONGEST_SENTENCE = 200


class Layout(NamedTuple):
    """A document as it was read. Its words are those of `word_starts`, counted from 0."""

    text: str
    starts: Positions
    """The character at which each word starts, and then the text's length."""
    lengths: Positions
    """How much lies before each word, and then in all. This is a count of words too, but of the
    verifier's, so that it also measures a script that has no spaces."""
    breaks: Positions
    """The words before which the text may be cut."""

    @property
    def words(self) -> int:
        """How many words it has."""
        return len(self.starts) - 1

    def between(self, start: int, end: int) -> str:
        """The words from ``start`` up to ``end``, as they were laid out."""
        return self.text[self.starts[start] : self.starts[end]]

    def units(self, size: float, start: int, end: int) -> Positions:
        """Edges from ``start`` to ``end`` inclusive: the first break after every ``size`` words."""
        inside = self.breaks[(self.breaks > start) & (self.breaks < end)]
        marks = np.arange(self.lengths[start] + size, self.lengths[end], size)
        following = self.lengths[inside].searchsorted(marks)
        return np.unique([start, *inside[following[following < len(inside)]], end])


def layout_of(text: str, code: str) -> Layout:
    """``code`` is the text's language, whose abbreviations end no sentence."""
    starts = np.append(word_starts(text), len(text))
    tokens = Tokens(text)
    before = tokens.starts[tokens.words].searchsorted(starts)
    lengths = before * tokens.word_count // max(len(tokens.words), 1)

    first_words = tokens.starts[sentence_starts(tokens, language(code).abbreviation_codes)]
    sentences = starts.searchsorted(first_words, "right") - 1
    paragraphs = starts.searchsorted([found.end() for found in _PARAGRAPH_END.finditer(text)])
    ends = np.unique([0, *sentences, *paragraphs, len(starts) - 1]).astype(np.intp)
    forced = [
        np.arange(ends[at], ends[at + 1], _LONGEST_SENTENCE // 8)
        for at in np.flatnonzero(np.diff(ends) > _LONGEST_SENTENCE)
    ]
    return Layout(text, starts, lengths, np.unique(np.concatenate([ends, *forced])))
