"""The listing of a corpus: each text's location, author and work, before any text is read."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from samehand.formats.inputs.batching import TARGET_BATCHES, in_batches
from samehand.formats.inputs.problem_sets.locations import ProblemLocation
from samehand.formats.messages import Export
from samehand.formats.parsing.rows import Place, RowFile
from samehand.formats.storage import limits
from samehand.formats.storage.files import Storage

_BATCHES_OF_AN_EXPORT = 4
"""Kept small, since each batch may have to read the whole export."""


class Submitter(NamedTuple):
    """The student who handed a file in, as far as its path tells."""

    name: str
    system: str = ""
    """The learning management system whose download it is in, if any."""
    id: str = ""
    folder: str = ""
    """The download's folder, which identifies the assignment."""
    full_name: str = ""
    """The student's real name, if ``name`` is a user name."""

    @property
    def names(self) -> list[str]:
        """The name, and the full name if there is one."""
        return [self.name, self.full_name] if self.full_name else [self.name]


@dataclass(frozen=True, slots=True)
class CorpusEntry:
    """One text: a file, a table's row, a mail, pooled messages or a problem's document."""

    path: str
    author: str | None
    work: str
    size: int
    language: str | None = None
    genre: str | None = None
    id: str = ""
    """Its name within the corpus: a file's path without the extension, or a row's id or number."""
    table: RowFile | None = None
    places: tuple[Place, ...] = ()
    """Its rows in ``table``; without a table, its position in an mbox or in ``export``."""
    problem: tuple[ProblemLocation, int] | None = None
    """The problem in a table to which it belongs, and which of that problem's documents it is."""
    is_message: bool = False
    is_loose: bool = False
    """Whether the file is in no author's folder, so that only its name can give its author."""
    submitter: Submitter | None = None
    export: Export | None = None
    """The message export that it is pooled from. ``places[0].offset`` indexes the pooled texts."""


@dataclass(frozen=True, slots=True)
class CorpusListing:
    """The entries of a corpus, sorted by author and work."""

    path: str
    entries: list[CorpusEntry]
    notes: list[str] = field(default_factory=list)
    """For the user: what was merged or left out."""
    parts: tuple[str, ...] = ()
    """The corpora's paths, if several were joined. ``path`` then names them all."""

    @classmethod
    def joined(cls, listings: Sequence["CorpusListing"]) -> "CorpusListing":
        """Merges corpora. Equal author names mean one author, and a repeated file counts once."""
        if len(listings) == 1:
            return listings[0]
        found: dict[object, CorpusEntry] = {}
        for number, listing in enumerate(listings, 1):
            # Each term may have its essay.docx, and they are different works.
            taken = {entry.work for entry in found.values()}
            for entry in listing.entries:
                work = f"{entry.work} ({number})" if entry.work in taken else entry.work
                key = entry.path, entry.places, entry.problem
                found.setdefault(key, replace(entry, work=work))
        entries = sorted(found.values(), key=lambda e: (e.author or "", e.work, e.path))
        parts = tuple(listing.path for listing in listings)
        notes = [note for listing in listings for note in listing.notes]
        return cls(", ".join(parts), entries, notes, parts)

    @property
    def paths(self) -> list[str]:
        """The path of each corpus in it."""
        return list(self.parts or [self.path])

    @property
    def approximate_bytes(self) -> int:
        """The size of all its texts."""
        return sum(entry.size for entry in self.entries)

    def without_senders(self, senders: Collection[str]) -> "CorpusListing":
        """Drops these senders' messages, so that a chat can be the reference for its own case."""
        kept = [each for each in self.entries if not (each.export and each.author in senders)]
        return replace(self, entries=kept)

    def in_file_order(self) -> list[CorpusEntry]:
        """Sorts the entries into the order in which they are quickest to read."""
        return sorted(self.entries, key=lambda entry: (entry.path, entry.places))

    def batches(self, storage: Storage) -> Iterator[list[CorpusEntry]]:
        """Groups the entries into enough batches to keep many workers busy."""
        max_bytes = min(limits.MEGABYTE, self.approximate_bytes // TARGET_BATCHES)
        if all(entry.export for entry in self.entries):
            max_bytes = self.approximate_bytes // _BATCHES_OF_AN_EXPORT
        return in_batches(storage, self.in_file_order(), math.inf, max_bytes)


_MAX_NAMED = 1000
"""The most names in one note, which is a single line of ``run.json``."""


def add_note(notes: list[str], what: str, names: Sequence[str], between: str = ", ") -> None:
    """Adds one line, such as ``2 file(s) left out: a, b``, if there are any ``names``."""
    if not names:
        return
    named = between.join(names[:_MAX_NAMED])
    if len(names) > _MAX_NAMED:
        named += f" and {len(names) - _MAX_NAMED:,} more"
    notes.append(f"{len(names):,} {what}: {named}")


def qualified_work(author: str | None, title: str) -> str:
    """Prefixes a title with its author, which makes it unique in the corpus."""
    return title if not author or title.startswith(f"{author}/") else f"{author}/{title}"
