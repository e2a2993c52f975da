"""Takes classmates' names and wording out of a page that leaves the integrity office."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import lxml.html

from samehand.stylometry.prose.words import Words

CLASSMATE = "[a classmate]"
NOT_QUOTED = "[not quoted, since a classmate's file has these words too]"
# Shorter runs are common to most essays on one subject.
_RUN_WORDS = 6
_QUOTATIONS = "//*[contains(@class, 'quote')] | //span[@dir='auto']"
# The other places where a page shows text that is not its own, such as the names of files.
_GIVEN_TEXT = "//bdi | //pre | //*[@class='habit' or @class='name' or @class='warnings']"
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_NAME, _SHORTEST_NUMBER = 3, 6
# Part of a name, such as Will, is an ordinary word if so many texts have it in small letters.
_ORDINARY_IN = 3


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
        self._runs = {run for text in texts for run in _runs_of(text)}
        holders = Counter(word for text in texts for word in set(_WORD.findall(text)))
        kept = set(_WORD.findall(shown.lower()))
        patterns = set()
        for name in names:
            parts = _WORD.findall(name.lower())
            words = [part for part in parts if not part.isdigit()]
            # With and without an id, with the surname at either end, and each word alone.
            forms = [parts, words, words[1:] + words[:1], words[-1:] + words[:-1]]
            forms = [form for form in forms if _is_distinctive("".join(form))]
            forms += [[word] for word in words if len(word) > 1 and holders[word] < _ORDINARY_IN]
            patterns |= {_pattern(form) for form in forms if not kept.issuperset(form)}
        longest_first = sorted(patterns, key=lambda pattern: (-len(pattern), pattern))
        self._names = re.compile("|".join(longest_first) or "(?!)", re.IGNORECASE)

    def redacted(self, page: bytes) -> bytes:
        """The page without the names, and without quotations that a classmate's text has too."""
        root = lxml.html.fromstring(page.decode())
        for element in root.xpath(_QUOTATIONS):
            if not self._runs.isdisjoint(_runs_of(element.text_content())):
                element[:], element.text = [], NOT_QUOTED
        for text in root.xpath(f"({_QUOTATIONS} | {_GIVEN_TEXT})//text()"):
            if text != NOT_QUOTED:
                place = "tail" if text.is_tail else "text"
                setattr(text.getparent(), place, self._names.sub(CLASSMATE, text))
        return lxml.html.tostring(root, encoding="utf-8", doctype="<!doctype html>")


def _runs_of(text: str) -> Iterable[int]:
    codes = Words(text).codes.tolist()
    return map(hash, zip(*(codes[start:] for start in range(_RUN_WORDS)), strict=False))


def _is_distinctive(name: str) -> bool:
    """False for a name such as "7" or "b", which would hide ordinary words and figures."""
    if not name.isascii():
        return len(name) > 1
    return len(name) >= (_SHORTEST_NUMBER if name.isdigit() else _SHORTEST_NAME)


def _pattern(parts: list[str]) -> str:
    pattern = r"[\W_]*".join(map(re.escape, parts))
    has_case = parts[0].upper() != parts[0] or parts[0].isascii()
    # Scripts without capitals, such as Chinese, often have no space around a name.
    return rf"(?<![^\W_]){pattern}(?![^\W_])" if has_case else pattern
