"""Fonts from before Unicode, which draw Indic letters in the places of Latin ones.

Their text looks right on the page and is gibberish in the file. Each maker has an encoding of its
own, so it is refused and not converted.
"""

import functools
import re
from collections import Counter, defaultdict

from samehand.formats.documents import legibility
from samehand.formats.documents.causes import Cause
from samehand.formats.storage.limits import one_line
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError

# How the names begin, in lower case and without spaces or punctuation.
_LEGACY = re.compile(
    r"sutonny(?!o)|[a-z]+(?<!o)mj(?:bold|italic|$)|bijoy|boishakhi|adarshalipiexp|geetanjali"
    r"|krutidev|krutipad|devlys|(?:walkman)?chanakya|shusha|shivaji\d|4cgandhi|aps(?:c?dv|priy)"
    r"|shree(?:dev|lipi|guj|tam|tel|kan|mal|ban|ori|pun)\d|akruti"
    r"|(?:as|bn|dv|gj|kn|f?ml|or|pn|tl|tm)[bw]{0,2}tt"
    r"|preeti|kantipur|sagarmatha|fontasyhimali|pcsnepali|baa?mini|vanavil|suntommy|senthamil"
    r"|nudi(?:\d|akshar)|brh[a-z]|lmg[a-z]|gopika|terafont|saumilguj|harikrishna"
    r"|anmollipi|gurbani(?:akhar|lipi)|amrlipi|asees|satluj|fm(?:abhaya|malithi|bindumathi)|dlmanel"
)
_WELL_KNOWN = re.compile(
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
_JUDGED_CHARACTERS = 3_000
_MIN_SPELLINGS, _MIN_SPELLINGS_PER_WORD = 4, 0.04


class Fonts:
    """Counts how much of one document is set in each font."""

    def __init__(self) -> None:
        self._characters: Counter[str] = Counter()
        self._unread: Counter[str] = Counter()
        self._samples: dict[str, list[str]] = defaultdict(list)

    def why_unreadable(self, text: str, font: str) -> Cause | None:
        """Counts ``text``, and gives the cause to leave it out if it is in a legacy font."""
        if self._characters[font] < _JUDGED_CHARACTERS:
            self._samples[font].append(text[:_JUDGED_CHARACTERS])
        self._characters[font] += len(text)
        if not (is_legacy(font) and _LATIN_LETTER.search(text)) or _INDIC_LETTER.search(text):
            return None
        self._unread[font] += len(text)
        return Cause("unreadable text", f"set in the legacy font {one_line(font, 40)}")

    def check(self, name: str) -> list[Caution]:
        """A warning for each legacy font. Raises ``InputError`` if most of the text is in one."""
        half = self._characters.total() / 2
        if self._unread.total() > half:
            raise _refusal(name, self._unread.most_common(1)[0][0])
        for font, characters in self._characters.most_common(1):
            # The list is incomplete, so also refuse gibberish that is set in an uncommon font.
            is_rare = characters > half and not _WELL_KNOWN.match(_bare(font))
            if is_rare and legibility.is_scrambled("".join(self._samples[font])):
                raise _refusal(name, font)
        return [
            Caution(
                "unreadable text",
                f"{count:,} characters in the legacy font {one_line(font, 40)} were left out",
            )
            for font, count in self._unread.items()
        ]


@functools.lru_cache(maxsize=256)
def is_legacy(font: str) -> bool:
    """Whether the name is that of a known legacy font, and not of its Unicode edition."""
    return _LEGACY.match(_bare(font)) is not None and "uni" not in _bare(font)


def refuse_legacy_spelling(text: str, name: str) -> None:
    """Raises ``InputError`` for text that was typed in a legacy font and saved without it."""
    opening = text[:_JUDGED_CHARACTERS]
    if "‡" not in opening and "gS" not in opening:
        return
    least = max(_MIN_SPELLINGS, _MIN_SPELLINGS_PER_WORD * opening.count(" "))
    for font, spelling in _SPELLINGS.items():
        if len(spelling.findall(opening)) >= least:
            raise _refusal(name, font)


def _bare(font: str) -> str:
    return re.sub(r"[\W_]", "", font[:100].lower())


def _refusal(name: str, font: str) -> InputError:
    return InputError(
        f"{name}: is typed in the legacy font {one_line(font, 40)}, which stores other letters "
        "than it shows; convert the text to Unicode"
    )
