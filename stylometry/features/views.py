"""Feature types ("views") for methods other than the default, and their n-grams."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Positions
from samehand.stylometry.core.registry import Registry
from samehand.stylometry.text import tokens as ch
from samehand.stylometry.text.hashing import Codes, is_listed, mix, ngrams
from samehand.stylometry.text.languages import Language
from samehand.stylometry.text.splitting import sentence_starts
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


class TaggedText:
    """A tokenised text together with the words that count as function words in it."""

    def __init__(self, tokens: Tokens, function_codes: Codes) -> None:
        self.tokens = tokens
        self.function_codes = function_codes
        # Cached units must not refer back here: a cycle would keep every text's arrays alive.
        self.token = tokens.string

    @cached_property
    def is_function(self) -> NDArray[np.bool_]:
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


def masked_sentences(reading: TaggedText, language: Language) -> NDArray[np.uint32]:
    """One code a token, never zero, and a zero after each sentence."""
    codes = (mix(reading.masked.codes) >> np.uint64(32)).astype(np.uint32) | np.uint32(1)
    starts = sentence_starts(reading.tokens, language.abbreviation_codes)
    return np.insert(codes, np.append(starts[1:], len(codes)), 0)


# --- Views

BUCKET_BITS = 17
_HASH_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)


def buckets(codes: Codes) -> NDArray[np.int64]:
    """Shortens hashes to table indices. A rare feature may collide with a frequent one."""
    short = codes * _HASH_MULTIPLIER
    short >>= np.uint64(64 - BUCKET_BITS)
    return short.view(np.int64)


def _characters(size: int) -> Callable[[TaggedText], FeatureOccurrences]:
    return lambda text: FeatureOccurrences(text.tokens.cased.windows(size), size)


def _words(size: int) -> Callable[[TaggedText], FeatureOccurrences]:
    return lambda text: text.capitalised.ngrams(size)


def _masked(size: int) -> Callable[[TaggedText], FeatureOccurrences]:
    return lambda text: text.masked.ngrams(size)


def _spaced_shapes(size: int) -> Callable[[TaggedText], FeatureOccurrences]:
    def find(text: TaggedText) -> FeatureOccurrences:
        tokens, shapes = text.tokens, text.shapes
        spaced = tokens.kinds.take(tokens.ends, mode="clip") == ch.SPACE
        codes = shapes.codes * np.uint64(2)
        return text.units(np.where(spaced, codes + np.uint64(1), codes), shapes.spell).ngrams(size)

    return find


def _clause_lengths(text: TaggedText) -> FeatureOccurrences:
    tokens = text.tokens
    marks = np.flatnonzero(tokens.first_kinds < ch.DIGIT)
    before, after = marks[:-1], marks[1:]
    octaves = np.frexp(after - before)[1].astype(np.uint64)

    def spell(index: int) -> str:
        least = 2 ** (int(octaves[index]) - 1) - 1
        words = f"{least} to {2 * least} words" if least else "no word"
        return f"{text.token(before[index])} then {words} then {text.token(after[index])}"

    codes = mix(mix(tokens.codes[before]) + octaves) + tokens.codes[after]
    return Units(codes, tokens.starts[before], tokens.ends[after], spell).ngrams(1)


class View(NamedTuple):
    """One kind of feature: ``find`` lists its occurrences, and the ``top`` commonest count."""

    title: str
    family: str
    find: Callable[[TaggedText], FeatureOccurrences]
    top: int


FAMILIES = {
    "grammar": "function words and the patterns they make",
    "punctuation": "punctuation and the lengths of clauses",
    "wording": "spelling and choice of words",
}
_BUILT_IN = {
    "function_words": View("function words and marks", "grammar", _masked(1), 500),
    "masked_pairs": View("pairs, content words masked", "grammar", _masked(2), 2000),
    "masked_triples": View("triples, content words masked", "grammar", _masked(3), 2000),
    "shape_pairs": View(
        "marks, spaces and capitals, in twos", "punctuation", _spaced_shapes(2), 300
    ),
    "shapes": View("marks, spaces and capitals, in threes", "punctuation", _spaced_shapes(3), 800),
    "clause_lengths": View("lengths of clauses", "punctuation", _clause_lengths, 400),
    "characters_3": View("runs of three characters", "wording", _characters(3), 2500),
    "words": View("words", "wording", _words(1), 2500),
    "word_pairs": View("pairs of words", "wording", _words(2), 2000),
}
VIEWS = Registry("view", "samehand.views", _BUILT_IN)


def known_families() -> list[str]:
    """The built-in families, then those that other packages' views name."""
    return list(dict.fromkeys(view.family for view in VIEWS.values()))


def views_of(families: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the views of these families, grouped by family."""
    chosen = [family for family in known_families() if family in families]
    return tuple(name for family in chosen for name, view in VIEWS.items() if view.family == family)
