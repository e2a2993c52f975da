"""An account's posts as one text, without the lines that other accounts have posted too."""

import hashlib
from collections.abc import Container, Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

from samehand.stylometry.prose.words import RUN_WORDS, Words
from samehand.stylometry.text.cleaning import clean
from samehand.stylometry.text.detection import detect
from samehand.stylometry.verifier.settings import VerifierSettings


class Post(NamedTuple):
    """One post. An account's posts are pooled in the order of their ``position``."""

    account: str
    text: str
    position: tuple[int, ...] = ()


class Posted(NamedTuple):
    """All that an account has posted. Its style can be worked out again from this alone."""

    account: str
    posts: list[str]
    language: str
    lines: list[int]
    """The distinct `line_keys` of its cleaned text."""


def with_posts(
    earlier: Posted | None, posts: Iterable[Post], settings: VerifierSettings
) -> Posted | None:
    """The account with these posts added; None if it has them all. Equal texts count once."""
    ordered = sorted(posts, key=lambda post: (post.position, post.text))
    known = earlier.posts if earlier else []
    texts = list(dict.fromkeys([*known, *(post.text for post in ordered)]))
    if len(texts) == len(known):
        return None
    text = cleaned(texts, settings)
    lines = sorted(set(line_keys(text)) - {0})
    return Posted(ordered[0].account, texts, settings.language or detect(text), lines)


def cleaned(posts: Iterable[str], settings: VerifierSettings) -> str:
    """The posts as one text, as ``verify`` pools and cleans a sender's messages."""
    return clean("\n".join(posts), settings.cleaning)[0]


def line_keys(text: str) -> list[int]:
    """A hash of each line's words, whatever their case, marks and numbers; 0 for a short line.

    >>> one, two, short = line_keys("Win 5 cars, click here\\nwin 70 cars: CLICK here!\\nme too")
    >>> one == two != 0, short
    (True, 0)
    """
    words = Words(text)
    ends = words.starts.searchsorted([0, *accumulate(len(line) + 1 for line in text.split("\n"))])
    return [
        int.from_bytes(hashlib.sha256(words.codes[start:end].tobytes()).digest()[:8]) >> 1
        if end - start >= RUN_WORDS
        else 0
        for start, end in pairwise(ends.tolist())
    ]


def without_lines(text: str, shared: Container[int]) -> tuple[str, dict[int, str]]:
    """The text without the lines that have these keys, and those lines by their keys."""
    lines = list(zip(line_keys(text), text.split("\n"), strict=True))
    kept = "\n".join(line for key, line in lines if key not in shared)
    return kept, {key: line for key, line in lines if key in shared}
