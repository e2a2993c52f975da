"""Tokenisation into words, numbers and punctuation marks, and word counts in any script."""

import math
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry import kernel
from samehand.stylometry.core.arrays import Positions
from samehand.stylometry.core.omissions import UNSPACED_RUN, unspaced_words
from samehand.stylometry.text.hashing import Codes, SpanCoder

# --- Character classes and case folding

_UNSEEN, SPACE, PUNCTUATION, APOSTROPHE, SEPARATOR, DIGIT, MARK, LOWER, UPPER, UNSPACED = range(10)
"""Each letter of a script without spaces is UNSPACED, and is a token."""

_PLAIN_ASCII = bytes([ord("\n"), *range(0x20, 0x7F)])
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_JOINERS = "\u200c\u200d"

# Filled in as characters are met: asking Unicode about all of them would take a second.
_kinds = np.zeros(0x110000, np.uint8)
_folded = np.zeros(0x110000, np.uint64)


def _kind_of(char: str) -> int:
    category = unicodedata.category(char)
    if category[0] == "L":
        if UNSPACED_RUN.match(char):
            return UNSPACED
        return UPPER if category in ("Lu", "Lt") else LOWER
    if category[0] == "M" or char in _JOINERS:
        return MARK
    if category[0] == "N":
        return DIGIT
    if category[0] in "ZC":
        return SPACE
    if char in "'’":
        return APOSTROPHE
    return SEPARATOR if char in ".,:" else PUNCTUATION


def beyond_plain_ascii(text: str) -> str:
    """The characters other than printable ASCII and the line feed, in their order.

    In the Latin alphabet they are few, so a slow search among them is a quick test of the whole.
    """
    data = text.encode("utf-8", "surrogatepass").translate(None, _PLAIN_ASCII)
    return data.decode("utf-8", "surrogatepass")


def has_long_number(text: str) -> bool:
    """Whether the text has six digits in a row, ignoring a telephone number's punctuation."""
    if not any(map(text.__contains__, "0123456789")):
        return False
    data = text.encode("ascii", "ignore").translate(_DIGITS_AS_ZERO)
    return data.count(b"0") >= 6 and b"000000" in data.translate(None, b" ./-()")


def code_points(text: str) -> NDArray[np.intp]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), "<u4").astype(np.intp)


def classify(points: NDArray[np.intp]) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]:
    """Returns each character's class, and its code point with case folded and digits zeroed."""
    if kernel.loops:
        kinds, folded = np.empty(len(points), np.uint8), np.empty(len(points), np.uint64)
        unseen = kernel.loops.classify(points, _kinds, _folded, kinds, folded)
        if not unseen:
            return kinds, folded

    kinds = _kinds.take(points)
    if not kinds.all():
        for point in set(points[kinds == _UNSEEN].tolist()):
            kind = _kind_of(chr(point))
            # One character for one, so that offsets do not change.
            lower = "σ" if chr(point) == "ς" else chr(point).lower()[0]
            _folded[point] = ord("0" if kind == DIGIT else lower)
            _kinds[point] = kind
        kinds = _kinds.take(points)
    return kinds, _folded.take(points)


# --- Tokens

# Twice a word's usual length, so that the start of a text mostly settles a minimum.
_CHARACTERS_PER_WORD = 12
_BATCH_CHARACTERS, BATCH_TEXTS = 120_000, 512
# The tokens of a longer text take too much memory to be kept.
_MAX_CACHED_CHARACTERS = 500_000


class Tokens:
    """A tokenised text, as arrays with one entry for each character or for each token.

    A word is a run of letters, digits and combining marks, with any apostrophe that stands between
    letters. A number keeps the points and commas between its digits. Each punctuation mark is a
    token, and so is each letter of a script that has no spaces. A line end is read as a space.

    >>> Tokens("Don't pay 3.50!").strings()
    ["Don't", 'pay', '3.50', '!']
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.points = code_points(text)
        self.line_feeds: Positions = (self.points == ord("\n")).nonzero()[0]
        self.points[self.line_feeds] = ord(" ")
        self.kinds, self.folded = classify(self.points)
        self.starts, self.ends = _boundaries(self.kinds)
        self.first_kinds = self.kinds.take(self.starts)
        self.is_word: NDArray[np.bool_] = self.first_kinds >= LOWER

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def caseless(self) -> SpanCoder:
        """Hashes spans of the text, lowercased and with every digit replaced by 0."""
        return SpanCoder(self.folded)

    @cached_property
    def cased(self) -> SpanCoder:
        """Hashes spans of the text as it is written."""
        return SpanCoder(self.points.astype(np.uint64))

    @cached_property
    def codes(self) -> Codes:
        """Each token's caseless hash."""
        return self.caseless.spans(self.starts, self.ends)

    @cached_property
    def words(self) -> Positions:
        """The indices of the tokens that are words."""
        return np.flatnonzero(self.is_word)

    @cached_property
    def word_count(self) -> int:
        return self.words_in(0, len(self))

    def words_in(self, first: int, end: int) -> int:
        """The length in words of the tokens from ``first`` up to ``end``."""
        words = int(np.count_nonzero(self.is_word[first:end]))
        if unspaced := int(np.count_nonzero(self.first_kinds[first:end] == UNSPACED)):
            passage = self.text[self.starts[first] : self.ends[end - 1]]
            return words - unspaced + math.ceil(unspaced_words(passage))
        return words

    def string(self, index: int) -> str:
        """One token as it is written."""
        return self.text[self.starts[index] : self.ends[index]]

    def strings(self) -> list[str]:
        """Every token as it is written."""
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [self.text[start:end] for start, end in spans]


_cached_tokens = lru_cache(maxsize=1)(Tokens)


def tokens_of(text: str) -> Tokens:
    """Returns ``Tokens(text)``, cached for the latest text."""
    return _cached_tokens(text) if len(text) <= _MAX_CACHED_CHARACTERS else Tokens(text)


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Splits the texts into batches that fit the processor's cache. Yields at least one."""
    batch: list[str] = []
    size = 0
    for text in texts:
        if batch and (size + len(text) > _BATCH_CHARACTERS or len(batch) == BATCH_TEXTS):
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text)
    yield batch


def tokenise_batch(texts: Sequence[str]) -> tuple[Tokens, Positions]:
    """Tokenises several texts as one, each on a line of its own.

    Also returns the index of each text's first token, followed by the number of tokens.

    >>> tokenise_batch(["Go now.", "", "No"])[1].tolist()
    [0, 3, 3, 4]
    """
    tokens = tokens_of("".join([text + "\n" for text in texts]))
    return tokens, tokens.starts.searchsorted(np.cumsum([0, *(len(text) + 1 for text in texts)]))


def _boundaries(kinds: NDArray[np.uint8]) -> tuple[Positions, Positions]:
    if kernel.loops:
        starts, ends = np.empty((2, len(kinds) + 1), np.intp)
        count = kernel.loops.token_bounds(kinds, starts, ends)
        return starts[:count].copy(), ends[:count].copy()

    in_word = kinds >= DIGIT
    inner = kinds[1:-1]
    between = np.flatnonzero((inner == APOSTROPHE) | (inner == SEPARATOR))
    between = between[in_word.take(between + 2)]
    before, mark, after = kinds.take(between), inner.take(between), kinds.take(between + 2)
    in_letters = (mark == APOSTROPHE) & (before >= MARK) & (after >= LOWER)
    in_letters &= (before != UNSPACED) & (after != UNSPACED)
    in_digits = (mark == SEPARATOR) & (before == DIGIT) & (after == DIGIT)
    in_word[between[in_letters | in_digits] + 1] = True

    joined = in_word[:-1] & in_word[1:]
    if len(kinds) and kinds.max() == UNSPACED:
        unspaced = kinds == UNSPACED
        joined &= ~(unspaced[:-1] | unspaced[1:]) | (kinds[1:] == MARK)
    opens = kinds != SPACE
    closes = opens.copy()
    opens[1:] &= ~joined
    closes[:-1] &= ~joined
    return np.flatnonzero(opens), np.flatnonzero(closes) + 1


def codes_of(strings: Iterable[str]) -> Codes:
    """Returns the sorted, caseless hashes of some strings, to compare with `Tokens.codes`."""
    strings = list(strings)
    lengths = np.array([len(string) for string in strings], np.intp)
    ends = np.cumsum(lengths)
    return np.unique(Tokens("".join(strings)).caseless.spans(ends - lengths, ends))


def count_words(text: str, at_most: int | None = None) -> int:
    """A text's length in words, in any script. Numbers and marks are not words.

    In scripts without spaces, a word is 1.5 Chinese characters, 3 kana, or 5 characters of Thai,
    Lao, Khmer, Burmese or Tibetan. With ``at_most``, only as much is read as settles the count.

    >>> count_words("It's 3 o'clock."), count_words("今天天气很好。")
    (2, 4)
    """
    if at_most is None:
        return Tokens(text).word_count
    # Each string of letters is at least one word, or in a script without spaces a part of one.
    start = text[: at_most * _CHARACTERS_PER_WORD]
    if sum(map(str.isalpha, start.split())) >= at_most and not UNSPACED_RUN.search(start[::7]):
        return at_most
    return min(Tokens(text).word_count, at_most)


def word_starts(text: str) -> Positions:
    """Returns the offset of each word, for cutting a text and for citing a place in it.

    Words are split at white space. A script without spaces has as many as `count_words` gives it,
    and one starts after each mark, so that a sentence never starts inside a word.

    >>> word_starts("Ann: 今天好，我们去").tolist()
    [0, 5, 6, 9, 10]
    """
    kinds, _ = classify(code_points(text))
    opens = kinds != SPACE
    opens[1:] &= kinds[:-1] == SPACE
    if len(kinds) and kinds.max() == UNSPACED:
        for run in UNSPACED_RUN.finditer(text):
            start, end = run.span()
            letters = start + np.flatnonzero(kinds[start:end] == UNSPACED)
            count = min(max(round(unspaced_words(run[0])), 1), len(letters))
            opens[letters[np.arange(count) * len(letters) // max(count, 1)]] = True
    return np.flatnonzero(opens)
