"""A language as metadata names it, turned into its ISO 639-1 code."""

import re
import unicodedata

_NAMES = {
    "af": "afrikaans afr",
    "ar": "arabic ara",
    "bg": "bulgarian bul",
    "bn": "bengali ben",
    "ca": "catalan cat català",
    "cs": "czech ces cze cz čeština",
    "cy": "welsh cym",
    "da": "danish dan dk dansk",
    "de": "german deu ger ge deutsch",
    "el": "greek ell gre gr ελληνικά",
    "en": "english eng",
    "es": "spanish spa sp español espanol castellano",
    "et": "estonian est",
    "eu": "basque eus",
    "fa": "persian farsi fas",
    "fi": "finnish fin suomi",
    "fr": "french fra fre français francais",
    "ga": "irish gle",
    "gl": "galician glg",
    "he": "hebrew heb",
    "hi": "hindi hin",
    "hr": "croatian hrv hrvatski",
    "hu": "hungarian hun magyar",
    "id": "indonesian ind",
    "is": "icelandic isl",
    "it": "italian ita italiano",
    "ja": "japanese jpn jp",
    "ko": "korean kor",
    "la": "latin lat",
    "lt": "lithuanian lit",
    "lv": "latvian lav",
    "mk": "macedonian mkd",
    "mr": "marathi mar",
    "ne": "nepali nep",
    "nl": "dutch nld dut du nederlands flemish",
    "no": "norwegian nor norsk",
    "pl": "polish pol polski",
    "pt": "portuguese por português portugues",
    "ro": "romanian ron rum română",
    "ru": "russian rus русский",
    "sk": "slovak slk",
    "sl": "slovene slovenian slv",
    "sq": "albanian sqi",
    "sr": "serbian srp",
    "sv": "swedish swe svenska",
    "sw": "swahili swa",
    "ta": "tamil tam",
    "th": "thai tha",
    "tr": "turkish tur türkçe",
    "uk": "ukrainian ukr українська",
    "ur": "urdu urd",
    "vi": "vietnamese vie",
    "zh": "chinese zho chi cn mandarin",
}
_CODES = {name: code for code, names in _NAMES.items() for name in names.split()}


def language_code(written: object) -> str | None:
    """``"Dutch"``, ``"DU"`` and ``"nl-BE"`` give ``"nl"``; what names no one language, None."""
    if not isinstance(written, str):
        return None
    name = re.split(r"[-_(.]", unicodedata.normalize("NFKC", written).lower())[0].strip()
    if name in _CODES:
        return _CODES[name]
    return name if re.fullmatch("[a-z]{2}", name) and name != "na" else None
