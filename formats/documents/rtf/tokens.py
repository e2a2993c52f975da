"""Cuts RTF into braces, control words and text (RTF specification 1.9.1)."""

import re
from collections.abc import Iterator

Token = tuple[str, int | None, bytes]
"""A control word or symbol, its number, and no bytes; or `TEXT`, None and the bytes."""

OPEN, CLOSE, TEXT = "{", "}", ""

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32}+)(-?\d{1,10}+)? ?"
    rb"|((?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)"
    rb"|([{}])"
    rb"|(\\.?)",
    re.DOTALL,
)


def tokens(data: bytes) -> Iterator[Token]:
    """The tokens in order. Escapes in text are resolved, and binary data is skipped."""
    position = 0
    while found := _TOKEN.match(data, position):
        position = found.end()
        word, number, text, brace, symbol = found.groups()
        if word == b"bin":
            position += max(int(number or 0), 0)
        elif word:
            yield word.decode(), int(number) if number else None, b""
        elif text:
            if plain := _unescaped(text):
                yield TEXT, None, plain
        else:
            yield (brace or symbol).decode("latin-1"), None, b""


def _unescaped(text: bytes) -> bytes:
    text = text.translate(None, b"\r\n\0")
    if b"\\" not in text:
        return text
    # Rewritten as Python's own escapes, which are decoded far faster than a pattern could.
    text = text.replace(b"\\\\", b"\\x5c").replace(b"\\{", b"{").replace(b"\\}", b"}")
    return text.replace(b"\\'", b"\\x").decode("unicode_escape").encode("latin-1")
