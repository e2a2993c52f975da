"""What ``samehand segment`` finds in one document. Words are counted from 0, ends excluded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from samehand.stylometry.tasks.segmenting.sections import Position

_MAX_RANKED = 3


class Extent(NamedTuple):
    """The location of a run of words: by word, by character, and by section and line."""

    start_word: int
    end_word: int
    start_character: int
    end_character: int
    start: Position
    end: Position
    """The position of its last word."""

    def fields(self) -> dict[str, Any]:
        """Its `_PLACE_FIELDS`."""
        return dict(zip(_PLACE_FIELDS, (*self[:4], *self.start, *self.end), strict=True))


_PLACE_FIELDS = (*Extent._fields[:4], "start_section", "start_line", "end_section", "end_line")


class ScoredSpan(NamedTuple):
    """A run of words, scored against each candidate."""

    place: Extent
    ratios: dict[str, float]
    """The log10 LRs, highest first. A candidate who could not be compared is missing."""

    @property
    def author(self) -> str | None:
        """The first candidate, if the words are more like theirs than a stranger's."""
        return next((name for name, ratio in self.ratios.items() if ratio > 0), None)


class Stretch(NamedTuple):
    """A run of words by one author, whose number is ``hand``."""

    place: Extent
    hand: int
    change_log10_lr: float | None
    """Its ratio against the stretch before it."""
    log10_lr: float | None = None
    """Its ratio against the known texts, or the first candidate."""
    verdict: str | None = None
    """Whether the known author wrote it: ``same``, ``different`` or ``undecided``."""
    attributed: ScoredSpan | None = None

    def row(self) -> dict[str, Any]:
        """Its fields in ``segments.jsonl``."""
        row = {**self.place.fields(), **dict(zip(self._fields[1:-1], self[1:-1], strict=True))}
        if self.attributed:
            first = list(self.attributed.ratios.items())[:_MAX_RANKED]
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
    windows: list[ScoredSpan]
    sections: list[ScoredSpan]


class Ruler(NamedTuple):
    """The tick marks of a figure's axis."""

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

    def ranked(self, runs: Sequence[ScoredSpan]) -> Iterator[list[object]]:
        """A row of `RANKED_FIELDS` for each of some runs and each candidate."""
        for place, ratios in runs:
            for rank, (name, ratio) in enumerate(ratios.items(), 1):
                yield [self.id, *place.fields().values(), name, ratio, rank]


RANKED_FIELDS = ("document", *_PLACE_FIELDS, "candidate", "log10_lr", "rank")
