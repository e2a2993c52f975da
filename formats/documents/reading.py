"""Picks the reader for a document, by its content first and then by its extension."""

import hashlib
import re
from collections.abc import Callable
from typing import NamedTuple

from samehand.formats.documents import docx, eml, html, markdown, odt, pdf, refusals, text
from samehand.formats.documents.extraction import Extracted, Source
from samehand.formats.storage import limits
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import printable, suffix
from samehand.stylometry.core.omissions import words_by_kind
from samehand.stylometry.core.records import Document


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    read: Callable[[Source], Extracted]
    recognises: Callable[[bytes], bool] | None = None
    is_text: bool = True
    """A binary format is known by its content alone: its extension may be a mistake."""


FORMATS = (
    Format((".pdf",), pdf.read, pdf.recognises, is_text=False),
    Format((".docx", ".docm", ".dotx"), docx.read, docx.recognises, is_text=False),
    Format((".odt", ".ott"), odt.read, odt.recognises, is_text=False),
    Format((".html", ".htm", ".xhtml"), html.read, html.recognises),
    Format((".eml",), eml.read, eml.recognises),
    Format((".md", ".markdown"), markdown.read),
    Format((".txt", ".text", ""), text.read),
)

_BY_SUFFIX = {ending: each for each in FORMATS for ending in each.suffixes}
_READ_AS_WINDOWS_1252 = re.compile("Ã[\x80-\xbf]|â€")


def is_document_name(path: str) -> bool:
    """Whether a file found in a folder is meant as a text, even if in a format that is refused."""
    ending = suffix(path)
    return ending in _BY_SUFFIX or ending in refusals.DOCUMENT_SUFFIXES or ending[1:].isdigit()


def decode_document(data: bytes, name: str, *, language: str | None = None) -> Document:
    """``name`` gives the extension and is used in messages. ``language`` hints at the encoding."""
    name = printable(name)
    limits.check_size(name, len(data), limits.DOCUMENT_BYTES)
    found = _reader(data, name)(Source(data, name, language))
    return Document(
        name,
        found.text,
        hashlib.sha256(data).hexdigest(),
        found.encoding,
        found.guessed,
        dict(found.omitted) | words_by_kind(found.left_out),
        found.warnings or _earlier_damage(found.text),
        found.left_out,
    )


def read_document(storage: Storage, path: str, *, language: str | None = None) -> Document:
    data = limits.read_limited(storage, path, limits.DOCUMENT_BYTES)
    return decode_document(data, path, language=language)


def _reader(data: bytes, name: str) -> Callable[[Source], Extracted]:
    for each in FORMATS:
        if each.recognises and each.recognises(data):
            return each.read
    refusals.refuse_known_kinds(data, name)
    named = _BY_SUFFIX.get(suffix(name))
    return named.read if named and named.is_text else text.read


def _earlier_damage(content: str) -> tuple[str, ...]:
    """Signs that some program garbled the text before this file was saved."""
    if content.isascii():
        return ()
    damaged = content.count("\ufffd")
    if "Ã" in content or "€" in content:
        damaged += len(_READ_AS_WINDOWS_1252.findall(content))
    if damaged < 3:
        return ()
    return (f"{damaged} characters were garbled before this file was saved; find a better copy",)
