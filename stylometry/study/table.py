"""A study's data: the feature table, and a record of each input file."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from samehand.stylometry.core.records import Rejection

UNKNOWN_WORK = ""


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """``works`` holds names that no two authors share, or ``UNKNOWN_WORK`` in every row."""

    features: tuple[str, ...]
    values: np.ndarray
    authors: np.ndarray
    works: np.ndarray

    @classmethod
    def stack(cls, tables: Sequence["FeatureTable"]) -> "FeatureTable":
        """One table with the rows of all, which have the same features."""
        return cls(
            tables[0].features,
            np.vstack([table.values for table in tables]),
            np.concatenate([table.authors for table in tables]),
            np.concatenate([table.works for table in tables]),
        )

    def __len__(self) -> int:
        return len(self.values)

    @property
    def names_works(self) -> bool:
        """Whether each row says which work it is from."""
        return UNKNOWN_WORK not in self.works

    def take(self, rows: np.ndarray) -> "FeatureTable":
        """The rows that an array of positions or of booleans picks."""
        return FeatureTable(self.features, self.values[rows], self.authors[rows], self.works[rows])

    def by_authors(self, authors: Collection[str]) -> "FeatureTable":
        """The rows of these authors."""
        return self.take(np.isin(self.authors, list(authors)))

    def works_by_author(self) -> dict[str, list[str]]:
        """The names of each author's works."""
        return {
            author: np.unique(self.works[self.authors == author]).tolist()
            for author in np.unique(self.authors).tolist()
        }


@dataclass(frozen=True)
class InputFile:
    """One input file. ``author`` is empty for a feature table, and for a rejected text."""

    name: str
    sha256: str = ""
    author: str = ""
    work: str = ""
    language: str = ""
    is_short: bool = False
    notes: tuple[str, ...] = ()
    rejection: Rejection | None = None


def source_notes(sources: Sequence[InputFile], words: int) -> Iterator[str]:
    """Warnings about the input: unread or short texts, and mixed languages."""
    yield from sorted(note for source in sources for note in source.notes)
    if rejected := sum(source.rejection is not None for source in sources):
        yield f"{rejected} text(s) could not be used; rejected.jsonl says why"
    if short := sum(source.is_short for source in sources):
        yield f"{short} text(s) have under {words} words, and are one row each; see --words"
    languages = Counter(sorted(source.language for source in sources if source.language))
    if len(languages) > 1:
        counts = ", ".join(f"{count} {code}" for code, count in languages.most_common())
        yield f"the texts seem to be in several languages ({counts}), which can give authors away"
