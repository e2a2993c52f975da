"""Occurrences of features in a text, with hashes for counting and labels for display."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.text import characters as ch
from samehand.stylometry.text.hashing import Codes, Positions, is_listed, ngrams
from samehand.stylometry.text.tokens import Tokens


@dataclass(frozen=True)
class Units:
    """Tokens, or parts or attributes of tokens, with their offsets in the text."""

    codes: Codes
    starts: Positions
    ends: Positions
    spell: Callable[[int], str]

    def ngrams(self, size: int, firsts: Positions | None = None) -> "FeatureOccurrences":
        """Every run of ``size`` units, or only those that begin at ``firsts``."""
        codes = ngrams(self.codes, size)
        return FeatureOccurrences(codes if firsts is None else codes[firsts], size, self, firsts)


@dataclass(frozen=True)
class FeatureOccurrences:
    """N-grams of ``size`` units, or of characters if there are no units."""

    codes: Codes
    size: int
    units: Units | None = None
    firsts: Positions | None = None
    caseless: bool = False

    def span(self, index: int) -> tuple[int, int]:
        """The characters at which an occurrence starts and ends."""
        first = self._first(index)
        if self.units is None:
            return first, first + self.size
        return int(self.units.starts[first]), int(self.units.ends[first + self.size - 1])

    def label(self, index: int, text: str) -> str:
        """Returns an occurrence's feature as readable text."""
        first = self._first(index)
        if self.units is not None:
            return " ".join(map(self.units.spell, range(first, first + self.size)))
        letters = text[first : first + self.size]
        return letters.lower() if self.caseless else letters

    def _first(self, index: int) -> int:
        return index if self.firsts is None else int(self.firsts[index])


class Reading:
    """A tokenised text together with the words that count as function words in it."""

    def __init__(self, tokens: Tokens, function_codes: Codes) -> None:
        self.tokens = tokens
        self.function_codes = function_codes
        # Cached units must not refer back here: a cycle would keep every text's arrays alive.
        self.token = tokens.string

    @cached_property
    def is_function(self) -> NDArray[np.bool_]:
        """For each token, whether it is a function word."""
        return is_listed(self.function_codes, self.tokens.codes)

    def units(self, codes: Codes, spell: Callable[[int], str]) -> Units:
        """One unit a token."""
        return Units(codes, self.tokens.starts, self.tokens.ends, spell)

    @cached_property
    def capitalised(self) -> Units:
        """Tokens, told apart by the case of their first letter."""
        codes, is_capital = self.tokens.codes, self.tokens.first_kinds == ch.UPPER
        return self.units(np.where(is_capital, codes + np.uint64(1), codes), self.token)

    @cached_property
    def shapes(self) -> Units:
        """Every word as ``*``, or ``^`` if capitalised; marks as they are; numbers as ``0``."""
        kinds, token = self.tokens.first_kinds, self.token

        def spell(index: int) -> str:
            if kinds[index] < ch.DIGIT:
                return token(index)
            return {ch.UPPER: "^", ch.DIGIT: "0"}.get(kinds[index], "*")

        return self.units(np.where(kinds < ch.DIGIT, self.tokens.codes, kinds), spell)

    @cached_property
    def masked(self) -> Units:
        """Text distortion: function words and marks stay, and other words become their shapes."""
        kept, shapes = self.is_function, self.shapes
        codes = np.where(kept, self.capitalised.codes, shapes.codes)
        spell_shape, spell_word = shapes.spell, self.token
        return self.units(codes, lambda i: spell_word(i) if kept[i] else spell_shape(i))
