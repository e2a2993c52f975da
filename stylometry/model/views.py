"""The model's features: token n-grams in 16 feature sets ("views"), mapped by feature hashing.

No view depends on the detected language: short words stand in for function words, and suffixes for
parts of speech. Only the punctuation family and the view of names read punctuation or case, so a
text that loses them keeps its other views.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Flags, Positions
from samehand.stylometry.text import tokens as ch
from samehand.stylometry.text.hashing import Codes, contains, mix, ngrams
from samehand.stylometry.text.tokens import Tokens

FAMILIES = GRAMMAR, PUNCTUATION, WORDING = "grammar", "punctuation", "wording"
HASH_BITS = 18
"""Stored counts hold these hashes: a change to them, a view or a tally needs a new `VERSION`."""
VERSION = 1

_SHORT_WORD, _LONG_WORD = 4, 7
_HASH_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_ANY_WORD, _ANY_NUMBER = np.uint64(1), np.uint64(2)
_KATAKANA, _HANGUL = 0x30A0, range(0xAC00, 0xD7A4)
_CHINESE_FUNCTION_CHARACTERS = ch.code_points(
    "的了是我你他她它们們不在有这這那就也都和与與而之其以于於为為着著过過得地把被"
    "啊吧呢吗嗎呀哦嘛啦很还還又再才要会會能可没沒一个個些么麼什上下来來去到说說"
)
_CLOSING_MARKS = np.sort(ch.code_points(".,:;!?\"')]…—。，！？」』）"))
_CLAUSE_LENGTHS = np.array([1, 2, 4, 7, 12, 20])


class Occurrences(NamedTuple):
    """Each occurrence of a view's features, with the first and the last token that it spans."""

    codes: Codes
    first: Positions
    last: Positions

    def where(self, wanted: Flags) -> "Occurrences":
        """Selects occurrences by a mask."""
        at = wanted.nonzero()[0]  # Three times as quick as indexing with the flags.
        return Occurrences(self.codes.take(at), self.first.take(at), self.last.take(at))

    @property
    def hashes(self) -> NDArray[np.uint32]:
        """Each occurrence's column within its view."""
        return (mix(self.codes) * _HASH_MULTIPLIER >> np.uint64(64 - HASH_BITS)).astype(np.uint32)


class AnnotatedTokens:
    """A text's tokens, with the attributes that several views need."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        kinds, starts, ends = tokens.first_kinds, tokens.starts, tokens.ends
        self.all = np.arange(len(tokens))
        self.words = tokens.words
        self.is_mark = kinds < ch.DIGIT
        self.is_unspaced = kinds == ch.UNSPACED
        self.is_capital = kinds == ch.UPPER
        self.points = tokens.points.take(starts)
        self.letters = ends - starts
        if len(tokens) and self.points.max() >= _HANGUL.start:
            self.letters[(self.points >= _HANGUL.start) & (self.points < _HANGUL.stop)] *= 2
        self.is_short = tokens.is_word & (self.letters <= _SHORT_WORD)
        self.is_long = tokens.is_word & (self.letters >= _LONG_WORD)
        if self.is_unspaced.any():
            # Hiragana and a few Chinese characters serve grammar; two others make a long word.
            content = self.is_unspaced & (self.points >= _KATAKANA)
            content &= ~np.isin(self.points, _CHINESE_FUNCTION_CHARACTERS)
            self.is_short &= ~content
            self.is_long[:-1] |= content[:-1] & content[1:] & (ends[:-1] == starts[1:])

    @cached_property
    def ends_line(self) -> Flags:
        """Where a line ends with no closing mark, as messages do. Other line ends are layout."""
        feeds = self.tokens.line_feeds
        last = self.tokens.ends.searchsorted(feeds, "right") - 1
        last = last[last >= 0]
        found = np.zeros(len(self.tokens), bool)
        found[last[~contains(_CLOSING_MARKS, self.points[last])]] = True
        return found

    @cached_property
    def gaps(self) -> Codes:
        """What follows each token: 0 for nothing, 1 for a space, 2 for the end of a line."""
        spaced = self.tokens.kinds.take(self.tokens.ends, mode="clip") == ch.SPACE
        return spaced.astype(np.uint64) + self.ends_line

    @cached_property
    def is_pause(self) -> Flags:
        """Clause boundaries: punctuation, `ends_line`, and spaces in scripts such as Thai."""
        return self.is_mark | self.ends_line | self.is_unspaced & (self.gaps > 0)

    @cached_property
    def shapes(self) -> Codes:
        """Delexicalised tokens with their `gaps`: words and numbers are masked, marks kept."""
        blanks = np.where(self.tokens.is_word, _ANY_WORD, _ANY_NUMBER)
        return self.with_gaps(np.where(self.is_mark, self.tokens.codes, blanks))

    @cached_property
    def word_codes(self) -> Codes:
        """Each word's hash. In unspaced scripts, adjacent letters of one class form bigrams."""
        codes, unspaced = self.tokens.codes, self.is_unspaced
        alike = unspaced[:-1] & unspaced[1:] & (self.is_short[:-1] == self.is_short[1:])
        joined = np.flatnonzero(alike & ~self.is_pause[:-1])
        if len(joined):
            codes = codes.copy()
            codes[joined] = mix(codes[joined]) + codes[joined + 1]
        return codes[self.words]

    @cached_property
    def word_pairs(self) -> tuple[Occurrences, NDArray[np.uint8]]:
        """The word bigrams, and how many of the two words in each are short."""
        short = self.is_short[self.words].astype(np.uint8)
        return _ngrams(self.word_codes, self.words, 2), short[:-1] + short[1:]

    @cached_property
    def is_all_caps(self) -> Flags:
        """Words whose first two letters are capitals."""
        second = self.tokens.kinds.take(self.tokens.starts + 1, mode="clip")
        return self.is_capital & (second == ch.UPPER)

    def with_gaps(self, codes: Codes) -> Codes:
        """Combines token hashes with `gaps`."""
        return codes * np.uint64(3) + self.gaps

    def suffix_codes(self, letters: int, positions: Positions) -> Codes:
        """Hashes the last ``letters`` of the tokens at ``positions``."""
        ends = self.tokens.ends[positions]
        starts = np.maximum(ends - letters, self.tokens.starts[positions])
        return self.tokens.caseless.spans(starts, ends)


def _ngrams(codes: Codes, positions: Positions, size: int) -> Occurrences:
    runs = ngrams(codes, size)
    return Occurrences(runs, positions[: len(runs)], positions[size - 1 :])


def _words(text: AnnotatedTokens, wanted: Flags) -> Occurrences:
    return _ngrams(text.word_codes, text.words, 1).where(wanted[text.words])


def _word_pairs(text: AnnotatedTokens, short: int) -> Occurrences:
    pairs, shorts = text.word_pairs
    return pairs.where(shorts == short)


def _masked_trigrams(text: AnnotatedTokens) -> Occurrences:
    """Word trigrams with the longer words masked, as in text distortion (Stamatatos 2017)."""
    masked = np.where(text.is_short, text.tokens.codes, _ANY_WORD)
    return _ngrams(masked[text.words], text.words, 3)


def _suffixes(text: AnnotatedTokens) -> Occurrences:
    wanted = np.flatnonzero(text.tokens.is_word & (text.is_short == text.is_unspaced))
    return _ngrams(text.suffix_codes(3, wanted), wanted, 1)


def _prefixes(text: AnnotatedTokens) -> Occurrences:
    wanted = np.flatnonzero(text.tokens.is_word & ~text.is_short)
    starts = text.tokens.starts[wanted]
    ends = np.minimum(starts + 3, text.tokens.ends[wanted])
    return _ngrams(text.tokens.caseless.spans(starts, ends), wanted, 1)


def _names(text: AnnotatedTokens) -> Occurrences:
    """Capitalised words inside a sentence."""
    follows_word = np.roll(text.tokens.is_word & ~text.ends_line, 1)
    return _words(text, text.is_capital & follows_word)


def _punctuation_trigrams(text: AnnotatedTokens) -> Occurrences:
    pauses = np.flatnonzero(text.is_pause)
    return _ngrams(text.shapes[pauses], pauses, 3)


def _clause_lengths(text: AnnotatedTokens) -> Occurrences:
    """Each clause's binned length, with the punctuation that ends it."""
    pauses = np.flatnonzero(text.is_pause)
    lengths = np.diff(pauses) >> text.is_unspaced[pauses[1:] - 1].astype(np.intp)
    classes = _CLAUSE_LENGTHS.searchsorted(lengths).astype(np.uint64)
    return Occurrences(mix(text.shapes[pauses[1:]]) + classes, pauses[:-1], pauses[1:])


def _words_beside_punctuation(text: AnnotatedTokens) -> Occurrences:
    pairs = _ngrams(text.with_gaps(text.tokens.codes), text.all, 2)
    return pairs.where(text.is_pause[:-1] | text.is_mark[1:])


def _case_trigrams(text: AnnotatedTokens) -> Occurrences:
    kinds = text.tokens.first_kinds + 20 * text.is_all_caps + 40 * (text.letters == 1)
    shapes = np.where(text.is_mark, text.tokens.codes, kinds.astype(np.uint64))
    return _ngrams(text.with_gaps(shapes), text.all, 3)


def _capitalised_words(text: AnnotatedTokens) -> Occurrences:
    cased = text.tokens.codes + text.is_capital + text.is_all_caps
    could_be = text.is_capital | np.roll(text.is_pause, 1)
    return _ngrams(cased, text.all, 1).where(could_be & text.is_short)


class ModelView(NamedTuple):
    """One feature set. ``find`` lists the occurrences of its features in a text."""

    title: str
    family: str
    find: Callable[[AnnotatedTokens], Occurrences]


VIEWS = (
    ModelView("short words", GRAMMAR, lambda text: _words(text, text.is_short)),
    ModelView("pairs of short words", GRAMMAR, lambda text: _word_pairs(text, short=2)),
    ModelView("three words, the longer ones masked", GRAMMAR, _masked_trigrams),
    ModelView("word endings", GRAMMAR, _suffixes),
    ModelView(
        "marks and spaces, in pairs", PUNCTUATION, lambda text: _ngrams(text.shapes, text.all, 2)
    ),
    ModelView("three marks in a row", PUNCTUATION, _punctuation_trigrams),
    ModelView("a clause's length and its mark", PUNCTUATION, _clause_lengths),
    ModelView("a mark and the word beside it", PUNCTUATION, _words_beside_punctuation),
    ModelView("where capitals stand", PUNCTUATION, _case_trigrams),
    ModelView("short words with or without a capital", PUNCTUATION, _capitalised_words),
    ModelView("middling words", WORDING, lambda text: _words(text, ~text.is_short & ~text.is_long)),
    ModelView("long words", WORDING, lambda text: _words(text, text.is_long)),
    ModelView("word beginnings", WORDING, _prefixes),
    ModelView("a short word beside a longer one", WORDING, lambda text: _word_pairs(text, short=1)),
    ModelView("pairs of longer words", WORDING, lambda text: _word_pairs(text, short=0)),
    ModelView("names", WORDING, _names),
)
"""A family's views must be adjacent, since `cohort` sums each family as one range of columns."""
FEATURES = len(VIEWS) << HASH_BITS
"""The number of columns. A feature's column is its view's number, then its hash."""
IN_FAMILY = np.array([[view.family == family for view in VIEWS] for family in FAMILIES])
"""Shaped (family, view)."""
FAMILY_MEANS = (IN_FAMILY / IN_FAMILY.sum(axis=1, keepdims=True)).T
"""Shaped (view, family). Multiplying by it averages the views of each family."""
