"""Views that keep four aspects of writing apart: wording, grammar, marks and capitals.

No view of wording or grammar sees a mark or a capital, and no view of marks sees a capital. A
text that was put in lower case or stripped of its marks so loses whole aspects, and the others
stay as they were.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.features.occurrences import Occurrences, Reading, Units
from samehand.stylometry.features.views import VIEWS, View
from samehand.stylometry.text import characters as ch
from samehand.stylometry.text.hashing import Codes, is_listed

Finder = Callable[[Reading], Occurrences]
Flags = NDArray[np.bool_]
WORDING, GRAMMAR, MARKS, CAPITALS = ASPECTS = ("wording", "grammar", "marks", "capitals")
FAMILY_OF = {WORDING: "wording", GRAMMAR: "grammar", MARKS: "punctuation", CAPITALS: "punctuation"}
_ANY_WORD, _ANY_NUMBER, _ALL_CAPITALS = np.uint64(1), np.uint64(2), np.uint64(3)
_ENDING_LETTERS, _LONGEST_WHOLE_WORD = 2, 3


def _letters(size: int) -> Finder:
    def find(text: Reading) -> Occurrences:
        bare = text.bare
        units = Units(bare.characters, bare.places, bare.places + 1, lambda i: bare.spell(i, i + 1))
        return Occurrences(bare.coder.windows(size), size, units, joiner="")

    return find


def _bare_units(text: Reading, codes: Codes, spell: Callable[[int], str]) -> Units:
    words = text.bare.word_tokens
    return Units(codes, text.tokens.starts[words], text.tokens.ends[words], spell)


def _words(size: int) -> Finder:
    return lambda text: _bare_units(text, text.bare.word_codes, text.bare.word).ngrams(size)


def _function_pairs(text: Reading) -> Occurrences:
    bare = text.bare
    kept = is_listed(text.function_codes, bare.word_codes)
    codes = np.where(kept, bare.word_codes, _ANY_WORD)
    return _bare_units(text, codes, lambda i: bare.word(i) if kept[i] else "*").ngrams(2)


def _ending_pairs(text: Reading) -> Occurrences:
    """A word's last letters stand in for its part of speech, in any language that inflects."""
    bare = text.bare
    whole = bare.ends - bare.starts <= _LONGEST_WHOLE_WORD
    starts = np.where(whole, bare.starts, bare.ends - _ENDING_LETTERS)
    codes = bare.coder.spans(starts, bare.ends) + whole

    def spell(index: int) -> str:
        ending = bare.spell(starts[index], bare.ends[index])
        return ending if whole[index] else f"-{ending}"

    return _bare_units(text, codes, spell).ngrams(2)


def _runs_with(units: Units, wanted: Flags, size: int) -> Occurrences:
    """The runs of ``size`` units in which at least one is ``wanted``."""
    count = max(len(wanted) - size + 1, 0)
    touched = np.logical_or.reduce([wanted[offset : offset + count] for offset in range(size)])
    return units.ngrams(size, np.flatnonzero(touched))


def _spacing(size: int) -> Finder:
    def find(text: Reading) -> Occurrences:
        tokens, token = text.tokens, text.token
        is_mark, is_number = tokens.first_kinds < ch.DIGIT, tokens.first_kinds == ch.DIGIT
        shapes = np.where(is_mark, tokens.codes, np.where(is_number, _ANY_NUMBER, _ANY_WORD))
        spaced = tokens.kinds.take(tokens.ends, mode="clip") == ch.SPACE

        def spell(index: int) -> str:
            return token(index) if is_mark[index] else "0" if is_number[index] else "*"

        units = text.units(shapes * np.uint64(2) + spaced, spell)
        return units.ngrams(size) if size == 2 else _runs_with(units, is_mark, size)

    return find


def _marks_among_words(size: int) -> Finder:
    def find(text: Reading) -> Occurrences:
        tokens, token = text.tokens, text.token
        marked = tokens.first_kinds < ch.DIGIT
        apostrophes = np.flatnonzero(tokens.kinds == ch.APOSTROPHE)
        marked[tokens.ends.searchsorted(apostrophes, "right")] = True
        kept = marked | text.is_function
        codes = np.where(kept, tokens.codes, _ANY_WORD)
        units = text.units(codes, lambda i: token(i).lower() if kept[i] else "*")
        return _runs_with(units, marked, size)

    return find


def _in_capitals(text: Reading) -> Flags:
    tokens = text.tokens
    second = tokens.kinds.take(tokens.starts + 1, mode="clip")
    return (tokens.first_kinds == ch.UPPER) & (second == ch.UPPER)


def _capital_pairs(text: Reading) -> Occurrences:
    shouted, shapes = _in_capitals(text), text.shapes
    codes, spell_shape = np.where(shouted, _ALL_CAPITALS, shapes.codes), shapes.spell
    return text.units(codes, lambda i: "^^" if shouted[i] else spell_shape(i)).ngrams(2)


def _capitalised_words(text: Reading) -> Occurrences:
    kinds = text.tokens.first_kinds
    could_be = (kinds == ch.UPPER) | np.roll(kinds < ch.DIGIT, 1)
    units = text.units(text.capitalised.codes + _in_capitals(text), text.token)
    return units.ngrams(1, np.flatnonzero(could_be & text.is_function))


ASPECT_VIEWS = {
    "bare_letters_3": View("runs of three letters", WORDING, _letters(3), 3000),
    "bare_letters_4": View("runs of four letters", WORDING, _letters(4), 4000),
    "bare_words": View("words", WORDING, _words(1), 3000),
    "bare_word_pairs": View("pairs of words", WORDING, _words(2), 2000),
    "function_pairs": View("function words, in pairs", GRAMMAR, _function_pairs, 2000),
    "ending_pairs": View("endings of words, in pairs", GRAMMAR, _ending_pairs, 2000),
    "spacing_2": View("marks and spaces, in twos", MARKS, _spacing(2), 200),
    "spacing_4": View("marks and spaces, in fours", MARKS, _spacing(4), 600),
    "marked_pairs": View("a mark and the word beside it", MARKS, _marks_among_words(2), 800),
    "marked_triples": View("a mark among three words", MARKS, _marks_among_words(3), 1200),
    "capital_pairs": View("where capitals stand", CAPITALS, _capital_pairs, 150),
    "capitalised_words": View(
        "function words that take a capital", CAPITALS, _capitalised_words, 250
    ),
}


def view_named(name: str) -> View:
    """A view of an aspect, or else one of the registry's."""
    return ASPECT_VIEWS.get(name) or VIEWS[name]
