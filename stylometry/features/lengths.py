"""A text's length on a logarithmic scale, as an input to calibration."""

import math

_TYPICAL_WORDS, _FEWEST_WORDS, _MOST_WORDS = 700, 30, 10_000


def log_length(words: float) -> float:
    """Returns the clipped logarithm of a length, which is 0 for a typical text."""
    return math.log(min(max(words, _FEWEST_WORDS), _MOST_WORDS) / _TYPICAL_WORDS)
