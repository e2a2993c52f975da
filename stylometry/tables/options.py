"""What a frequency table counts, and in which parts of the texts."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from samehand.stylometry.core.errors import InputError

MOST_FEATURES, MOST_ROWS_COMPARED, MOST_TREES = 20_000, 2000, 100
MOST_RANDOM_SAMPLES, MOST_WORDS_DRAWN = 10_000, 100_000_000
"""From each text, and from all texts together."""
EVERYONE_ELSE = "*"
DELTAS = {"burrows": "Burrows's Delta", "eder": "Eder's Delta", "cosine": "Cosine Delta"}
_FEATURES = re.compile(r"words?(?:[-_]([1-3]))?|char(?:acter)?s?[-_]([1-6])")


@dataclass(frozen=True)
class TableOptions:
    """The options of ``samehand table``. Raises `InputError` for one that makes no sense."""

    features: str = "words"
    top: int = 100
    culling: float = 0
    """A feature must occur in this percentage of the rows."""
    sample: int | None = None
    """The words in a row. None gives a row for each whole text."""
    random_samples: int | None = None
    """Draws this many rows from each text, instead of cutting it up."""
    zeta: tuple[tuple[str, ...], ...] = ()
    """No groups, or two: each is some authors' names."""
    zeta_slice: int = 2000
    distance: str = "burrows"
    """Which of `DELTAS` the trees are grown from."""
    consensus: tuple[int, ...] = (100, 1000, 100)
    """The fewest features of the consensus's trees, the most, and the step between them."""
    consensus_strength: float = 0.5

    def __post_init__(self) -> None:
        if not _FEATURES.fullmatch(str(self.features)):
            raise InputError(
                f"--features: {self.features!r} is unknown; use words, words-2, words-3, "
                "or characters-1 to characters-6"
            )
        for name in ("top", "sample", "random_samples", "zeta_slice"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and value > 0):
                flag = name.replace("_", "-")
                raise InputError(f"--{flag}: expected a whole number above 0, got {value!r}")
        if self.top > MOST_FEATURES:
            raise InputError(f"--top: a table has {MOST_FEATURES:,} columns at most")
        if (self.random_samples or 0) > MOST_RANDOM_SAMPLES:
            raise InputError(f"--random-samples: a text gives {MOST_RANDOM_SAMPLES:,} rows at most")
        if not (self.culling == 0 or 1 <= self.culling <= 100):
            raise InputError(f"--culling is a percentage from 1 to 100, not {self.culling}")
        if self.random_samples and not self.sample:
            raise InputError("--random-samples needs --sample, the number of words in each")
        if self.zeta and (len(self.zeta) != 2 or not all(self.zeta)):
            raise InputError("--zeta compares two groups of authors")
        if self.zeta and (both := set(self.zeta[0]) & set(self.zeta[1])):
            raise InputError(f"--zeta: {min(both)} is in both groups")
        self._check_trees()

    def _check_trees(self) -> None:
        if self.distance not in DELTAS:
            raise InputError(f"--distance: {self.distance!r} is none of {', '.join(DELTAS)}")
        numbers = [each for each in self.consensus if isinstance(each, int) and each > 0]
        if not (len(self.consensus) == len(numbers) == 3 and numbers[1] <= MOST_FEATURES):
            raise InputError(
                "--consensus: expected the fewest features, the most and the step, each from 1 to "
                f"{MOST_FEATURES:,}"
            )
        if not 2 <= (trees := len(self.consensus_counts)) <= MOST_TREES:
            raise InputError(f"--consensus: gives {trees} tree(s), and needs 2 to {MOST_TREES}")
        if not 0.5 <= self.consensus_strength <= 1:
            raise InputError(
                f"--consensus-strength is from 0.5 to 1, not {self.consensus_strength}"
            )

    @property
    def consensus_counts(self) -> range:
        """How many features each tree of the consensus has."""
        fewest, most, step = self.consensus
        return range(fewest, most + 1, step)

    def check_size(self, texts: int) -> None:
        """Raises `InputError` if the random samples of so many texts would not fit in memory."""
        rows = texts * (self.random_samples or 0)
        if rows * max(self.sample or 0, self.top) > MOST_WORDS_DRAWN:
            raise InputError(
                f"--random-samples: {rows:,} rows would have over {MOST_WORDS_DRAWN:,} words or "
                "cells in all; draw fewer"
            )

    @property
    def counts_words(self) -> bool:
        """Whether the features are runs of words, and not of characters."""
        return self.features.startswith("word")

    @property
    def size(self) -> int:
        """How many words or characters make one feature."""
        return int(self.features[-1]) if self.features[-1].isdigit() else 1

    def group_name(self, group: int) -> str:
        """What one of Zeta's groups is called in a heading."""
        return ", ".join("the others" if x == EVERYONE_ELSE else x for x in self.zeta[group])

    def group_of(self, author: str | None) -> int | None:
        """Which of Zeta's groups an author is in: 0, 1 or neither."""
        for name in (author, EVERYONE_ELSE) if author else ():
            for number, group in enumerate(self.zeta):
                if name in group:
                    return number
        return None


def groups_among(
    groups: Iterable[str | Iterable[str]], authors: Collection[str]
) -> tuple[tuple[str, ...], ...]:
    """Zeta's groups as lists of names. A string is one author, or several parted by commas."""
    found = []
    for group in [groups] if isinstance(groups, str) else groups:
        if isinstance(group, str):
            group = [group] if group in authors else map(str.strip, group.split(","))
        found.append(tuple(group))
        for name in found[-1]:
            if name not in authors and name != EVERYONE_ELSE:
                some = ", ".join(sorted(authors)[:10]) or "none"
                raise InputError(f"--zeta: no author is called {name!r}; the corpus names {some}")
    return tuple(found)
