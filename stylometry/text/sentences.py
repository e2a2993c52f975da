"""Finds where sentences begin."""

import numpy as np

from samehand.stylometry.text import characters as ch
from samehand.stylometry.text.hashing import Codes, Positions, contains
from samehand.stylometry.text.tokens import Tokens

_STOPS = np.sort(ch.code_points(".!?…。！？؟۔।॥։።\u037e"))
_FULL_STOP, _SEMICOLON = ord("."), ord(";")
_THAI_AND_LAO = range(0xE00, 0xF00)
_THAI_DITTO = ord("ๆ")  # It repeats a word, and always has a space after it.
_GREEK_BLOCKS = ((0x370, 0x400), (0x1F00, 0x2000))


def sentence_starts(tokens: Tokens, abbreviations: Codes) -> Positions:
    """The tokens that are the first word of a sentence.

    After Greek letters ``;`` is the question mark; the raised dot ends no sentence. Opening marks
    such as ``¿`` are passed over. A full stop after an initial or an abbreviation ends nothing, and
    neither does a stop among other marks when a small letter follows (``"Why?" he said``).
    """
    words = tokens.words
    if not len(words):
        return words
    marks = tokens.points.take(tokens.starts)
    stops = np.flatnonzero(contains(_STOPS, marks) | (marks == _SEMICOLON))
    following = words.searchsorted(stops)
    inside = (following > 0) & (following < len(words))
    stops, following = stops[inside], following[inside]
    before, after = words[following - 1], words[following]

    greek = np.zeros(len(stops), bool)
    for low, high in _GREEK_BLOCKS:
        greek |= (marks[before] >= low) & (marks[before] < high)
    ends = (marks[stops] != _SEMICOLON) | greek

    on_word = (marks[stops] == _FULL_STOP) & (before == stops - 1)
    initial = (tokens.ends[before] - tokens.starts[before] == 1) & (marks[before] != ord("I"))
    initial &= tokens.first_kinds[before] == ch.UPPER
    ends &= ~(on_word & (initial | contains(abbreviations, tokens.codes[before])))

    small_follows = tokens.first_kinds[after] == ch.LOWER
    small_follows &= _has_capital(marks[after])
    unspaced = tokens.ends[stops] == tokens.starts[stops + 1]
    after_stop = contains(_STOPS, marks[stops - 1])
    dotted = on_word & (marks[np.maximum(before - 1, 0)] == _FULL_STOP)
    dotted &= tokens.ends[before] - tokens.starts[before] == 1
    ends &= ~(small_follows & (unspaced | after_stop | dotted))
    return np.unique(np.concatenate([after[ends], words[:1], _after_thai_spaces(tokens)]))


def _after_thai_spaces(tokens: Tokens) -> Positions:
    """Thai and Lao have no full stop. A space ends a sentence or a clause."""
    firsts = tokens.points.take(tokens.starts)
    is_thai = (firsts >= _THAI_AND_LAO.start) & (firsts < _THAI_AND_LAO.stop) & tokens.is_word
    is_spaced = tokens.ends[:-1] < tokens.starts[1:]
    return 1 + np.flatnonzero(is_thai[:-1] & is_thai[1:] & is_spaced & (firsts[:-1] != _THAI_DITTO))


def _has_capital(points: Positions) -> np.ndarray:
    """Whether the text has a capital letter. Scripts without case have none."""
    return np.array([chr(point).islower() for point in points.tolist()], bool)
