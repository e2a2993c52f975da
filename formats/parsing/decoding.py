"""Bytes to text. Valid UTF-8 is taken as it is, and chardet guesses any other encoding."""

import codecs
import contextlib
import re
from typing import NamedTuple

from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError

ZIP_SIGNATURE = b"PK\x03\x04"
RTF_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,64}\{\\rtf")
PDF_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,64}%PDF-")
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
"""How Office's binary files begin, such as .doc, .xls and .msg."""
ENCRYPTED_OFFICE_MARKER = "EncryptedPackage".encode("utf-16-le")

_UNICODE_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
# Hardly any prose is saved in these, and chardet takes English with an accent or two for them.
_EXCLUDED = ("iso8859-3", "iso8859-4", "iso8859-10", "iso8859-14", "hp-roman8", "utf-7", "hz")
_REPORTED_AS_UTF8 = ("ascii", "utf-8-sig")
# UTF-16, ISO-2022 and binary files can pass for UTF-8, but they have control codes.
_NOT_CONTROL_CODES = b"\t\n\f\r" + bytes(range(0x20, 0x100))
_DOUBTFUL_CONFIDENCE = 0.05
"""chardet gives a paragraph in its true encoding 0.055 or more."""
_MOJIBAKE = re.compile("Ã[\x80-\xbf]|â€")  # UTF-8 that was read as Windows-1252.
_MIN_GARBLED_CHARACTERS = 3


class NotTextError(InputError):
    """A file that should be text is something else."""


class Decoded(NamedTuple):
    """A text, and how its bytes were read."""

    text: str
    encoding: str | None = None
    guessed: bool = False
    warnings: tuple[str, ...] = ()


def decode_text(data: bytes, name: str, *, declared: str | None = None) -> Decoded:
    """Decodes ``data``. Raises `NotTextError`, naming ``name``, if it is not text.

    ``declared`` is the charset label of a page or a message. Valid Unicode overrules it.
    """
    if not data.translate(None, _NOT_CONTROL_CODES):
        with contextlib.suppress(UnicodeDecodeError):
            return Decoded(data.decode().removeprefix("\ufeff"), "utf-8")
    import chardet

    labelled = _labelled_encoding(declared)
    found = chardet.detect(
        data,
        max_bytes=max(len(data), 1),
        compat_names=False,
        include_encodings=(*_UNICODE_ENCODINGS, labelled) if labelled else None,
        exclude_encodings=None if labelled else _EXCLUDED,
        no_match_encoding=labelled,
    )
    encoding = found["encoding"]
    if encoding is None:
        raise NotTextError(f"{name}: is not text; save it as plain text in UTF-8")
    text = data.decode(encoding, "replace")
    if encoding in _REPORTED_AS_UTF8:
        encoding = "utf-8"
    is_certain = bool(labelled) or encoding == "utf-8" or found["confidence"] == 1
    warnings = []
    if not is_certain and found["confidence"] < _DOUBTFUL_CONFIDENCE:
        doubt = f"read as {encoding}, which is a doubtful guess; save it as UTF-8"
        warnings.append(Caution("encoding", doubt))
    return Decoded(text, encoding, not is_certain, tuple(warnings))


def _labelled_encoding(label: str | None) -> str | None:
    """What browsers and mail clients take a label to mean: ``iso-8859-9`` is Windows-1254.

    None for an unknown label, and for those that programs write whatever the bytes are.
    """
    if not label or not label.isascii() or "ascii" in label.lower():
        return None
    import webencodings

    meant = webencodings.lookup(label)
    if meant is None or meant.name.startswith(("utf-", "replacement", "x-user-defined")):
        return None
    return str(meant.codec_info.name)


def mojibake_warnings(text: str) -> tuple[str, ...]:
    """Returns a warning if the text shows mojibake from before it was saved."""
    if text.isascii():
        return ()
    damaged = text.count("\ufffd")
    if "Ã" in text or "â" in text:  # Far quicker than the search.
        damaged += sum(1 for _ in _MOJIBAKE.finditer(text))
    if damaged < _MIN_GARBLED_CHARACTERS:
        return ()
    advice = "were garbled before this file was saved; find a better copy"
    return (Caution("encoding", f"{damaged} characters {advice}"),)


def is_utf16_or_32(head: bytes) -> bool:
    return b"\0" in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def join_surrogates(text: str) -> str:
    """Combines UTF-16 surrogate pairs into characters. A lone surrogate becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
