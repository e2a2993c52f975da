"""Joins printed lines, telling a typesetter's hyphens from an author's.

There is no dictionary for every language, so the document is its own: how it writes a word
elsewhere, and whether it breaks words at all.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

_WORD = re.compile(r"[^\W\d_]+(?:[-‐][^\W\d_]+)*")
_BROKEN = re.compile(r"([^\W\d_]+(?:[-‐][^\W\d_]+)*)[-‐]$")
_TIGHT_END = re.compile(r"\S[-‐–—/]$")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u2e80-\u9fff\uff00-\uffef]")
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "sowie", "en", "of"}
_SHARE_OF_LINES_IF_HYPHENATED = 0.06
_SHARE_SOLID_IF_HYPHENATED = 0.15
"""Of the broken words, those that stand elsewhere without a hyphen."""
_LONGEST_WORD = 60


class LineJoiner:
    """Takes all of a document's paragraphs, each as its printed lines."""

    def __init__(self, paragraphs: list[list[str]]) -> None:
        self._paragraphs = paragraphs
        pairs = [pair for lines in paragraphs for pair in pairwise(lines)]
        breaks = [halves for pair in pairs if (halves := _halves(*pair))]
        everything = "\n".join(line for lines in paragraphs for line in lines)
        words = _WORD.finditer(everything) if breaks else ()
        self._words = Counter(word[0].lower() for word in words)
        self._words.subtract(half.lower() for halves in breaks for half in halves)
        compounds = [word.split("-") for word in +self._words if "-" in word]
        self._first_parts = Counter(parts[0] for parts in compounds)
        self._last_parts = Counter(parts[-1] for parts in compounds)
        solid = sum(1 for head, tail in breaks if self._is_used(head + tail))
        breaks_often = len(breaks) > 1 + _SHARE_OF_LINES_IF_HYPHENATED * len(pairs)
        self._is_hyphenated = breaks_often or solid > _SHARE_SOLID_IF_HYPHENATED * len(breaks)
        tight_dashes = len(re.findall(r"\S—\S", everything))
        self._sets_dashes_tight = tight_dashes >= everything.count(" — ")

    def joined(self) -> Iterator[str]:
        """Each paragraph on one line."""
        for lines in self._paragraphs:
            yield "".join(self._with_joint(*pair) for pair in pairwise(lines)) + lines[-1]

    def _with_joint(self, line: str, following: str) -> str:
        if line.endswith("\xad"):
            return line[:-1]
        if halves := _halves(line, following):
            head, tail = halves
            if (
                tail in _CONJUNCTIONS
                and not (self._is_hyphenated and tail == "en")
                and not self._is_used(head + tail)
            ):
                return line + " "  # As in "pre- and post-war".
            return line if self._keeps_hyphen(head, tail) else line[:-1]
        is_tight = (
            _TIGHT_END.search(line[-2:])
            or (following[0] == "—" and self._sets_dashes_tight)
            or (_UNSPACED_SCRIPT.match(line[-1]) and _UNSPACED_SCRIPT.match(following))
        )
        return line if is_tight else line + " "

    def _keeps_hyphen(self, head: str, tail: str) -> bool:
        if tail[0].isupper() and not head.isupper():
            return True
        if self._is_used(f"{head}-{tail}") or self._is_used(head + tail):
            return self._words[f"{head}-{tail}".lower()] > self._words[(head + tail).lower()]
        if not self._is_hyphenated:
            return True
        before, after = head.rpartition("-")[2].lower(), tail.partition("-")[0].lower()
        if self._is_used(before + after):
            return False
        is_word = [self._is_used(part) and len(part) > 2 for part in (before, after)]
        joins = [self._first_parts[before] > 0 and len(before) > 2, self._last_parts[after] > 0]
        if "-" in head + tail:
            return any(is_word)
        return (is_word[0] or joins[0]) and (is_word[1] or joins[1]) and any(joins)

    def _is_used(self, word: str) -> bool:
        return self._words[word.lower()] > 0


def _halves(line: str, following: str) -> tuple[str, str] | None:
    if not line.endswith(("-", "‐")):
        return None
    head, tail = _BROKEN.search(line[-_LONGEST_WORD:]), _WORD.match(following)
    return (head[1], tail[0]) if head and tail else None
