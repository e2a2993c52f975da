"""Bytes to text: by a byte-order mark, else as UTF-8, else in a declared or guessed encoding."""

import codecs
import contextlib
import re
from typing import NamedTuple

from samehand.stylometry.core.errors import InputError

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_MARK_BYTES = tuple(mark for mark, _ in _MARKS)
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])
_SAVE_AS_UTF8 = "save it as UTF-8"


class Decoded(NamedTuple):
    text: str
    encoding: str | None = None
    guessed: bool = False
    warnings: tuple[str, ...] = ()


def decode_text(
    data: bytes, name: str, *, language: str | None = None, declared: str | None = None
) -> Decoded:
    """``declared`` is the encoding that a page or a message claims. Valid UTF-8 overrules it."""
    if data.startswith(_MARK_BYTES):
        mark, encoding = next(each for each in _MARKS if data.startswith(each[0]))
        data = data[len(mark) :]
        if encoding != "utf-8":
            return _with_damage_counted(data, encoding, name)
    if b"\0" in data:
        if wide := _unmarked_utf16(data):
            return _with_damage_counted(data, wide, name)._replace(guessed=True)
        data = data.rstrip(b"\0")  # Padding, from an old disk or an interrupted copy.
        _refuse_binary(data, name)
        data = data.replace(b"\0", b" ")
    if declared and declared.lower().startswith("iso-2022"):  # Seven bits: also valid as UTF-8.
        with contextlib.suppress(LookupError, ValueError):
            return Decoded(data.decode(declared), declared.lower())
    try:
        return Decoded(data.decode("utf-8"), "utf-8")
    except UnicodeDecodeError:
        _refuse_binary(data, name)
    return (
        _as_damaged_utf8(data, name) or _as_declared(data, declared) or _guess(data, name, language)
    )


def is_wide(head: bytes) -> bool:
    """Whether a file that begins so is in UTF-16 or UTF-32."""
    return b"\0" in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def unix_lines(text: str) -> str:
    if "\r" not in text:
        return text
    # CR CR LF is what a second conversion to Windows' line ends leaves.
    return text.replace("\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _refuse_binary(data: bytes, name: str) -> None:
    head = data[:4096]
    if len(head) - len(head.translate(None, _CONTROLS)) > max(1, len(head) // 100):
        raise InputError(f"{name}: is not text; save it as plain text in UTF-8")


def _unmarked_utf16(data: bytes) -> str | None:
    """In alphabetic scripts, every second byte of UTF-16 has one of very few values."""
    head = data[:4096].rstrip(b"\0")
    for encoding, high, low in (
        ("utf-16-le", head[1::2], head[::2]),
        ("utf-16-be", head[::2], head[1::2]),
    ):
        small = sum(byte < 0x0F or byte in (0x1F, 0x20) for byte in high)
        if small > 0.95 * len(high) and high.count(0) > 0.05 * len(high) > low.count(0):
            return encoding
    return None


def _with_damage_counted(data: bytes, encoding: str, name: str) -> Decoded:
    try:
        return Decoded(data.decode(encoding), encoding)
    except UnicodeDecodeError:
        text = data.decode(encoding, "replace")
    damaged = text.count("\ufffd")
    if damaged > max(1, len(text) // 100):
        raise InputError(f"{name}: is damaged {encoding.upper()}; {_SAVE_AS_UTF8}")
    return Decoded(text, encoding, warnings=(f"{damaged} damaged character(s) could not be read",))


def _as_damaged_utf8(data: bytes, name: str) -> Decoded | None:
    """UTF-8 that was cut short, or had a line from a Windows program pasted into it."""
    text = data.decode("utf-8", "surrogateescape")
    stray = len(text) - len(text.encode("utf-8", "ignore").decode("utf-8"))
    whole = len(text) - len(text.encode("ascii", "ignore")) - stray
    if whole < stray or whole < 2:  # Legacy text forms a valid sequence now and then, by chance.
        return None
    if stray > max(20, len(text) // 50):
        raise InputError(f"{name}: mixes UTF-8 with another encoding; {_SAVE_AS_UTF8}")
    text = re.sub(
        "[\udc80-\udcff]",
        lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"),
        text,
    )
    warning = f"{stray} byte(s) are not UTF-8 like the rest, and were read as Windows-1252"
    return Decoded(text, "utf-8", True, (warning,))


def _as_declared(data: bytes, declared: str | None) -> Decoded | None:
    with contextlib.suppress(LookupError, ValueError):
        encoding = codecs.lookup(declared or "").name
        # ISO 8859-1 is what programs claim when they do not know.
        if not encoding.startswith(("utf", "unicode", "raw")) and encoding != "iso8859-1":
            return Decoded(data.decode(encoding), encoding)
    return None


def _guess(data: bytes, name: str, language: str | None) -> Decoded:
    from samehand.formats.parsing.legacy_encodings import guess_encoding

    guess = guess_encoding(data, language)
    if guess is None:
        raise InputError(f"{name}: its encoding cannot be told; {_SAVE_AS_UTF8}")
    warning = f"read as {guess.encoding}, but {guess.doubt}; {_SAVE_AS_UTF8} to be sure"
    return Decoded(
        data.decode(guess.encoding), guess.encoding, True, (warning,) * bool(guess.doubt)
    )
