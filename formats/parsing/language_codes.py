"""Converts a language's name or tag, as people and metadata write it, to its ISO 639 code."""

import functools
import re
import unicodedata

# Non-standard codes and names that corpora use, such as PAN's prefixes and country codes.
_ALIASES = {
    "du": "nl", "ge": "de", "gr": "el", "sp": "es", "cn": "zh", "cz": "cs", "dk": "da", "jp": "ja",
    "castellano": "es", "espanol": "es", "portugues": "pt",
}  # fmt: skip
# Tables mark an empty cell with the first two; the others are ISO's special codes.
_NO_LANGUAGE = ("na", "nan", "mis", "mul", "und", "zxx")
_SHORT_CODE = re.compile("[a-z]{2}")
_LONG_CODE = re.compile("[a-z]{3}")
_NAME = re.compile(r"(?!.* (?:and|or) )[^\d,;/&+]{2,40}")


def language_code(written: object) -> str | None:
    """``"Dutch"``, ``"DU"`` and ``"nl-BE"`` give ``"nl"``; anything but one language, None.

    A language without a two-letter code gets its three-letter one, such as ``"grc"``.
    """
    if not isinstance(written, str):
        return None
    return _code_of(re.split(r"[-_(.]", unicodedata.normalize("NFKC", written))[0].strip().lower())


@functools.lru_cache(maxsize=1024)
def _code_of(name: str) -> str | None:
    if name in _ALIASES:
        return _ALIASES[name]
    if name in _NO_LANGUAGE or not _NAME.fullmatch(name):
        return None
    import langcodes

    if _SHORT_CODE.fullmatch(name):
        # Not normalised: stored models name their files by the code as it was given.
        return name if langcodes.tag_is_valid(name) else None
    try:
        is_code = _LONG_CODE.fullmatch(name) and langcodes.tag_is_valid(name)
        found = langcodes.Language.get(name) if is_code else langcodes.find(name)
    except LookupError:
        return None
    code = found.prefer_macrolanguage().language
    return None if code in _NO_LANGUAGE else code
