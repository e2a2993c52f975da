"""Spares the methods from cutting one text into tokens again and again."""

from functools import lru_cache

from samehand.stylometry.text.tokens import Tokens

# The tokens of a longer text take too much memory to be left lying about.
_MOST_KEPT_CHARACTERS = 500_000
_latest = lru_cache(maxsize=1)(Tokens)


def tokens_of(text: str) -> Tokens:
    """``Tokens(text)``, remembered for the latest text."""
    return _latest(text) if len(text) <= _MOST_KEPT_CHARACTERS else Tokens(text)
