"""Finds a document's chapters, acts and scenes, to cite a place by its section and line."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

from samehand.stylometry.core.records import SAME_LINE, Document, Landmark
from samehand.stylometry.text.headings import BOOK, divisions_in, numbered_heading
from samehand.stylometry.text.tokens import count_words

_Headings = dict[int, list[tuple[int, str]]]
_PAGE_CHARACTERS = 4000
_LINE = re.compile(r"^.*\S.*", re.MULTILINE)
_MIN_WORDS = 20
"""A heading with fewer before the next is a line of the table of contents."""
_VERSE_CHARACTERS = 80
_SHARE_OF_VERSES = 0.8


class Position(NamedTuple):
    section: str
    """Such as ``Act 2, Scene 1``; empty before the first heading."""
    line: int
    """The edition's number, or else counted from 1 in the section, without empty lines."""


class Sections:
    """A document's sections, from the landmarks that its reader left or else from its headings.

    ``starts`` has each section's first character and name. ``is_verse`` says whether most lines are
    short and begin with a capital.
    """

    def __init__(self, document: Document) -> None:
        text, lines = document.text, list(_LINE.finditer(document.text))
        self._line_starts = [line.start() for line in lines]
        landmarks = _landmarks_by_line(document.landmarks, text, lines)
        headings = {} if document.landmarks else _find_headings(text, lines)
        self._positions: list[Position] = []
        self.starts: list[tuple[int, str]] = []
        path: dict[int, str] = {}
        number = 0
        for at, line in enumerate(lines):
            marks = landmarks.get(at, [])
            opened = headings.get(at) or [(x.depth, x.name) for x in marks if x.depth is not None]
            for depth, name in opened:
                path = {above: path[above] for above in path if above < depth} | {depth: name}
            section = ", ".join(filter(None, path.values()))
            if opened:
                number = 0
                self.starts.append((line.start(), section))
            given = [mark.number for mark in marks if mark.number is not None]
            if given and given[-1] != SAME_LINE:
                number = given[-1]
            elif not given and at not in headings:
                number += 1
            self._positions.append(Position(section, max(number, 1)))
        verses = sum(len(x[0]) < _VERSE_CHARACTERS and x[0].lstrip()[0].isupper() for x in lines)
        self.is_verse = verses > _SHARE_OF_VERSES * len(lines)

    def at(self, character: int) -> Position:
        return self._positions[max(bisect(self._line_starts, character) - 1, 0)]

    def round_lines(self) -> list[tuple[int, str]]:
        """The first character and the number of up to ten lines with round numbers."""
        steps = (factor * 10**power for power in count() for factor in (1, 2, 5))
        step = next(step for step in steps if 10 * step >= len(self._positions))
        lines = zip(self._line_starts, self._positions, strict=True)
        return [(start, f"{at.line:,}") for start, at in lines if at.line % step == 0][:10]


def _landmarks_by_line(
    landmarks: Sequence[Landmark], text: str, lines: Sequence[re.Match[str]]
) -> dict[int, list[Landmark]]:
    firsts = [at for at, x in enumerate(lines) if not at or text.endswith("\n\n", 0, x.start())]
    placed = defaultdict(list)
    for mark in landmarks:
        if mark.paragraph < len(firsts):
            placed[firsts[mark.paragraph] + mark.line].append(mark)
    return placed


def _find_headings(text: str, lines: Sequence[re.Match[str]]) -> _Headings:
    """The divisions that each heading opens, by its line.

    Numbers alone serve where no chapter is named, if they are further apart than pages are.
    """

    def found_by(recognise: Callable[[str], list[tuple[int, str]]]) -> _Headings:
        found = {at: opened for at, line in enumerate(lines) if (opened := recognise(line[0]))}
        wrapped = {at for at in found if at and _continues_sentence(lines[at - 1], lines[at])}
        return {at: found[at] for at in found if at not in wrapped or at - 1 in found}

    headings = found_by(divisions_in)
    if sum(opened[-1][0] > BOOK for opened in headings.values()) < 2:
        numbers = _without_contents(found_by(numbered_heading), text, lines)
        is_roman = all(opened[0][1].isalpha() for opened in numbers.values())
        if is_roman or len(text) > _PAGE_CHARACTERS * len(numbers):
            headings = dict(sorted((headings | numbers).items()))
    headings = _without_contents(headings, text, lines)
    return headings if len(headings) > 1 else {}


def _continues_sentence(before: re.Match[str], line: re.Match[str]) -> bool:
    """Whether a line only continues a sentence that was wrapped."""
    last = before[0].rstrip()[-1]
    return line.start() == before.end() + 1 and (last.islower() or last in ",;-")


def _without_contents(headings: _Headings, text: str, lines: Sequence[re.Match[str]]) -> _Headings:
    """Drops the headings that are lines of a table of contents."""
    places, kept, listed = list(headings), {}, set()
    to_come, follows_contents = Counter(opened[-1] for opened in headings.values()), False
    for at, following in zip(places, [*places[1:], None], strict=False):
        division = headings[at][-1]
        to_come[division] -= 1
        under = text[lines[at].end() : lines[following].start() if following else None]
        is_parent = following is not None and headings[following][0][0] > division[0]
        is_empty = not is_parent and count_words(under, _MIN_WORDS) < _MIN_WORDS
        # A preface may follow the last line of the contents.
        is_last_listed = follows_contents and to_come[division] > 0 and division not in listed
        follows_contents = is_empty or is_last_listed
        if follows_contents:
            listed.add(division)
        else:
            kept[at] = headings[at]
    return kept
