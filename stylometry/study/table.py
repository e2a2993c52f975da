"""A table of numeric features with an author, and perhaps a work, for each row."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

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
