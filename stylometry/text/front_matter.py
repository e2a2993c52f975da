"""Finds where a work's own prose begins, past its title, author's name and contents."""

import re

from samehand.stylometry.core.scripts import unspaced_words
from samehand.stylometry.text.borrowed import strip_gutenberg

_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_PROSE_WORDS = 25
_SEARCHED_SHARE, _LEAST_SEARCHED = 0.1, 300
_PARAGRAPH_CHARACTERS = 1_000  # Enough of a paragraph to tell whether it is prose.
_BOOK_CHARACTERS, _DEDICATION_CHARACTERS = 100_000, 2_000


def prose_of(text: str) -> str:
    """A work without Project Gutenberg's notices and its own front matter."""
    return skip_front_matter(strip_gutenberg(text)[0])


def skip_front_matter(text: str) -> str:
    """Drops what precedes the first paragraph of prose, if that lies in the first tenth.

    A book loses 2,000 characters more, since dedications and publishers' notes are prose too.
    """
    text = text.replace("\r\n", "\n")
    searched = max(int(len(text) * _SEARCHED_SHARE), _LEAST_SEARCHED)
    start = 0
    for paragraph in _PARAGRAPH.finditer(text, 0, searched + _PARAGRAPH_CHARACTERS):
        if paragraph.start() <= searched and _is_prose(paragraph[0]):
            start = paragraph.start()
            break
    if len(text) > _BOOK_CHARACTERS:
        start += _DEDICATION_CHARACTERS
        start += max(text[start : start + _DEDICATION_CHARACTERS].find("\n"), 0)
    return text[start:]


def _is_prose(paragraph: str) -> bool:
    words = paragraph.split()
    capitalised = sum(1 for word in words if word[0].isupper() or word[0].isdigit())
    is_long = len(words) + unspaced_words(paragraph) >= _PROSE_WORDS
    return is_long and capitalised < len(words) / 2
