"""Detects garbled text, which a page may yield even though it looks right."""

import re
import unicodedata

import regex

from samehand.stylometry.core.scripts import UNSPACED_SCRIPTS

UNREAD = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]")
"""What PDFium gives for a glyph whose font does not say which character it is."""

_UNSPACED = regex.compile(rf"[{UNSPACED_SCRIPTS}]")
_LATIN = regex.compile(r"\p{Latin}")
_ASCII_LETTER = re.compile("[A-Za-z]")
_ACCENT = re.compile("[\u0300-\u036f]")
_VOWEL = re.compile("[aeiouyæøœıə]")
_LONGER_WORD = re.compile(r"\b[a-z]{3,}\b")
# Five in a row, which among real words only compounds have, or a q before one.
_CONSONANTS = re.compile("[b-df-hj-np-tv-xz]{5}|q[b-df-hj-np-tv-xz]")
_FLIPPED_CASE = regex.compile(r"\p{Ll}\p{Lu}|\p{L}[#$%&*+<=>@\[\\\]^_{|}~]\p{L}")
# No word begins with a vowel sign, with Arabic's tied t, or with one of Hebrew's final letters.
_WRONG_START = regex.compile(r"(?<!\S)[\p{M}ةךםןףץ]")
_SYMBOL = re.compile(r"[!#$%&*+/<=>@\[\\\]^_`{|}~]")

_MIN_CHARACTERS = 150
_JUDGED_CHARACTERS = 20_000
_MAX_UNREAD_SHARE = 0.1
_VOWEL_SHARES = 0.27, 0.7  # Languages in Latin letters have from 0.35 to 0.6.
_MIN_ASCII_SHARE = 0.4  # Of Latin letters. Vietnamese has 0.7.
_MAX_UNSPEAKABLE_SHARE = 0.2
_MAX_SYMBOL_SHARE = 0.2
_WORD_LENGTHS = 1.6, 25
_MAX_FLIPS_PER_WORD, _MAX_WRONG_STARTS_PER_WORD = 0.4, 0.02

UNNAMED = "the fonts do not say which letters they draw"
_SCRAMBLED = "the fonts give other letters than they draw"
_MISSPACED = "the spaces between words are lost or misplaced"
_REVERSED = "the letters come in the wrong order"


def why_illegible(text: str) -> str | None:
    """Returns why a passage is garbled, or None.

    Short ones are checked only for unmapped glyphs.
    """
    text = text[:_JUDGED_CHARACTERS]
    if len(UNREAD.findall(text)) > _MAX_UNREAD_SHARE * len(text):
        return UNNAMED
    if len(text) < _MIN_CHARACTERS:
        return None
    words = [word for word in text.split() if any(map(str.isalpha, word))]
    if len(_SYMBOL.findall(text)) > _MAX_SYMBOL_SHARE * len(text):
        return _SCRAMBLED
    letters = sum(map(len, words))
    if 2 * letters < len(text) - text.count(" ") or 4 * len(_UNSPACED.findall(text)) > letters:
        return None  # A table of figures, or a script without spaces.
    if len(_WRONG_START.findall(text)) > 1 + _MAX_WRONG_STARTS_PER_WORD * len(words):
        return _REVERSED
    if not _WORD_LENGTHS[0] < letters / len(words) < _WORD_LENGTHS[1]:
        return _MISSPACED
    if len(_FLIPPED_CASE.findall(text)) > _MAX_FLIPS_PER_WORD * len(words):
        return _SCRAMBLED
    return _SCRAMBLED if _is_no_latin_language(text, letters) else None


def is_scrambled(text: str) -> bool:
    """Whether a passage seems to have other letters than its font draws."""
    return why_illegible(text) == _SCRAMBLED


def _is_no_latin_language(text: str, letters: int) -> bool:
    latin = len(_ASCII_LETTER.findall(text) if text.isascii() else _LATIN.findall(text))
    if 2 * latin < letters:
        return False
    if len(_ASCII_LETTER.findall(text)) < _MIN_ASCII_SHARE * latin:
        return True
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text.lower()))
    words = _LONGER_WORD.findall(bare)
    unspeakable = [word for word in words if not _VOWEL.search(word) or _CONSONANTS.search(word)]
    if len(unspeakable) > _MAX_UNSPEAKABLE_SHARE * len(words) + 2:
        return True
    vowels = len(_VOWEL.findall(bare))
    return not _VOWEL_SHARES[0] < vowels / latin < _VOWEL_SHARES[1]
