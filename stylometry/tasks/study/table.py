"""A study's feature table, and how texts become its rows."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.text.cleaning import CleaningSettings, clean
from samehand.stylometry.text.headings import skip_front_matter
from samehand.stylometry.text.languages import commonest_language, detect, language
from samehand.stylometry.text.tokens import Tokens

UNKNOWN_WORK = ""
_MIN_WORDS = 30
_PER_WORDS = 1000
_DEFAULT_CLEANING = CleaningSettings.model_validate({})
# Quotation marks and italics depend on the edition, not the author.
_EDITION_MARKS = frozenset("'\"_「」『』")


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """Rows of feature values, each with its author and work.

    ``works`` holds names that no two authors share, or ``UNKNOWN_WORK`` in every row.
    """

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


# --- From texts to rows


@dataclass(frozen=True)
class TextParts:
    """A text cut into equal parts, with the counts of lower-cased tokens in each."""

    author: str
    work: str
    language: str
    words_per_part: int
    counts: tuple[dict[str, int], ...]


@dataclass
class TokenCounts:
    """Token counts and languages, added up over training texts."""

    tokens: Counter[str] = field(default_factory=Counter)
    languages: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, text: TextParts) -> "TokenCounts":
        counted = cls(languages=Counter([text.language]))
        for counts in text.counts:
            counted.tokens.update(counts)
        return counted

    @classmethod
    def total(cls, parts: Iterable["TokenCounts"]) -> "TokenCounts":
        total = cls()
        for counted in parts:
            total.tokens.update(counted.tokens)
            total.languages.update(counted.languages)
        return total


def cut_text(text: CorpusText, words: int, code: str | None = None) -> TextParts:
    """Cuts a text into parts of ``words`` words, and drops the rest. A short text is one part.

    If each work had its own length of part, a rare marker's rate would give the work away.
    """
    cleaned, _ = clean(skip_front_matter(text.document.text), _DEFAULT_CLEANING)
    tokens = Tokens(cleaned)
    if tokens.word_count < _MIN_WORDS:
        raise InputError(f"has {tokens.word_count} words, and a study needs {_MIN_WORDS} or more")
    strings = [string.lower() for string in tokens.strings()]
    size = min(words, len(tokens.words))
    edges = np.append(tokens.words, len(strings))[::size].tolist()
    return TextParts(
        text.author or "",
        text.work,
        code or text.language or detect(cleaned),
        size,
        tuple(dict(Counter(strings[start:stop])) for start, stop in pairwise(edges)),
    )


def choose_markers(counted: TokenCounts, count: int) -> tuple[str, ...]:
    """The most frequent function words and marks. Without a word list, any word may qualify."""
    function_words = frozenset(
        language(commonest_language(counted.languages.elements())).function_words
    )

    def qualifies(token: str) -> bool:
        if _is_mark(token):
            return token not in _EDITION_MARKS
        return token in function_words if function_words else token[0].isalpha()

    ranked = sorted(filter(qualifies, counted.tokens), key=lambda t: (-counted.tokens[t], t))
    if not ranked:
        raise InputError("the training works hold no function word or mark; check --language")
    return tuple(ranked[:count])


def marker_rates(text: TextParts, markers: Sequence[str]) -> FeatureTable:
    """A row for each part, in occurrences per 1,000 words."""
    counts = np.array([[part.get(marker, 0) for marker in markers] for part in text.counts])
    # Rounded, so that a table written to a file holds the very numbers that were studied.
    rates = (counts * _PER_WORDS / text.words_per_part).round(4)
    names = tuple(f"[{unicodedata.name(m).lower()}]" if _is_mark(m) else m for m in markers)
    return FeatureTable(
        names, rates, np.full(len(rates), text.author), np.full(len(rates), text.work)
    )


def _is_mark(token: str) -> bool:
    return len(token) == 1 and unicodedata.category(token).startswith("P")
