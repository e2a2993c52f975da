"""What ``samehand segment`` finds in one document. Words are counted from 0, ends excluded."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from samehand.stylometry.core.records import SAME_LINE, Document, Landmark
from samehand.stylometry.text.headings import BOOK, divisions_in, lone_number
from samehand.stylometry.text.tokens import count_words

# --- Cites a place in a document by its chapter, act or scene, and its line there.

Headings = dict[int, list[tuple[int, str]]]
_PAGE_CHARACTERS = 4000
_LINE = re.compile(r"^.*\S.*", re.MULTILINE)
_FEWEST_WORDS = 20
"""A heading with fewer before the next is a line of the table of contents."""
_VERSE_CHARACTERS, _SHARE_OF_VERSES = 80, 0.8


class Position(NamedTuple):
    """A place that can be cited."""

    section: str
    """Such as ``Act 2, Scene 1``; empty before the first heading."""
    line: int
    """The edition's number, or else counted from 1 in the section, without empty lines."""


class Sections:
    """A document's sections, from the landmarks that its reader left or else from its headings.

    Attributes
    ----------
    starts : list of (int, str)
        The character at which each section starts, and its name. Empty if there are none.
    is_verse : bool
        Whether most lines are short and begin with a capital.
    """

    def __init__(self, document: Document) -> None:
        text, lines = document.text, list(_LINE.finditer(document.text))
        self._line_starts = [line.start() for line in lines]
        landmarks = _placed(document.landmarks, text, lines)
        headings = {} if document.landmarks else _headings(text, lines)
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
        """The position of a character."""
        return self._positions[max(bisect(self._line_starts, character) - 1, 0)]

    def round_lines(self) -> list[tuple[int, str]]:
        """The first character and the number of up to ten lines with round numbers."""
        steps = (factor * 10**power for power in count() for factor in (1, 2, 5))
        step = next(step for step in steps if 10 * step >= len(self._positions))
        lines = zip(self._line_starts, self._positions, strict=True)
        return [(start, f"{at.line:,}") for start, at in lines if at.line % step == 0][:10]


def _placed(
    landmarks: Sequence[Landmark], text: str, lines: Sequence[re.Match[str]]
) -> dict[int, list[Landmark]]:
    """The landmarks by their line in the whole text."""
    firsts = [at for at, x in enumerate(lines) if not at or text.endswith("\n\n", 0, x.start())]
    placed = defaultdict(list)
    for mark in landmarks:
        if mark.paragraph < len(firsts):
            placed[firsts[mark.paragraph] + mark.line].append(mark)
    return placed


def _headings(text: str, lines: Sequence[re.Match[str]]) -> Headings:
    """The divisions that each heading opens, by its line.

    Numbers alone serve where no chapter is named, if they are further apart than pages are.
    """

    def found_by(recognise: Callable[[str], list[tuple[int, str]]]) -> Headings:
        found = {at: opened for at, line in enumerate(lines) if (opened := recognise(line[0]))}
        wrapped = {at for at in found if at and _runs_on(lines[at - 1], lines[at])}
        return {at: found[at] for at in found if at not in wrapped or at - 1 in found}

    headings = found_by(divisions_in)
    if sum(opened[-1][0] > BOOK for opened in headings.values()) < 2:
        numbers = _without_contents(found_by(lone_number), text, lines)
        is_roman = all(opened[0][1].isalpha() for opened in numbers.values())
        if is_roman or len(text) > _PAGE_CHARACTERS * len(numbers):
            headings = dict(sorted((headings | numbers).items()))
    headings = _without_contents(headings, text, lines)
    return headings if len(headings) > 1 else {}


def _runs_on(before: re.Match[str], line: re.Match[str]) -> bool:
    """Whether a line only continues a sentence that was wrapped."""
    last = before[0].rstrip()[-1]
    return line.start() == before.end() + 1 and (last.islower() or last in ",;-")


def _without_contents(headings: Headings, text: str, lines: Sequence[re.Match[str]]) -> Headings:
    places, kept, listed = list(headings), {}, set()
    to_come, follows_contents = Counter(opened[-1] for opened in headings.values()), False
    for at, following in zip(places, [*places[1:], None], strict=False):
        division = headings[at][-1]
        to_come[division] -= 1
        under = text[lines[at].end() : lines[following].start() if following else None]
        is_parent = following is not None and headings[following][0][0] > division[0]
        is_empty = not is_parent and count_words(under, _FEWEST_WORDS) < _FEWEST_WORDS
        # A preface may follow the last line of the contents.
        is_last_listed = follows_contents and to_come[division] > 0 and division not in listed
        follows_contents = is_empty or is_last_listed
        if follows_contents:
            listed.add(division)
        else:
            kept[at] = headings[at]
    return kept


# --- What ``samehand segment`` finds in one document. Words are counted from 0, ends excluded.

_MOST_RANKED = 3


class Extent(NamedTuple):
    """Where a run of words is, in every way in which it may be cited."""

    start_word: int
    end_word: int
    start_character: int
    end_character: int
    start: Position
    end: Position
    """Of its last word."""

    def fields(self) -> dict[str, Any]:
        """Its `PLACE_FIELDS`."""
        return dict(zip(PLACE_FIELDS, (*self[:4], *self.start, *self.end), strict=True))


PLACE_FIELDS = (*Extent._fields[:4], "start_section", "start_line", "end_section", "end_line")


class Weighed(NamedTuple):
    """A run of words, weighed against each candidate."""

    place: Extent
    ratios: dict[str, float]
    """The log10 LRs, highest first. A candidate who could not be compared is missing."""

    @property
    def author(self) -> str | None:
        """The first candidate, if the words are more like theirs than a stranger's."""
        return next((name for name, ratio in self.ratios.items() if ratio > 0), None)


class Stretch(NamedTuple):
    """Words of the document that have one hand."""

    place: Extent
    hand: int
    change_log10_lr: float | None
    """Against the stretch before it."""
    log10_lr: float | None = None
    """Against the known texts, or the first candidate."""
    verdict: str | None = None
    """Whether the known author wrote it: ``same``, ``different`` or ``undecided``."""
    attributed: Weighed | None = None

    def row(self) -> dict[str, Any]:
        """Its fields in ``segments.jsonl``."""
        row = {**self.place.fields(), **dict(zip(self._fields[1:-1], self[1:-1], strict=True))}
        if self.attributed:
            first = list(self.attributed.ratios.items())[:_MOST_RANKED]
            row["author"] = self.attributed.author
            row["ranking"] = [{"author": name, "log10_lr": ratio} for name, ratio in first]
        return row


class RollingPoint(NamedTuple):
    """A point of the rolling score, with the words that were read for it.

    With known texts, those words are weighed against them. Without, the words before ``word`` are
    weighed against those from it on.
    """

    word: int
    start_word: int
    end_word: int
    log10_lr: float | None
    section: str = ""
    line: int = 1


class RollingAttribution(NamedTuple):
    """A document's windows and sections, weighed against the candidates."""

    candidates: list[str]
    size: int
    step: int
    windows: list[Weighed]
    sections: list[Weighed]


class Ruler(NamedTuple):
    """The places by which a figure's axis is marked."""

    unit: str
    """``section``, ``line`` or ``word``."""
    marks: list[tuple[int, str]]
    """The first word of each, and its name."""


@dataclass(frozen=True)
class Segmented:
    """All that was found in one document."""

    id: str
    sha256: str
    language: str
    words: int
    """As ``samehand read`` counts them."""
    is_verse: bool
    ruler: Ruler
    stretches: list[Stretch]
    rolling: list[RollingPoint]
    warnings: list[str]
    attribution: RollingAttribution | None = None

    def rows(self) -> list[dict[str, Any]]:
        """Its lines of ``segments.jsonl``."""
        return [{"document": self.id, **stretch.row()} for stretch in self.stretches]

    def summary(self) -> dict[str, Any]:
        """Its entry in ``summary.json``."""
        found = self.attribution
        return {
            "document": self.id,
            "language": self.language,
            "words": self.words,
            "hands": len({stretch.hand for stretch in self.stretches}),
            "joins": [stretch.place.start_word for stretch in self.stretches[1:]],
            **({"window": found.size, "step": found.step} if found else {}),
        }

    def ranked(self, runs: Sequence[Weighed]) -> Iterator[list[object]]:
        """A row of `RANKED_FIELDS` for each of some runs and each candidate."""
        for place, ratios in runs:
            for rank, (name, ratio) in enumerate(ratios.items(), 1):
                yield [self.id, *place.fields().values(), name, ratio, rank]


RANKED_FIELDS = ("document", *PLACE_FIELDS, "candidate", "log10_lr", "rank")
