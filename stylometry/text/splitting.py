"""Splits a text into sentences, or into parts of nearly equal length."""

import math
from itertools import pairwise

import numpy as np

from samehand.stylometry.core.arrays import Positions
from samehand.stylometry.text import tokens as ch
from samehand.stylometry.text.hashing import Codes, contains
from samehand.stylometry.text.tokens import Tokens

# How far to look for a space. Where there is none, as in Chinese, the cut is at the position
# itself.
_REACH = 40


def nearest_space(text: str, position: int) -> int:
    """The space or line end nearest to ``position``."""
    start = max(position - _REACH, 0)
    before = max(text.rfind(space, start, position + 1) for space in " \n")
    after = [text.find(space, position, position + _REACH) for space in " \n"]
    spaces = [space for space in (before, *after) if space >= 0]
    return min(spaces, key=lambda space: abs(space - position), default=position)


def equal_chunks(text: str, count: int) -> list[str]:
    """Splits a text at spaces into up to ``count`` chunks of nearly equal length."""
    cuts = [0, *(nearest_space(text, len(text) * i // count) for i in range(1, count)), len(text)]
    return [chunk for start, end in pairwise(cuts) if (chunk := text[start:end].strip())]


def spread_passages(text: str, size: int, most: int) -> list[str]:
    """Returns up to ``most`` evenly spaced passages of up to ``size`` characters."""
    count = math.ceil(len(text) / size)
    if count <= most:
        return equal_chunks(text, count)
    starts = [(len(text) - size) * (2 * i + 1) // (2 * most) for i in range(most)]
    return [text[nearest_space(text, at) : nearest_space(text, at + size)].strip() for at in starts]


def sampled(text: str, most: int, passages: int) -> str:
    """Shortens a long text to about ``most`` characters, in evenly spaced passages."""
    if len(text) <= most:
        return text
    return " ".join(spread_passages(text, most // passages, passages))


# --- Sentences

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

    lowercase_follows = tokens.first_kinds[after] == ch.LOWER
    # The letters of a script without case are of the kind LOWER too.
    lowercase_follows &= np.array([chr(point).islower() for point in marks[after].tolist()], bool)
    unspaced = tokens.ends[stops] == tokens.starts[stops + 1]
    after_stop = contains(_STOPS, marks[stops - 1])
    dotted = on_word & (marks[np.maximum(before - 1, 0)] == _FULL_STOP)
    dotted &= tokens.ends[before] - tokens.starts[before] == 1
    ends &= ~(lowercase_follows & (unspaced | after_stop | dotted))
    return np.unique(np.concatenate([after[ends], words[:1], _after_thai_spaces(tokens)]))


def _after_thai_spaces(tokens: Tokens) -> Positions:
    """Thai and Lao have no full stop. A space ends a sentence or a clause."""
    firsts = tokens.points.take(tokens.starts)
    is_thai = (firsts >= _THAI_AND_LAO.start) & (firsts < _THAI_AND_LAO.stop) & tokens.is_word
    is_spaced = tokens.ends[:-1] < tokens.starts[1:]
    return 1 + np.flatnonzero(is_thai[:-1] & is_thai[1:] & is_spaced & (firsts[:-1] != _THAI_DITTO))
