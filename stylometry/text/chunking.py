"""Cuts a cleaned text into parts of nearly equal length."""

import math
from itertools import pairwise

# A script without spaces offers none within reach, and is cut where the count falls.
_REACH = 40


def word_edge(text: str, position: int) -> int:
    """The space or line end nearest to ``position``."""
    start = max(position - _REACH, 0)
    before = max(text.rfind(space, start, position + 1) for space in " \n")
    after = [text.find(space, position, position + _REACH) for space in " \n"]
    spaces = [space for space in (before, *after) if space >= 0]
    return min(spaces, key=lambda space: abs(space - position), default=position)


def equal_chunks(text: str, count: int) -> list[str]:
    """Splits a text at spaces into up to ``count`` chunks of nearly equal length."""
    cuts = [0, *(word_edge(text, len(text) * i // count) for i in range(1, count)), len(text)]
    return [chunk for start, end in pairwise(cuts) if (chunk := text[start:end].strip())]


def spread_passages(text: str, size: int, most: int) -> list[str]:
    """Returns up to ``most`` evenly spaced passages of up to ``size`` characters."""
    count = math.ceil(len(text) / size)
    if count <= most:
        return equal_chunks(text, count)
    starts = [(len(text) - size) * (2 * i + 1) // (2 * most) for i in range(most)]
    return [text[word_edge(text, at) : word_edge(text, at + size)].strip() for at in starts]


def sampled(text: str, most: int, passages: int) -> str:
    """Shortens a long text to about ``most`` characters, in evenly spaced passages."""
    if len(text) <= most:
        return text
    return " ".join(spread_passages(text, most // passages, passages))
