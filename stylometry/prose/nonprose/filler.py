"""Detects lorem ipsum, keyboard mashing, bare word lists and long repetitions."""

from importlib.resources import files

import numpy as np

from samehand.stylometry.prose.spans import clusters, covered, high_scoring, merged, spans_of
from samehand.stylometry.prose.words import RUN_WORDS, Span, Words
from samehand.stylometry.text import characters as ch
from samehand.stylometry.text.hashing import Codes, is_listed
from samehand.stylometry.text.tokens import codes_of

# The words that generators of lorem ipsum draw on. Real Latin has too few of them to be taken.
_LOREM = codes_of((files(__package__) / "lorem.txt").read_text("utf-8").split())
_IN_LOREM, _NOT_IN_LOREM, _LEAST_LOREM = 1.0, -2.0, 14.0

# Every language has more vowels, and fewer heaps of consonants, than letters struck at random.
_LETTER_SCORES = np.full(129, -0.72)
_LETTER_SCORES[:65] = 0
_LETTER_SCORES[ch.code_points("bcdghlmnprst")] = 0.24
_LETTER_SCORES[ch.code_points("fjkqvwxz")] = 0.44
_IS_CONSONANT = _LETTER_SCORES > 0
_CONSONANTS_IN_A_HEAP = 4
_WITH_HEAP, _WITHOUT_HEAP, _LEAST_GIBBERISH = 2.0, -0.5, 18.0
_FEWEST_HEAPS, _MOST_CHARACTERS_BETWEEN_HEAPS = 6, 40

# A vowel has no bit, a consonant has two, and any other character one, so that bits can be counted.
_BITS = bytes(
    0 if char in "aeiouy?" else 3 if char.isalpha() else 1
    for char in (chr(byte).lower() for byte in range(256))
)
_RUN, _BITS_IF_RANDOM = 6, 71

_WORDS_WITHOUT_GRAMMAR = 60
_GRAMMAR_SCORES = np.array([1.0, -12.0])  # Of any other word, and of a function word.

# A refrain is shorter.
_FEWEST_REPEATED = 50


def may_be_filler(words: Words, function_codes: Codes) -> bool:
    """A quick test for every kind of filler except `repetition`."""
    lorem = is_listed(_LOREM, words.codes).nonzero()[0]
    if len(lorem) > _LEAST_LOREM and (lorem[_RUN:] - lorem[:-_RUN]).min() < 2 * _RUN:
        return True
    return _has_few_vowels(words.text) or bool(word_lists(words, function_codes))


def _has_few_vowels(text: str) -> bool:
    """Whether any window of 48 characters has as few vowels as random letters do."""
    bits = text.encode("ascii", "replace").translate(_BITS)
    totals = np.bitwise_count(np.frombuffer(bits, np.uint64, len(bits) // 8)).cumsum(dtype=np.int32)
    return len(totals) <= _RUN or bool((totals[_RUN:] - totals[:-_RUN]).max() >= _BITS_IF_RANDOM)


def lorem_ipsum(words: Words) -> list[Span]:
    """Returns the spans of lorem ipsum, with its words in any order."""
    listed = is_listed(_LOREM, words.codes)
    return high_scoring(np.where(listed, _IN_LOREM, _NOT_IN_LOREM), _LEAST_LOREM)


def gibberish(words: Words) -> list[Span]:
    """Returns the spans of Latin letters in which about half the words are unpronounceable."""
    letters = words.tokens.folded.view(np.int64)
    consonants = _IS_CONSONANT.take(letters, mode="clip")
    heaps = consonants[_CONSONANTS_IN_A_HEAP - 1 :].copy()
    for offset in range(_CONSONANTS_IN_A_HEAP - 1):
        heaps &= consonants[offset : offset + len(heaps)]
    places = np.flatnonzero(heaps)
    if not clusters(places, _MOST_CHARACTERS_BETWEEN_HEAPS, _FEWEST_HEAPS):
        return []
    scores = np.full(len(words), _WITHOUT_HEAP)
    scores[words.starts.searchsorted(places, "right") - 1] = _WITH_HEAP
    scores += np.add.reduceat(_LETTER_SCORES.take(letters, mode="clip"), words.starts)
    return high_scoring(scores, _LEAST_GIBBERISH)


def word_lists(words: Words, function_codes: Codes) -> list[Span]:
    """Returns the long spans that have almost no function words."""
    if not len(function_codes) or words.first_kinds.max() == ch.UNSPACED:
        return []
    scores = _GRAMMAR_SCORES.take(is_listed(function_codes, words.codes).view(np.uint8))
    scores[words.is_number] = 0  # Else a table would take the last words before it along.
    return high_scoring(scores, _WORDS_WITHOUT_GRAMMAR)


def repetition(words: Words) -> list[Span]:
    """Returns the long spans that only repeat earlier text."""
    runs = words.runs
    ordered = np.sort(runs)
    if np.count_nonzero(ordered[1:] == ordered[:-1]) < _FEWEST_REPEATED // 2:
        return []
    again = np.ones(len(runs), bool)
    again[np.unique(runs, return_index=True)[1]] = False
    spans = merged(spans_of(covered(again, RUN_WORDS)), 1)
    return [(start, end) for start, end in spans if end - start >= _FEWEST_REPEATED]
