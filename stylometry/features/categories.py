"""The twelve feature categories of Halvani, Steinebach and Zimmermann (2013)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field

from samehand.stylometry.core.arrays import Positions
from samehand.stylometry.core.settings import Settings
from samehand.stylometry.features.views import FeatureOccurrences, TaggedText, Units
from samehand.stylometry.text import tokens as ch
from samehand.stylometry.text.hashing import SpanCoder, contains
from samehand.stylometry.text.languages import Language
from samehand.stylometry.text.splitting import sentence_starts

# The paper writes "all" for no limit.
Limit = Annotated[int | None, BeforeValidator(lambda value: None if value == "all" else value)]


class Parameters(Settings):
    """One category's numbers. `Category.defaults` says which of them it takes."""

    n: int | None = Field(default=None, ge=1, le=20, description="Length of the n-grams")
    k: int | None = Field(
        default=None, ge=1, le=20, description="Letters, or in F8 words, that are taken"
    )
    top: Limit = Field(
        default=None, ge=1, description="How many of the most frequent; null for all"
    )


class CountingSettings(Settings):
    """The config keys that say how every category is counted."""

    lowercase: bool = Field(default=True, description="Ignore case (F2 never does)")
    cross_words: bool = Field(default=False, description="Letter n-grams run across words")
    punctuation_tokens: bool = Field(default=True, description="Marks count as tokens in F9 to F12")
    short_tokens: Literal["keep", "skip"] = Field(
        default="keep", description="In F4 and F5, `keep` or `skip` words shorter than k"
    )
    adjacent_function_words: bool = Field(
        default=False,
        description="In F7 the words must be neighbours; otherwise others are passed over",
    )
    fallback_function_words: int = Field(
        default=100, ge=1, description="In a language without a list, this many most frequent words"
    )


@dataclass(frozen=True)
class CategoryInput:
    """A text, with its language and the settings that apply to all its categories."""

    reading: TaggedText
    language: Language
    settings: CountingSettings

    @property
    def coder(self) -> SpanCoder:
        """Hashes spans of the text, with or without regard to case."""
        tokens = self.reading.tokens
        return tokens.caseless if self.settings.lowercase else tokens.cased

    @property
    def sequence(self) -> Positions:
        """The tokens of which n-grams are made: all of them, or only the words."""
        tokens = self.reading.tokens
        return np.arange(len(tokens)) if self.settings.punctuation_tokens else tokens.words

    def units(
        self, which: Positions, prefix: int | None = None, suffix: int | None = None
    ) -> Units:
        """The tokens ``which``, each cut to its first ``prefix`` or last ``suffix`` letters."""
        tokens = self.reading.tokens
        whole = tokens.starts[which], tokens.ends[which]
        starts = np.maximum(whole[0], whole[1] - suffix) if suffix else whole[0]
        ends = np.minimum(whole[1], whole[0] + prefix) if prefix else whole[1]

        def spell(index: int) -> str:
            letters = tokens.text[starts[index] : ends[index]]
            return letters.lower() if self.settings.lowercase else letters

        return Units(self.coder.spans(starts, ends), *whole, spell)

    def words_of_at_least(self, letters: int | None) -> Positions:
        """The words, without the shorter ones if the settings say to skip those."""
        tokens = self.reading.tokens
        if self.settings.short_tokens == "keep":
            return tokens.words
        return np.flatnonzero(tokens.is_word & (tokens.ends - tokens.starts >= (letters or 1)))


def _punctuation(text: CategoryInput, _: Parameters) -> FeatureOccurrences:
    kinds, folded = text.reading.tokens.kinds, text.reading.tokens.folded
    marks = np.flatnonzero((kinds >= ch.PUNCTUATION) & (kinds <= ch.SEPARATOR))
    if text.language.punctuation:
        listed = np.sort(ch.code_points("".join(text.language.punctuation)))
        marks = marks[contains(listed, text.reading.tokens.points[marks])]
    return FeatureOccurrences(folded[marks], 1, firsts=marks)


def _letters(text: CategoryInput, _: Parameters) -> FeatureOccurrences:
    tokens = text.reading.tokens
    letters = np.flatnonzero(tokens.kinds >= ch.MARK)
    return FeatureOccurrences(tokens.points[letters].astype(np.uint64), 1, firsts=letters)


def _letter_ngrams(text: CategoryInput, parameters: Parameters) -> FeatureOccurrences:
    tokens, size, caseless = text.reading.tokens, parameters.n or 1, text.settings.lowercase
    letters = np.flatnonzero(tokens.kinds >= ch.MARK)
    firsts = letters[: max(len(letters) - size + 1, 0)]
    if text.settings.cross_words:
        values = tokens.folded if caseless else tokens.points.astype(np.uint64)
        codes = SpanCoder(values[letters]).windows(size)
        return FeatureOccurrences(codes, size, firsts=firsts, caseless=caseless)
    firsts = firsts[letters[size - 1 :] - firsts == size - 1]
    return FeatureOccurrences(text.coder.spans(firsts, firsts + size), size, None, firsts, caseless)


def _prefixes(text: CategoryInput, parameters: Parameters) -> FeatureOccurrences:
    return text.units(text.words_of_at_least(parameters.k), prefix=parameters.k).ngrams(1)


def _suffixes(text: CategoryInput, parameters: Parameters) -> FeatureOccurrences:
    return text.units(text.words_of_at_least(parameters.k), suffix=parameters.k).ngrams(1)


def _function_word_ngrams(text: CategoryInput, parameters: Parameters) -> FeatureOccurrences:
    words, size = text.reading.tokens.words, parameters.n or 1
    ranks = np.flatnonzero(text.reading.is_function[words])
    firsts = None
    if text.settings.adjacent_function_words:
        lasts = ranks[size - 1 :]
        firsts = np.flatnonzero(lasts - ranks[: len(lasts)] == size - 1)
    return text.units(words[ranks]).ngrams(size, firsts)


def _sentence_openings(text: CategoryInput, parameters: Parameters) -> FeatureOccurrences:
    """Sentences whose first k words are all function words."""
    words, size = text.reading.tokens.words, parameters.k or 1
    starts = sentence_starts(text.reading.tokens, text.language.abbreviation_codes)
    firsts = words.searchsorted(starts)
    firsts = firsts[np.diff(firsts, append=len(words)) >= size]
    functional = text.reading.is_function[words[firsts[:, None] + np.arange(size)]].all(axis=1)
    return text.units(words).ngrams(size, firsts[functional])


def _token_ngrams(text: CategoryInput, parameters: Parameters) -> FeatureOccurrences:
    return text.units(text.sequence).ngrams(parameters.n or 1)


def _length_ngrams(text: CategoryInput, parameters: Parameters) -> FeatureOccurrences:
    tokens, which = text.reading.tokens, text.sequence
    starts, ends = tokens.starts[which], tokens.ends[which]
    lengths = (ends - starts).astype(np.uint64)
    return Units(lengths, starts, ends, lambda index: str(lengths[index])).ngrams(parameters.n or 1)


def _prefix_ngrams(text: CategoryInput, parameters: Parameters) -> FeatureOccurrences:
    return text.units(text.sequence, prefix=parameters.k).ngrams(parameters.n or 1)


def _suffix_ngrams(text: CategoryInput, parameters: Parameters) -> FeatureOccurrences:
    return text.units(text.sequence, suffix=parameters.k).ngrams(parameters.n or 1)


class Category(NamedTuple):
    """One kind of feature of the k-NN verifier, and how to find it in a text."""

    title: str
    find: Callable[[CategoryInput, Parameters], FeatureOccurrences]
    defaults: dict[str, int | None]
    """The parameters that it takes, set as in the paper's Table 4 where that has them."""


CATEGORIES = {
    "F1": Category("punctuation marks", _punctuation, {"top": 18}),
    "F2": Category("letters", _letters, {"top": None}),
    "F3": Category("letter n-grams", _letter_ngrams, {"n": 7, "top": 100}),
    "F4": Category("token prefixes", _prefixes, {"k": 2, "top": None}),
    "F5": Category("token suffixes", _suffixes, {"k": 3, "top": None}),
    "F6": Category("function words", _function_word_ngrams, {"top": None}),
    "F7": Category("function-word n-grams", _function_word_ngrams, {"n": 3, "top": None}),
    "F8": Category("sentence-opening function words", _sentence_openings, {"k": 1, "top": None}),
    "F9": Category("token n-grams", _token_ngrams, {"n": 2, "top": None}),
    "F10": Category("lengths of token n-grams", _length_ngrams, {"n": 3, "top": 160}),
    "F11": Category("prefixes of token n-grams", _prefix_ngrams, {"n": 3, "k": 2, "top": 200}),
    "F12": Category("suffixes of token n-grams", _suffix_ngrams, {"n": 3, "k": 3, "top": 200}),
}
