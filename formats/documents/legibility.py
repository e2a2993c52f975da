"""Detects text that looks right on the page but is gibberish in the file.

A PDF's text layer may be garbled. And legacy fonts, from before Unicode, draw Indic letters in the
places of Latin ones; each has an encoding of its own, so such text is refused and not converted.
"""

import functools
import re
import unicodedata
from collections import Counter, defaultdict

import regex

from samehand.formats.documents.extraction import Cause
from samehand.formats.storage.limits import one_line
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.omissions import UNSPACED_SCRIPTS

# --- Garbled text

UNMAPPED_GLYPH = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]")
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
_SAMPLE_CHARACTERS = 20_000
_MAX_UNMAPPED_SHARE = 0.1
_VOWEL_SHARES = 0.27, 0.7  # Languages in Latin letters have from 0.35 to 0.6.
_MIN_ASCII_SHARE = 0.4  # Of Latin letters. Vietnamese has 0.7.
_MAX_UNPRONOUNCEABLE_SHARE = 0.2
_MAX_SYMBOL_SHARE = 0.2
_WORD_LENGTHS = 1.6, 25
_MAX_FLIPS_PER_WORD = 0.4
_MAX_WRONG_STARTS_PER_WORD = 0.02

UNMAPPED = "the fonts do not say which letters they draw"
_SCRAMBLED = "the fonts give other letters than they draw"
_MISSPACED = "the spaces between words are lost or misplaced"
_REVERSED = "the letters come in the wrong order"


def why_illegible(text: str) -> str | None:
    """Returns why a passage is garbled, or None. In a short one, only unmapped glyphs count."""
    text = text[:_SAMPLE_CHARACTERS]
    if len(UNMAPPED_GLYPH.findall(text)) > _MAX_UNMAPPED_SHARE * len(text):
        return UNMAPPED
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
    return _SCRAMBLED if _is_implausible_latin(text, letters) else None


def _is_implausible_latin(text: str, letters: int) -> bool:
    """Whether text in Latin letters has vowels and consonants that no language has."""
    latin = len(_ASCII_LETTER.findall(text) if text.isascii() else _LATIN.findall(text))
    if 2 * latin < letters:
        return False
    if len(_ASCII_LETTER.findall(text)) < _MIN_ASCII_SHARE * latin:
        return True
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text.lower()))
    words = _LONGER_WORD.findall(bare)
    unpronounceable = [
        word for word in words if not _VOWEL.search(word) or _CONSONANTS.search(word)
    ]
    if len(unpronounceable) > _MAX_UNPRONOUNCEABLE_SHARE * len(words) + 2:
        return True
    vowels = len(_VOWEL.findall(bare))
    return not _VOWEL_SHARES[0] < vowels / latin < _VOWEL_SHARES[1]


# --- Legacy fonts

# How the names begin, in lower case and without spaces or punctuation.
_LEGACY_FONT = re.compile(
    r"sutonny(?!o)|[a-z]+(?<!o)mj(?:bold|italic|$)|bijoy|boishakhi|adarshalipiexp|geetanjali"
    r"|krutidev|krutipad|devlys|(?:walkman)?chanakya|shusha|shivaji\d|4cgandhi|aps(?:c?dv|priy)"
    r"|shree(?:dev|lipi|guj|tam|tel|kan|mal|ban|ori|pun)\d|akruti"
    r"|(?:as|bn|dv|gj|kn|f?ml|or|pn|tl|tm)[bw]{0,2}tt"
    r"|preeti|kantipur|sagarmatha|fontasyhimali|pcsnepali|baa?mini|vanavil|suntommy|senthamil"
    r"|nudi(?:\d|akshar)|brh[a-z]|lmg[a-z]|gopika|terafont|saumilguj|harikrishna"
    r"|anmollipi|gurbani(?:akhar|lipi)|amrlipi|asees|satluj|fm(?:abhaya|malithi|bindumathi)|dlmanel"
)
_COMMON_FONT = re.compile(
    r"times|arial|helvetica|calibri|cambria|aptos|georgia|verdana|garamond|liberation|dejavu|noto"
    r"|courier|consolas|menlo|monaco|.*(?:serif|sans|mono|code)|$"
)
_LATIN_LETTER = re.compile("[A-Za-zÀ-ÿ]")
_INDIC_LETTER = re.compile("[\u0900-\u0dff]")
# In plain text, by how the two commonest encodings spell a vowel sign or the commonest words.
_SPELLINGS = {
    "Bijoy (SutonnyMJ)": re.compile(r"[A-Za-z]‡[A-Za-z`]"),
    "Kruti Dev": re.compile(r"\b(?:esa|gSa?A?|vkSj|dks|ugha|fd;k|Hkh|Fkk)\b"),
}
_FONT_SAMPLE_CHARACTERS = 3_000
_MIN_SPELLINGS, _MIN_SPELLINGS_PER_WORD = 4, 0.04


class Fonts:
    """Counts how much of one document is set in each font."""

    def __init__(self) -> None:
        self._characters: Counter[str] = Counter()
        self._legacy_characters: Counter[str] = Counter()
        self._samples: dict[str, list[str]] = defaultdict(list)

    def why_unreadable(self, text: str, font: str) -> Cause | None:
        """Counts ``text``, and gives the cause to leave it out if it is in a legacy font."""
        if self._characters[font] < _FONT_SAMPLE_CHARACTERS:
            self._samples[font].append(text[:_FONT_SAMPLE_CHARACTERS])
        self._characters[font] += len(text)
        if not (is_legacy(font) and _LATIN_LETTER.search(text)) or _INDIC_LETTER.search(text):
            return None
        self._legacy_characters[font] += len(text)
        return Cause("unreadable text", f"set in the legacy font {one_line(font, 40)}")

    def check(self, name: str) -> list[Caution]:
        """A warning for each legacy font. Raises ``InputError`` if most of the text is in one."""
        half = self._characters.total() / 2
        if self._legacy_characters.total() > half:
            raise _legacy_font_error(name, self._legacy_characters.most_common(1)[0][0])
        for font, characters in self._characters.most_common(1):
            # The list is incomplete, so also refuse gibberish that is set in an uncommon font.
            is_rare = characters > half and not _COMMON_FONT.match(_font_key(font))
            if is_rare and why_illegible("".join(self._samples[font])) == _SCRAMBLED:
                raise _legacy_font_error(name, font)
        warnings = []
        for font, count in self._legacy_characters.items():
            warning = f"{count:,} characters in the legacy font {one_line(font, 40)} were left out"
            warnings.append(Caution("unreadable text", warning))
        return warnings


@functools.lru_cache(maxsize=256)
def is_legacy(font: str) -> bool:
    """Whether the name is that of a known legacy font, and not of its Unicode edition."""
    return _LEGACY_FONT.match(_font_key(font)) is not None and "uni" not in _font_key(font)


def refuse_legacy_spelling(text: str, name: str) -> None:
    """Raises ``InputError`` for text that was typed in a legacy font and saved without it."""
    opening = text[:_FONT_SAMPLE_CHARACTERS]
    if "‡" not in opening and "gS" not in opening:
        return
    minimum = max(_MIN_SPELLINGS, _MIN_SPELLINGS_PER_WORD * opening.count(" "))
    for font, spelling in _SPELLINGS.items():
        if len(spelling.findall(opening)) >= minimum:
            raise _legacy_font_error(name, font)


def _font_key(font: str) -> str:
    return re.sub(r"[\W_]", "", font[:100].lower())


def _legacy_font_error(name: str, font: str) -> InputError:
    return InputError(
        f"{name}: is typed in the legacy font {one_line(font, 40)}, which stores other letters "
        "than it shows; convert the text to Unicode"
    )
