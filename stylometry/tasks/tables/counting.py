"""Cuts texts into the rows of a frequency table, and counts their features."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import nsmallest
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText
from samehand.stylometry.filtering.copies import text_digest
from samehand.stylometry.text.tokens import Tokens, count_words

MAX_ROWS_COMPARED = 2000
_MAX_FEATURES = 20_000
_MAX_TREES = 100
_MAX_RANDOM_SAMPLES = 10_000  # From each text.
_MAX_WORDS_DRAWN = 100_000_000  # From all texts together.
_EVERYONE_ELSE = "*"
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
        if self.top > _MAX_FEATURES:
            raise InputError(f"--top: a table has {_MAX_FEATURES:,} columns at most")
        if (self.random_samples or 0) > _MAX_RANDOM_SAMPLES:
            raise InputError(f"--random-samples: a text gives {_MAX_RANDOM_SAMPLES:,} rows at most")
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
        if not (len(self.consensus) == len(numbers) == 3 and numbers[1] <= _MAX_FEATURES):
            raise InputError(
                "--consensus: expected the fewest features, the most and the step, each from 1 to "
                f"{_MAX_FEATURES:,}"
            )
        if not 2 <= (trees := len(self.consensus_counts)) <= _MAX_TREES:
            raise InputError(f"--consensus: gives {trees} tree(s), and needs 2 to {_MAX_TREES}")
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
        if rows * max(self.sample or 0, self.top) > _MAX_WORDS_DRAWN:
            raise InputError(
                f"--random-samples: {rows:,} rows would have over {_MAX_WORDS_DRAWN:,} words or "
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
        return ", ".join("the others" if x == _EVERYONE_ELSE else x for x in self.zeta[group])

    def group_of(self, author: str | None) -> int | None:
        """Which of Zeta's groups an author is in: 0, 1 or neither."""
        for name in (author, _EVERYONE_ELSE) if author else ():
            for number, group in enumerate(self.zeta):
                if name in group:
                    return number
        return None


def parse_zeta_groups(
    groups: Iterable[str | Iterable[str]], authors: Collection[str]
) -> tuple[tuple[str, ...], ...]:
    """Zeta's groups as lists of names. A string is one author, or several with commas between."""
    found = []
    for group in [groups] if isinstance(groups, str) else groups:
        if isinstance(group, str):
            group = [group] if group in authors else map(str.strip, group.split(","))
        found.append(tuple(group))
        for name in found[-1]:
            if name not in authors and name != _EVERYONE_ELSE:
                some = ", ".join(sorted(authors)[:10]) or "none"
                raise InputError(f"--zeta: no author is called {name!r}; the corpus names {some}")
    return tuple(found)


# --- Counting


class RowCounts(NamedTuple):
    """The feature counts of a text or a sample of it, which become one row."""

    text: str
    """The id of the text that it comes from."""
    number: int | None
    author: str | None
    words: int
    counts: Counter[str]


class FrequencyRow(NamedTuple):
    text: str
    number: int | None
    author: str | None
    words: int
    frequencies: NDArray[np.float64]
    """Each column's share of all the features in this row, listed or not."""

    @property
    def id(self) -> str:
        """The text's id, and the sample's number if it is one."""
        return self.text if self.number is None else f"{self.text}#{self.number}"


@dataclass
class Totals:
    """How often each feature occurs in some rows, and in how many of them."""

    rows: int = 0
    words: int = 0
    occurrences: Counter[str] = field(default_factory=Counter)
    rows_with: Counter[str] = field(default_factory=Counter)

    def add(self, sampled: RowCounts) -> None:
        self.rows += 1
        self.words += sampled.words
        self.occurrences.update(sampled.counts)
        self.rows_with.update(sampled.counts.keys())

    def merge(self, other: "Totals") -> None:
        self.rows += other.rows
        self.words += other.words
        self.occurrences.update(other.occurrences)
        self.rows_with.update(other.rows_with)


def words_of(text: str) -> list[str]:
    """The words in lower case, without numbers or marks.

    >>> words_of("Don't pay 3.50, Ann!")
    ["don't", 'pay', 'ann']
    """
    tokens = Tokens(text)
    spans = zip(*(at[tokens.words].tolist() for at in (tokens.starts, tokens.ends)), strict=True)
    return [text[start:end].lower() for start, end in spans]


def features_of(words: Sequence[str], options: TableOptions) -> list[str]:
    """Every feature in turn. Among characters, ``_`` stands for the space between words."""
    size = options.size
    if options.counts_words:
        return [" ".join(words[at : at + size]) for at in range(len(words) - size + 1)]
    letters = "_".join(words)
    return [letters[at : at + size] for at in range(len(letters) - size + 1)]


def samples_of(text: CorpusText, options: TableOptions, seed: int) -> list[RowCounts]:
    """The rows of a cleaned text; none if it is shorter than a sample."""
    (words, length), size = _words_and_length(text), options.sample
    if size is None:
        return [
            RowCounts(text.work, None, text.author, length, Counter(features_of(words, options)))
        ]
    if length < size:
        return []
    if options.random_samples is None:
        parts = (features_of(part, options) for part in _slices(words, length, size))
    else:
        # Features are drawn, not words, so that no run joins words that never stood together.
        features = np.array(features_of(words, options), object)
        rng = np.random.default_rng([seed, text_digest(text.document.text)])
        drawn = round(len(features) * size / length)
        turns = range(options.random_samples)
        parts = (rng.choice(features, drawn, replace=False).tolist() for _ in turns)
    return [
        RowCounts(text.work, number, text.author, size, Counter(part))
        for number, part in enumerate(parts, 1)
    ]


def zeta_slices(text: CorpusText, options: TableOptions) -> Iterator[tuple[int, RowCounts]]:
    """The slices of a text that is in one of Zeta's groups. A short text is one slice."""
    group = options.group_of(text.author)
    if group is not None:
        (words, length), size = _words_and_length(text), options.zeta_slice
        for part in _slices(words, length, size) or [words]:
            counts = Counter(features_of(part, options))
            yield group, RowCounts(text.work, None, text.author, min(length, size), counts)


def _words_and_length(text: CorpusText) -> tuple[list[str], int]:
    """Returns a text's words and its length, which differ in a script without spaces."""
    return words_of(text.document.text), count_words(text.document.text)


def _slices(words: list[str], length: int, size: int) -> list[list[str]]:
    edges = [at * len(words) // max(length, 1) for at in range(0, length + 1, size)]
    return [words[start:end] for start, end in pairwise(edges)]


def features_to_count(totals: Totals, options: TableOptions) -> list[str]:
    """The table's columns, and after those any more features that the consensus tree needs."""
    if totals.rows <= MAX_ROWS_COMPARED:
        options = replace(options, top=max(options.top, options.consensus_counts[-1]))
    return columns_from(totals, options)


def columns_from(totals: Totals, options: TableOptions) -> list[str]:
    """Returns the most frequent features that culling leaves. Ties are broken alphabetically."""
    needed = options.culling * totals.rows
    kept = (name for name, rows in totals.rows_with.items() if 100 * rows >= needed)
    return nsmallest(options.top, kept, key=lambda name: (-totals.occurrences[name], name))


def row_of(sampled: RowCounts, columns: Sequence[str]) -> FrequencyRow:
    """The relative frequencies of the chosen features."""
    counts = np.array([sampled.counts[name] for name in columns], np.float64)
    shares = counts / max(sampled.counts.total(), 1)
    return FrequencyRow(sampled.text, sampled.number, sampled.author, sampled.words, shares)
