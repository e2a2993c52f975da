"""A text's words with no capitals and no marks, so that how it was typed cannot show in them."""

import numpy as np

from samehand.stylometry.text import characters as ch
from samehand.stylometry.text.hashing import Codes, Positions, SpanCoder
from samehand.stylometry.text.tokens import Tokens

_SPACE = np.uint64(ord(" "))


class BareText:
    """The letters and digits in lower case, with one space after each word.

    "Don't, he said" and "dont he said" are the same bare text.
    """

    def __init__(self, tokens: Tokens) -> None:
        self.word_tokens: Positions = np.flatnonzero(tokens.first_kinds >= ch.DIGIT)
        """Which of the tokens are words or numbers."""
        starts, ends = tokens.starts[self.word_tokens], tokens.ends[self.word_tokens]
        is_letter = np.append(tokens.kinds >= ch.DIGIT, False)
        kept = is_letter.copy()
        kept[ends] = True
        self.places: Positions = np.flatnonzero(kept)
        """Where each bare character stands in the text."""
        folded = tokens.folded.take(self.places, mode="clip") if len(tokens) else self.places
        self.characters: Codes = np.where(is_letter[self.places], folded, _SPACE).astype(np.uint64)
        self.coder = SpanCoder(self.characters)
        kept_before = np.cumsum(kept) - kept
        self.starts: Positions = kept_before[starts]
        self.ends: Positions = kept_before[ends]
        self.word_codes: Codes = self.coder.spans(self.starts, self.ends)

    def spell(self, start: int, end: int) -> str:
        """The bare characters from ``start`` up to ``end``."""
        return "".join(map(chr, self.characters[start:end].tolist()))

    def word(self, index: int) -> str:
        """One bare word."""
        return self.spell(self.starts[index], self.ends[index])
