"""A text's length, on the scale on which it matters."""

import math

_TYPICAL_WORDS, _FEWEST_WORDS, _MOST_WORDS = 700, 30, 10_000


def log_length(words: float) -> float:
    """0 for a text of typical length; constant beyond the lengths that make a difference."""
    return math.log(min(max(words, _FEWEST_WORDS), _MOST_WORDS) / _TYPICAL_WORDS)
