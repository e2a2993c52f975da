"""Which single-byte encoding a text is in, once it is known not to be Unicode."""

import codecs
import contextlib
import re
from collections import defaultdict
from typing import NamedTuple

_WESTERN = ("cp1252", "iso8859-15")  # ISO 8859-1 is Windows-1252 without its punctuation.
_CENTRAL = ("cp1250", "iso8859-2")
_GREEK = ("cp1253", "iso8859-7")
_CYRILLIC = ("cp1251", "iso8859-5")
SUPPORTED = (*_WESTERN, *_CENTRAL, *_GREEK, *_CYRILLIC)

_BY_LANGUAGE = {
    **dict.fromkeys(["ca", "es", "fr", "it", "pt"], _WESTERN),
    **dict.fromkeys(["da", "de", "en", "fi", "is", "nl", "no", "sv"], _WESTERN),
    **dict.fromkeys(["cs", "hr", "hu", "pl", "ro", "sk", "sl"], _CENTRAL),
    **dict.fromkeys(["be", "bg", "mk", "ru", "uk"], _CYRILLIC),
    "el": _GREEK,
}
_SAMPLE_BYTES = 1 << 16
_CLEAR_LEAD = 1.25
_RIVAL = 0.9
_TIE = 0.98

_LATIN = "a-zA-ZÀ-ÖØ-öø-ž"
_OTHER_SCRIPT = "ΆΈ-ώЁ-ґ"
_LETTER = f"[{_LATIN}{_OTHER_SCRIPT}]"
_SYMBOL = "[¢-©¬®¯±-³µ¶¸¹¼-¾×÷ˇ˘˙˛˝ƒˆ˜†‡‰€№΅]"
_ODDITY = re.compile(
    "[\x80-\x9f¤]"
    f"|{_SYMBOL}(?={_LETTER})|(?<={_LETTER})[¡¿«»](?={_LETTER})"
    f"|(?<={_LETTER})[¢£¥-¨¬¯±µ¶¸¼-¾ˇ˘˙˛˝ƒˆ˜]"
    f"|[{_LATIN}](?=[{_OTHER_SCRIPT}])|(?<=[{_OTHER_SCRIPT}])[{_LATIN}]"
    "|[À-ÖØ-öø-ž]{5}"
    "|(?<=[a-zß-öø-ÿά-ώа-џ])[À-ÖØ-ÞŒŠŽŚŹĽŤΆΈ-ΫЁ-Я]"
    "|ς(?=[α-ω])"
)
_NON_ASCII_STRETCH = re.compile(rb"[\x80-\xff][\s\S]{0,200}")


class Guess(NamedTuple):
    encoding: str
    doubt: str = ""
    """Why the user should check it; empty if there is no reason to."""


def guess_encoding(data: bytes, language: str | None = None) -> Guess | None:
    """None if no encoding makes prose of ``data``.

    chardet ranks the encodings by their letter pairs. One wrong letter barely moves that rank, so
    among close rivals the reading with fewer oddities, such as a symbol inside a word, wins.
    """
    sample = _sample(data)
    confidence = defaultdict(float, _confidences(sample, SUPPORTED))
    readings = _readings(data, sample)
    oddities = {encoding: len(_ODDITY.findall(text)) for encoding, text in readings.items()}
    tolerated = 2 + 0.1 * sum(byte > 127 for byte in sample)
    sound = [encoding for encoding in readings if oddities[encoding] <= tolerated]
    top = max((confidence[encoding] for encoding in sound), default=0)
    outsider = _outsider(data, sample, top)
    if outsider and sample.decode(outsider, "replace") not in readings.values():
        return Guess(outsider, "that is not a supported encoding")
    if not sound:
        return None
    expected = _BY_LANGUAGE.get(language or "", ())
    if _says_little(
        data, sample
    ):  # Such as English with a café in it, which is nearly always Western.
        best = min(sound, key=lambda each: (each not in expected, oddities[each]))
        favourite = max(sound, key=confidence.__getitem__)
        is_open = best not in expected and oddities[favourite] == oddities[best]
        is_open = is_open and confidence[best] < _TIE * top
        return Guess(best, f"it could as well be {favourite}" if is_open else "")
    rivals = [e for e in sound if confidence[e] >= top * (0.5 if e in expected else _RIVAL)]
    standing = {encoding: (encoding not in expected, oddities[encoding]) for encoding in rivals}
    best, *others = sorted(rivals, key=lambda each: (standing[each], -confidence[each]))
    for other in others:
        if standing[other] == standing[best] and confidence[other] >= _TIE * confidence[best]:
            return Guess(best, f"it could as well be {other}")
    return Guess(best)


def _says_little(data: bytes, sample: bytes) -> bool:
    words = {word for word in sample.replace(b"\xa0", b" ").split() if not word.isascii()}
    beyond_ascii = len(data) - len(data.decode("ascii", "ignore"))
    return len(words) < 4 or beyond_ascii < len(data) // 200


def _sample(data: bytes) -> bytes:
    """In a long text, the stretches that can tell encodings apart."""
    if len(data) <= _SAMPLE_BYTES:
        return data
    pieces, size = [], 0
    for found in _NON_ASCII_STRETCH.finditer(data):
        start = max(found.start() - 20, 0)
        pieces.append(data[start : found.end()].partition(b" ")[2].rpartition(b" ")[0])
        size += len(pieces[-1])
        if size > _SAMPLE_BYTES:
            break
    sample = b" ".join(pieces)
    return data[:_SAMPLE_BYTES] if sample.isascii() else sample


def _readings(data: bytes, sample: bytes) -> dict[str, str]:
    """The different texts that ``sample`` could be, each under the first encoding that gives it."""
    encodings: dict[str, str] = {}
    for encoding in SUPPORTED:
        with contextlib.suppress(UnicodeDecodeError):
            data.decode(encoding)
            encodings.setdefault(sample.decode(encoding), encoding)
    return {encoding: text for text, encoding in encodings.items()}


def _confidences(sample: bytes, encodings: tuple[str, ...] | None) -> dict[str, float]:
    import chardet

    results = chardet.detect_all(
        sample, ignore_threshold=True, compat_names=False, include_encodings=encodings
    )
    return {
        codecs.lookup(result["encoding"]).name: result["confidence"]
        for result in reversed(results)
        if result["encoding"]
    }


def _outsider(data: bytes, sample: bytes, to_beat: float) -> str | None:
    """An encoding such as KOI8-R or Shift JIS, if it fits much better than any supported one."""
    confidence = _confidences(sample, None)
    best = max(confidence, key=confidence.__getitem__, default=None)
    if best is None or best in SUPPORTED or confidence[best] < max(0.2, _CLEAR_LEAD * to_beat):
        return None
    try:
        data.decode(best)
    except UnicodeError:
        return None
    return best
