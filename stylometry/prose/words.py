"""A text as a sequence of word hashes, in which passages are searched for."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.scripts import unspaced_words
from samehand.stylometry.text import characters as ch
from samehand.stylometry.text.hashing import Codes, mix, ngrams
from samehand.stylometry.text.tokens import Tokens

Flags = NDArray[np.bool_]
Span = tuple[int, int]
"""The first word of a stretch, and the one after its last."""

NUMBER = np.uint64(1)
"""The code of every number, so that a form matches whatever dates and ids are filled in."""

RUN_WORDS = 5

_FIRST_KANA, _FIRST_HAN = 0x3040, 0x3400
_LETTERS_A_WORD_HAN, _LETTERS_A_WORD_KANA, _LETTERS_A_WORD_THAI = 2, 3, 4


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
            [_LETTERS_A_WORD_HAN, _LETTERS_A_WORD_KANA],
            _LETTERS_A_WORD_THAI,
        )
        codes = points.astype(np.uint64)
        lots = (mix(mix(codes[:-1]) + codes[1:]) >> np.uint64(40)).astype(np.intp)
        unspaced = self.first_kinds == ch.UNSPACED
        joined = unspaced[:-1] & unspaced[1:] & (self.ends[:-1] == self.starts[1:])
        joined &= lots % letters[1:] != 0
        opens, closes = np.append(True, ~joined), np.append(~joined, True)
        self.starts, self.ends = self.starts[opens], self.ends[closes]
        self.first_kinds = self.first_kinds[opens]
