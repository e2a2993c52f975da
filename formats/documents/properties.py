"""Reads a file's metadata: its author, last editor and editing time.

Anybody can change these, and templates, converters and shared computers do so unasked.
"""

import re
from typing import Any

from samehand.formats.documents import saved
from samehand.formats.documents.extraction import SourceFile
from samehand.formats.documents.xml_tree import Element, Package, child
from samehand.formats.parsing.decoding import (
    PDF_OPENING,
    RTF_OPENING,
    ZIP_SIGNATURE,
    join_surrogates,
)
from samehand.stylometry.core.errors import InputError

TITLES = {
    "author": "Author",
    "last_editor": "Last saved by",
    "editing_minutes": "Minutes of editing",
    "revisions": "Times saved",
    "created": "Created",
    "modified": "Last saved",
    "application": "Program",
}
_NUMERIC_PROPERTIES = ("editing_minutes", "revisions")
_MAX_VALUE_LENGTH = 200
_WORD_CORE = {
    "author": "creator",
    "last_editor": "lastModifiedBy",
    "revisions": "revision",
    "created": "created",
    "modified": "modified",
}
_WORD_APP = {"editing_minutes": "TotalTime", "application": "Application"}
_OPEN_DOCUMENT = {
    "author": "initial-creator",
    "last_editor": "creator",
    "editing_minutes": "editing-duration",
    "revisions": "editing-cycles",
    "created": "creation-date",
    "modified": "date",
    "application": "generator",
}
_DURATION = re.compile(r"P(?:(\d{1,6})D)?T?(?:(\d{1,6})H)?(?:(\d{1,8})M)?(?:[\d.]+S)?")
_RTF_NAMES = {"author": rb"author", "last_editor": rb"operator"}
_RTF_CHARACTER = re.compile(r"\\u(-?\d{1,5}) ?(?:\\'\w\w|\?)?|\\'([0-9a-f]{2})|\\([\\{}])")
_PDF_NAMES = {"author": rb"Author", "application": rb"Creator"}
_PDF_STRING = rb"\s*(?:\(((?:\\.|[^\\()]|\([^()]*\))*+)\)|<([0-9A-Fa-f\s]*)>)"
_PDF_ESCAPE = re.compile(rb"\\(?:([0-3]?[0-7]{1,2})|(.))", re.DOTALL)
_PDF_CONTROLS = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f", b"\n": b""}
_MAX_PDF_INFO_BYTES = 4000


def properties_of(source: SourceFile) -> dict[str, Any]:
    """Returns a Word, OpenDocument, RTF or PDF file's metadata, under the keys of `TITLES`."""
    found: dict[str, str] = {}
    try:
        if source.data.startswith(ZIP_SIGNATURE):
            found = _package_properties(Package(source))
        elif RTF_OPENING.match(source.data):
            found = _rtf_properties(source.data)
        elif PDF_OPENING.match(source.data):
            found = _pdf_properties(source.data)
        elif source.name.endswith(saved.SUFFIX):
            return dict(saved.parse(source.data, source.name).properties)
    except InputError:
        return {}
    values = {name: " ".join(found.get(name, "").split())[:_MAX_VALUE_LENGTH] for name in TITLES}
    return {
        name: int(value) if name in _NUMERIC_PROPERTIES else value
        for name, value in values.items()
        if value and (name not in _NUMERIC_PROPERTIES or value.isdecimal())
    }


def author_of(source: SourceFile) -> str:
    """The author that the file's properties name; empty if they name none."""
    return str(properties_of(source).get("author", ""))


def _package_properties(package: Package) -> dict[str, str]:
    if "meta.xml" not in package:
        core, app = package.part("docProps/core.xml"), package.part("docProps/app.xml")
        return _child_texts(core, _WORD_CORE) | _child_texts(app, _WORD_APP)
    found = _child_texts(child(package.part("meta.xml"), "meta"), _OPEN_DOCUMENT)
    if duration := _DURATION.fullmatch(found.pop("editing_minutes", "")):
        days, hours, minutes = (int(part or 0) for part in duration.groups())
        found["editing_minutes"] = str((days * 24 + hours) * 60 + minutes)
    return found


def _child_texts(parent: Element | None, tags: dict[str, str]) -> dict[str, str]:
    elements = {name: child(parent, tag) for name, tag in tags.items()}
    return {name: each.text or "" for name, each in elements.items() if each is not None}


def _rtf_properties(data: bytes) -> dict[str, str]:
    def character(escape: re.Match[str]) -> str:
        if escape[1]:
            return chr(int(escape[1]) % 0x10000)
        return escape[3] or bytes.fromhex(escape[2]).decode("cp1252", "replace")

    found = {}
    for name, word in _RTF_NAMES.items():
        if group := re.search(rb"\{\\" + word + rb" ((?:\\.|[^\\{}]){0,2000}+)\}", data):
            text = _RTF_CHARACTER.sub(character, group[1].decode("cp1252", "replace"))
            found[name] = join_surrogates(text)
    if minutes := re.search(rb"\\edmins(\d{1,9})", data):
        found["editing_minutes"] = minutes[1].decode()
    return found


def _pdf_properties(data: bytes) -> dict[str, str]:
    """Reads the latest information dictionary, unless it is compressed or encrypted."""
    numbers = re.findall(rb"/Info\s+(\d+)\s+(\d+)\s+R", data)
    if not numbers or b"/Encrypt" in data:
        return {}
    starts = [found.end() for found in re.finditer(rb"\s%b %b obj" % numbers[-1], data)]
    info = data[starts[-1] :][:_MAX_PDF_INFO_BYTES].partition(b"endobj")[0] if starts else b""
    strings = {
        name: re.search(b"/" + key + _PDF_STRING, info, re.DOTALL)
        for name, key in _PDF_NAMES.items()
    }
    return {name: _pdf_text(found) for name, found in strings.items() if found}


def _pdf_text(string: re.Match[bytes]) -> str:
    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[1], 8)]) if escape[1] else _PDF_CONTROLS.get(escape[2], escape[2])

    if string[2] is None:
        raw = _PDF_ESCAPE.sub(byte, string[1])
    else:
        digits = b"".join(string[2].split()).decode()
        raw = bytes.fromhex(digits + "0" * (len(digits) % 2))
    return raw.decode("utf-16" if raw.startswith(b"\xfe\xff") else "latin-1", "replace")
