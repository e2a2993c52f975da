"""The input and output records of a screening."""

from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from samehand.stylometry.core.records import Document, Problem


class HandInStatus(StrEnum):
    """Whether a hand-in was compared with its student's earlier work, or why not."""

    COMPARED = "compared"
    NO_EARLIER_WORK = "no earlier work"
    NO_HAND_IN = "no hand-in"
    UNUSABLE = "unusable"
    COPIED = "copied"
    """Too little is left to compare, once what other files have is taken out."""


class Reason(StrEnum):
    """Why a hand-in is flagged."""

    ANOTHER_STUDENT = "same as another student's"
    OWN_EARLIER_WORK = "own earlier work"
    STYLE = "style"


class SharedPassage(NamedTuple):
    """A stretch of a hand-in that also occurs in another student's file, or in earlier work."""

    author: str
    document: str
    is_hand_in: bool
    words: int
    text: str


class CopyFinding(NamedTuple):
    """The finding that most of a hand-in also occurs in other files."""

    reason: Reason
    share: float
    sources: tuple[str, ...]
    """Those files, the closest first."""


@dataclass(frozen=True)
class Paper:
    """One of a student's files: a hand-in, or a piece of earlier work."""

    author: str
    name: str
    """Its path within its corpus."""
    is_hand_in: bool
    document: Document | None = None
    """None if the file cannot be used; ``warnings`` then says why."""
    language: str | None = None
    properties: dict[str, Any] = field(default_factory=dict)
    """The file's metadata. It is shown, and is no part of any score."""
    warnings: tuple[str, ...] = ()
    passages: tuple[SharedPassage, ...] = ()
    """Those of a hand-in that other files have too, the longest first."""
    copy: CopyFinding | None = None
    as_read: Document | None = None
    """``document`` before it was cleaned, from which habits are quoted."""

    @property
    def title(self) -> str:
        """What the pages call it: its assignment and its file's name."""
        return self.document.name if self.document else self.name

    @property
    def text(self) -> str:
        return self.document.text if self.document else ""


@dataclass(frozen=True)
class Student:
    """A student's cleaned papers, in the order of their names."""

    author: str
    language: str
    earlier: tuple[Paper, ...]
    hand_ins: tuple[Paper, ...]

    @property
    def usable_papers(self) -> list[Paper]:
        return [paper for paper in (*self.earlier, *self.hand_ins) if paper.document]

    @property
    def earlier_documents(self) -> list[Document]:
        return [paper.document for paper in self.earlier if paper.document]


class Suggestion(NamedTuple):
    """A name on a hand-in and a name on earlier work that may be one student's."""

    name: str
    earlier_name: str


@dataclass(frozen=True)
class Finding:
    """A line of ``screening.jsonl`` and a row of ``screening.csv``; see docs/screening.md."""

    author: str
    document: str | None
    rank: int = 0
    flagged: bool = False
    log10_lr: float | None = None
    closest: str | None = None
    warnings: tuple[str, ...] = ()
    status: HandInStatus = HandInStatus.COMPARED
    fit: float | None = None
    """The z-score of the hand-in's score among the swapped pairs'."""
    group: int | None = None
    same_hand_as: tuple[str, ...] = ()
    shares_with: tuple[str, ...] = ()
    words: int = 0
    earlier_words: int = 0
    language: str | None = None
    section: int = 0
    properties: dict[str, Any] = field(default_factory=dict)
    page: str | None = None
    reason: Reason | None = None
    copied_share: float | None = None
    copied_from: tuple[str, ...] = ()

    @property
    def is_copy(self) -> bool:
        """Whether it is flagged for its words, and not for its style."""
        return self.copied_share is not None

    def to_json(self) -> dict[str, Any]:
        """The fields as a dictionary of JSON values."""
        return asdict(self)


class Dossier(NamedTuple):
    """A finding, with the papers and texts that its page needs."""

    finding: Finding
    hand_in: Paper | None
    earlier: tuple[Paper, ...]
    problem: Problem | None = None
    """What the verifier is given, without the class's prompts, if there is text on both sides."""
    questioned: str = ""
    known: tuple[str, ...] = ()
    """The texts as they are measured. Either side may have none."""

    @property
    def source(self) -> Problem | None:
        """``problem`` with its texts as they were read."""
        if not (self.problem and self.hand_in and self.hand_in.as_read):
            return None
        known = tuple(paper.as_read for paper in self.earlier if paper.document and paper.as_read)
        return replace(self.problem, known=known, questioned=self.hand_in.as_read)

    def changed(self, **fields: Any) -> "Dossier":
        """The dossier with these fields of its finding replaced."""
        return self._replace(finding=replace(self.finding, **fields))


class SectionReport(NamedTuple):
    """The threshold of one section, and its expected errors."""

    section: int
    language: str
    compared: int
    flagged: int
    honest_flagged: float | None = None
    """How many of the flagged are expected to be the student's own work."""
    outsiders: float | None = None
    """The estimated share of hand-ins by someone else."""
    swaps: int = 0
    swaps_caught: int = 0
    flag_below: float | None = None
    """The log10 ratio under which a hand-in is flagged."""
