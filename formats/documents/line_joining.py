"""Joins printed lines into paragraphs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from samehand.stylometry.text.lines import Hyphenation, halves

_TIGHT_END = re.compile(r"\S[-‐–—/]$")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u2e80-\u9fff\uff00-\uffef]")


class LineJoiner:
    """Takes all of a document's paragraphs, each as its printed lines."""

    def __init__(self, paragraphs: list[list[str]]) -> None:
        self._paragraphs = paragraphs
        pairs = [pair for lines in paragraphs for pair in pairwise(lines)]
        breaks = [parts for pair in pairs if (parts := halves(*pair))]
        everything = "\n".join(line for lines in paragraphs for line in lines)
        self._hyphenation = Hyphenation(everything, breaks, len(pairs))
        tight_dashes = len(re.findall(r"\S—\S", everything))
        self._sets_dashes_tight = tight_dashes >= everything.count(" — ")

    def joined(self) -> Iterator[str]:
        """Each paragraph on one line."""
        for lines in self._paragraphs:
            yield "".join(self._with_joint(*pair) for pair in pairwise(lines)) + lines[-1]

    def _with_joint(self, line: str, following: str) -> str:
        if line.endswith("\xad"):
            return line[:-1]
        if parts := halves(line, following):
            return line[:-1] + self._hyphenation.joint(*parts)
        is_tight = (
            _TIGHT_END.search(line[-2:])
            or (following[0] == "—" and self._sets_dashes_tight)
            or (_UNSPACED_SCRIPT.match(line[-1]) and _UNSPACED_SCRIPT.match(following))
        )
        return line if is_tight else line + " "
