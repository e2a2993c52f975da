"""Takes classmates' names and wording out of a page that leaves the integrity office."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import lxml.html

from samehand.stylometry.filtering.words import Words

CLASSMATE = "[a classmate]"
NOT_QUOTED = "[not quoted, since a classmate's file has these words too]"
# Shorter word sequences are common to most essays on one subject.
_NGRAM_WORDS = 6
_QUOTATIONS = "//*[contains(@class, 'quote')] | //span[@dir='auto']"
# The other places where a page shows text that is not its own, such as the names of files.
_GIVEN_TEXT = "//bdi | //pre | //*[@class='habit' or @class='name' or @class='warnings']"
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_NAME = 3
_SHORTEST_NUMBER = 6
_MAX_NAME_WORDS = 4
# Part of a name, such as Will, is an ordinary word if this many texts have it in lower case.
_ORDINARY_USES = 3


class Redactor:
    """Hides a student's classmates in a page.

    Parameters
    ----------
    shown
        The names of the student and the examiner. No part of them is hidden on its own.
    names, texts
        The classmates' names, and the texts of their files.

    Examples
    --------
    >>> page = Redactor("Ann Lee", ["Bo Kim"], []).redacted(b"<bdi>Ann met Bo: kimbo.txt</bdi>")
    >>> page.splitlines()[1]
    b'<bdi>Ann met [a classmate]: [a classmate].txt</bdi>'
    """

    def __init__(self, shown: str, names: Iterable[str], texts: Sequence[str]) -> None:
        self._ngrams = {ngram for text in texts for ngram in _ngram_hashes(text)}
        texts_with = Counter(word for text in texts for word in set(_WORD.findall(text)))
        self._shown = set(_WORD.findall(shown.lower()))
        self._names: set[str] = set()
        unspaced = set()
        for name in names:
            parts = _WORD.findall(name.lower())
            words = [part for part in parts if not part.isdigit()]
            # With and without an id, and each word alone.
            self._names.update(filter(_is_distinctive, ["".join(parts), *_spellings(words)]))
            self._names.update(w for w in words if len(w) > 1 and texts_with[w] < _ORDINARY_USES)
            # Scripts without capitals, such as Chinese, often have no space around a name.
            unspaced |= {w for w in words if len(w) > 1 and w == w.upper()} - self._shown
        longest_first = sorted(unspaced, key=lambda name: (-len(name), name))
        self._unspaced = re.compile("|".join(longest_first) or "(?!)")

    def redacted(self, page: bytes) -> bytes:
        """Removes the names, and any quotation that shares a 6-gram with a classmate's text."""
        root = lxml.html.fromstring(page.decode())
        for element in root.xpath(_QUOTATIONS):
            if not self._ngrams.isdisjoint(_ngram_hashes(element.text_content())):
                element[:], element.text = [], NOT_QUOTED
        for text in root.xpath(f"({_QUOTATIONS} | {_GIVEN_TEXT})//text()"):
            if text != NOT_QUOTED:
                place = "tail" if text.is_tail else "text"
                setattr(text.getparent(), place, self._without_names(text))
        return lxml.html.tostring(root, encoding="utf-8", doctype="<!doctype html>")

    def _without_names(self, text: str) -> str:
        for size in range(_MAX_NAME_WORDS, 0, -1):
            words, hidden_from = list(_WORD.finditer(text)), len(text)
            for first in reversed(range(len(words) - size + 1)):
                some = words[first : first + size]
                start, end = some[0].start(), some[-1].end()
                if end <= hidden_from and self._is_name([word[0].lower() for word in some]):
                    text, hidden_from = f"{text[:start]}\0{text[end:]}", start
        return self._unspaced.sub("\0", text).replace("\0", CLASSMATE)

    def _is_name(self, words: list[str]) -> bool:
        if self._shown.issuperset(words) or (words[1:] and min(map(len, words)) < 2):
            return False
        return not self._names.isdisjoint(_spellings(words))


def _spellings(words: list[str]) -> list[str]:
    """Joins a name without spaces, as Canvas does, with the surname at either end."""
    return ["".join(each) for each in (words, words[1:] + words[:1], words[-1:] + words[:-1])]


def _ngram_hashes(text: str) -> Iterable[int]:
    codes = Words(text).codes.tolist()
    return map(hash, zip(*(codes[start:] for start in range(_NGRAM_WORDS)), strict=False))


def _is_distinctive(name: str) -> bool:
    """False for a name such as "7" or "b", which would hide ordinary words and figures."""
    if not name.isascii():
        return len(name) > 1
    return len(name) >= (_SHORTEST_NUMBER if name.isdigit() else _SHORTEST_NAME)
