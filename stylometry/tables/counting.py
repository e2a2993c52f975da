"""Cuts texts into a table's rows, and counts their features under the spelling that they have."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import nsmallest
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.records import CorpusText
from samehand.stylometry.features.fingerprints import text_digest
from samehand.stylometry.tables.options import MOST_ROWS_COMPARED, TableOptions
from samehand.stylometry.text.tokens import Tokens, count_words


class Sampled(NamedTuple):
    """A text, or a sample of it: what becomes one row."""

    text: str
    """The id of the text that it comes from."""
    number: int | None
    author: str | None
    words: int
    counts: Counter[str]


class FrequencyRow(NamedTuple):
    """A row of the table."""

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

    def add(self, sampled: Sampled) -> None:
        """Counts one more row."""
        self.rows += 1
        self.words += sampled.words
        self.occurrences.update(sampled.counts)
        self.rows_with.update(sampled.counts.keys())

    def merge(self, other: "Totals") -> None:
        """Takes in the totals of other rows."""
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


def samples_of(text: CorpusText, options: TableOptions, seed: int) -> list[Sampled]:
    """The rows of a cleaned text; none if it is shorter than a sample."""
    (words, length), size = _words_and_length(text), options.sample
    if size is None:
        return [Sampled(text.work, None, text.author, length, Counter(features_of(words, options)))]
    if length < size:
        return []
    if options.random_samples is None:
        parts = (features_of(part, options) for part in _slices(words, length, size))
    else:
        # Features are drawn, not words, so that no run joins words that never stood together.
        features = np.array(features_of(words, options), object)
        chance = np.random.default_rng([seed, text_digest(text.document.text)])
        drawn = round(len(features) * size / length)
        turns = range(options.random_samples)
        parts = (chance.choice(features, drawn, replace=False).tolist() for _ in turns)
    return [
        Sampled(text.work, number, text.author, size, Counter(part))
        for number, part in enumerate(parts, 1)
    ]


def zeta_slices(text: CorpusText, options: TableOptions) -> Iterator[tuple[int, Sampled]]:
    """The slices of a text that is in one of Zeta's groups. A short text is one slice."""
    group = options.group_of(text.author)
    if group is not None:
        (words, length), size = _words_and_length(text), options.zeta_slice
        for part in _slices(words, length, size) or [words]:
            counts = Counter(features_of(part, options))
            yield group, Sampled(text.work, None, text.author, min(length, size), counts)


def _words_and_length(text: CorpusText) -> tuple[list[str], int]:
    """In a script without spaces each letter is a feature, but a word takes more than one."""
    return words_of(text.document.text), count_words(text.document.text)


def _slices(words: list[str], length: int, size: int) -> list[list[str]]:
    edges = [at * len(words) // max(length, 1) for at in range(0, length + 1, size)]
    return [words[start:end] for start, end in pairwise(edges)]


def features_to_count(totals: Totals, options: TableOptions) -> list[str]:
    """The table's columns, and after those any more features that the consensus tree needs."""
    if totals.rows <= MOST_ROWS_COMPARED:
        options = replace(options, top=max(options.top, options.consensus_counts[-1]))
    return columns_from(totals, options)


def columns_from(totals: Totals, options: TableOptions) -> list[str]:
    """The most frequent features that culling leaves. Ties go by the alphabet."""
    needed = options.culling * totals.rows
    kept = (name for name, rows in totals.rows_with.items() if 100 * rows >= needed)
    return nsmallest(options.top, kept, key=lambda name: (-totals.occurrences[name], name))


def row_of(sampled: Sampled, columns: Sequence[str]) -> FrequencyRow:
    """The relative frequencies of the chosen features."""
    counts = np.array([sampled.counts[name] for name in columns], np.float64)
    shares = counts / max(sampled.counts.total(), 1)
    return FrequencyRow(sampled.text, sampled.number, sampled.author, sampled.words, shares)
