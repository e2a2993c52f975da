"""Parses XML within limits, alone or as the parts of a .docx, .odt or EPUB file."""

import io
import posixpath
import zipfile
from collections.abc import Container
from typing import Any
from urllib.parse import unquote

from samehand.formats.documents.extraction import MarkupBudget, SourceFile
from samehand.formats.storage.archives import ZIP_ERRORS
from samehand.stylometry.core.errors import InputError

Element = Any
"""An lxml element. lxml is imported only when there is XML to read."""


def parse(data: bytes, budget: MarkupBudget, encoding: str | None = None) -> Element:
    """Returns the root element. Expands no entity and fetches nothing. Raises ``SyntaxError``."""
    from lxml import etree

    budget.spend_on_tags(data)
    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    return etree.fromstring(data, parser)


def tag(element: Element) -> str:
    """Returns the tag without its namespace, which varies by edition; empty for an entity."""
    name = element.tag
    return name[name.find("}") + 1 :] if isinstance(name, str) else ""


def attribute(element: Element | None, name: str) -> str:
    """The value of an attribute in any namespace or none; empty if it or the element is missing."""
    if element is not None:
        for key, value in element.items():
            if key[key.find("}") + 1 :] == name:
                return str(value)
    return ""


def child(element: Element | None, name: str) -> Element | None:
    """The first child of that name."""
    return None if element is None else next(element.iterchildren("{*}" + name), None)


def all_text(element: Element, blocks: Container[str] = ("p", "h")) -> str:
    """All the text inside an element, with a line break after each of its ``blocks``."""
    from lxml import etree

    pieces = []
    for event, inner in etree.iterwalk(element, events=("start", "end")):
        if event == "start":
            pieces.append(inner.text or "")
        elif inner is not element:
            pieces.append(("\n" if tag(inner) in blocks else "") + (inner.tail or ""))
    return "".join(pieces)


# --- Zip-based documents


_DIRECTORY_ENTRY = b"PK\x01\x02"
_MARKUP_PER_ENTRY = 20
# The standards allow no other methods, and zipfile does not bound what the others unpack to.
_COMPRESSION_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class Package:
    """An opened zip-based document. The names of its parts are compared without regard to case."""

    def __init__(self, source: SourceFile, budget: MarkupBudget | None = None) -> None:
        self.name = source.name
        self.budget = budget or MarkupBudget(source.name)
        self.budget.spend(source.data.count(_DIRECTORY_ENTRY) * _MARKUP_PER_ENTRY)
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(source.data))
        except (*ZIP_ERRORS, OSError) as error:
            raise self.damaged() from error
        self._entries = {_part_key(entry.filename): entry for entry in self._zip.infolist()}

    def __contains__(self, name: str) -> bool:
        return _part_key(name) in self._entries

    def names(self) -> list[str]:
        """The names of all the parts."""
        return list(self._entries)

    def read(self, name: str) -> bytes:
        """Returns a part's bytes. Raises `InputError` if it is missing or damaged."""
        entry = self._entries.get(_part_key(name))
        if entry is None or entry.compress_type not in _COMPRESSION_METHODS:
            raise self.damaged()
        self.budget.unpack(entry.file_size)
        try:
            with self._zip.open(entry) as stream:
                return stream.read(entry.file_size + 1)
        except (*ZIP_ERRORS, OSError, OverflowError) as error:
            raise self.damaged() from error

    def part(self, name: str) -> Element:
        """Parses an XML part, and returns its root; an empty element if the part is missing."""
        data = self.read(name) if name in self else b"<missing/>"
        try:
            root = parse(data, self.budget)
        except SyntaxError as error:
            raise self.damaged() from error
        definitions = root.getroottree().docinfo.internalDTD
        if definitions is not None and definitions.entities():  # No word processor writes any.
            raise self.damaged()
        return root

    def damaged(self) -> InputError:
        """The error for a package that breaks its standard."""
        return InputError(f"{self.name}: is damaged; open it in its program and save it again")


def resolve(link: str, origin: str) -> str:
    """Returns the name of the part to which a link in the part ``origin`` points."""
    path = posixpath.join("/", posixpath.dirname(origin), link.partition("#")[0])
    return _part_key(posixpath.normpath(path))


def _part_key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()
