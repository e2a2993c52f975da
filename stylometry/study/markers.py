"""Cuts texts into parts, and turns the parts into rows of function-word and punctuation rates."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText
from samehand.stylometry.study.table import FeatureTable
from samehand.stylometry.text.cleaning import CleaningSettings, clean
from samehand.stylometry.text.detection import detect, prevailing
from samehand.stylometry.text.front_matter import skip_front_matter
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.tokens import Tokens

MIN_WORDS = 30
PER_WORDS = 1000
_DEFAULT_CLEANING = CleaningSettings.model_validate({})
# Quotation marks and italics depend on the edition, not the author.
_EDITION_MARKS = frozenset("'\"_「」『』")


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
        """The counts of one text."""
        usage = cls(languages=Counter([text.language]))
        for counts in text.counts:
            usage.tokens.update(counts)
        return usage

    @classmethod
    def total(cls, usages: Iterable["TokenCounts"]) -> "TokenCounts":
        """The sum of several."""
        total = cls()
        for usage in usages:
            total.tokens.update(usage.tokens)
            total.languages.update(usage.languages)
        return total


def cut_text(text: CorpusText, words: int, code: str | None = None) -> TextParts:
    """Parts of exactly ``words`` words, without the remainder; a shorter text is one part.

    If each work had its own length of part, a rare marker's rate would give the work away.
    """
    cleaned, _ = clean(skip_front_matter(text.document.text), _DEFAULT_CLEANING)
    tokens = Tokens(cleaned)
    if tokens.word_count < MIN_WORDS:
        raise InputError(f"has {tokens.word_count} words, and a study needs {MIN_WORDS} or more")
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


def choose_markers(usage: TokenCounts, count: int) -> tuple[str, ...]:
    """The most frequent function words and marks. Without a word list, any word may qualify."""
    function_words = frozenset(language(prevailing(usage.languages.elements())).function_words)

    def qualifies(token: str) -> bool:
        if _is_mark(token):
            return token not in _EDITION_MARKS
        return token in function_words if function_words else token[0].isalpha()

    ranked = sorted(filter(qualifies, usage.tokens), key=lambda t: (-usage.tokens[t], t))
    if not ranked:
        raise InputError("the training works hold no function word or mark; check --language")
    return tuple(ranked[:count])


def marker_rates(text: TextParts, markers: Sequence[str]) -> FeatureTable:
    """A row for each part, in occurrences per 1,000 words."""
    counts = np.array([[part.get(marker, 0) for marker in markers] for part in text.counts])
    # Rounded, so that a table written to a file holds the very numbers that were studied.
    rates = (counts * PER_WORDS / text.words_per_part).round(4)
    names = tuple(f"[{unicodedata.name(m).lower()}]" if _is_mark(m) else m for m in markers)
    return FeatureTable(
        names, rates, np.full(len(rates), text.author), np.full(len(rates), text.work)
    )


def _is_mark(token: str) -> bool:
    return len(token) == 1 and unicodedata.category(token).startswith("P")
