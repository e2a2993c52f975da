"""Character classes and case folding, as lookup tables indexed by code point."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry import kernel
from samehand.stylometry.core.scripts import UNSPACED_RUN

_UNSEEN, SPACE, PUNCTUATION, APOSTROPHE, SEPARATOR, DIGIT, MARK, LOWER, UPPER, UNSPACED = range(10)
"""Each letter of a script without spaces is UNSPACED, and is a token."""

_USUAL = bytes([ord("\n"), *range(0x20, 0x7F)])
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_JOINERS = "\u200c\u200d"

# Filled in as characters are met: asking Unicode about all of them would take a second.
_kinds = np.zeros(0x110000, np.uint8)
_folded = np.zeros(0x110000, np.uint64)


def _kind_of(char: str) -> int:
    category = unicodedata.category(char)
    if category[0] == "L":
        if UNSPACED_RUN.match(char):
            return UNSPACED
        return UPPER if category in ("Lu", "Lt") else LOWER
    if category[0] == "M" or char in _JOINERS:
        return MARK
    if category[0] == "N":
        return DIGIT
    if category[0] in "ZC":
        return SPACE
    if char in "'’":
        return APOSTROPHE
    return SEPARATOR if char in ".,:" else PUNCTUATION


def fold_case(char: str) -> str:
    """Lowercases one character to one character, so that offsets do not change."""
    return "σ" if char == "ς" else char.lower()[0]


def unusual(text: str) -> str:
    """The characters other than printable ASCII and the line feed, in their order.

    In the Latin alphabet they are few, so a slow search among them is a quick test of the whole.
    """
    data = text.encode("utf-8", "surrogatepass").translate(None, _USUAL)
    return data.decode("utf-8", "surrogatepass")


def has_long_number(text: str) -> bool:
    """Whether the text has six digits in a row, ignoring a telephone number's punctuation."""
    if not any(map(text.__contains__, "0123456789")):
        return False
    data = text.encode("ascii", "ignore").translate(_DIGITS_AS_ZERO)
    return data.count(b"0") >= 6 and b"000000" in data.translate(None, b" ./-()")


def code_points(text: str) -> NDArray[np.intp]:
    """Returns the text as an array of Unicode code points."""
    return np.frombuffer(text.encode("utf-32-le", "replace"), "<u4").astype(np.intp)


def classify(points: NDArray[np.intp]) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]:
    """Returns each character's class, and its code point with case folded and digits zeroed."""
    if kernel.loops:
        kinds, folded = np.empty(len(points), np.uint8), np.empty(len(points), np.uint64)
        unseen = kernel.loops.classify(points, _kinds, _folded, kinds, folded)
        if not unseen:
            return kinds, folded

    kinds = _kinds.take(points)
    if not kinds.all():
        for point in set(points[kinds == _UNSEEN].tolist()):
            kind = _kind_of(chr(point))
            _folded[point] = ord("0" if kind == DIGIT else fold_case(chr(point)))
            _kinds[point] = kind
        kinds = _kinds.take(points)
    return kinds, _folded.take(points)
