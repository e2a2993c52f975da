"""Kinds of file that people bring and that are not read, each with what to do."""

from samehand.stylometry.core.errors import InputError

DOCUMENT_SUFFIXES = (".doc", ".pages", ".wpd")

_IMAGE = "is an image; run OCR on it and give the text"
_KINDS = {
    b"\xd0\xcf\x11\xe0": "is an old Word .doc or another binary Office file; save it as .docx",
    b"PK\x03\x04": "is an archive, or a document in a format that is not read; give its text "
    "as .docx, .odt, PDF or plain text",
    b"\xffWPC": "is a WordPerfect file; save it as .docx",
    b"%!PS": "is PostScript; convert it to PDF",
    b"\x1f\x8b": "is compressed with gzip; unpack it",
    b"\x89PNG": _IMAGE,
    b"\xff\xd8\xff": _IMAGE,
    b"II*\0": _IMAGE,
    b"MM\0*": _IMAGE,
    b"GIF89a": _IMAGE,
    b"version https://git-lfs": "is a Git LFS pointer; fetch the file with git lfs pull",
}
_MARKS = tuple(_KINDS)
_LOCKED_OFFICE_FILE = "EncryptedPackage".encode("utf-16-le")


def refuse_known_kinds(data: bytes, name: str) -> None:
    """Raises ``InputError`` if the bytes begin as one of these kinds does."""
    if not data.startswith(_MARKS):
        return
    if _LOCKED_OFFICE_FILE in data:
        raise InputError(f"{name}: is protected by a password; save a copy without one")
    cause = next(cause for mark, cause in _KINDS.items() if data.startswith(mark))
    raise InputError(f"{name}: {cause}")
