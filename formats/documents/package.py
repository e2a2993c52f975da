"""Reads the parts of a zip-based document: .docx, .odt or EPUB."""

import io
import posixpath
import zipfile
from urllib.parse import unquote

from samehand.formats.documents import xml_tree
from samehand.formats.documents.extraction import MarkupBudget, SourceFile
from samehand.formats.documents.xml_tree import Element
from samehand.formats.storage.archives import ZIP_ERRORS
from samehand.stylometry.core.errors import InputError

ZIP_MARK = b"PK\x03\x04"

_DIRECTORY_ENTRY = b"PK\x01\x02"
_MARKUP_PER_ENTRY = 20
# The standards allow no other methods, and zipfile does not bound what the others unpack to.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class Package:
    """An opened package. Names of parts are compared without regard to case."""

    def __init__(self, source: SourceFile, budget: MarkupBudget | None = None) -> None:
        self.name = source.name
        self.budget = budget or MarkupBudget(source.name)
        self.budget.spend(source.data.count(_DIRECTORY_ENTRY) * _MARKUP_PER_ENTRY)
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(source.data))
        except (*ZIP_ERRORS, OSError) as error:
            raise self.damaged() from error
        self._entries = {_key(entry.filename): entry for entry in self._zip.infolist()}

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._entries

    def names(self) -> list[str]:
        """The names of all the parts."""
        return list(self._entries)

    def read(self, name: str) -> bytes:
        """The bytes of a part that the document needs."""
        entry = self._entries.get(_key(name))
        if entry is None or entry.compress_type not in _METHODS:
            raise self.damaged()
        self.budget.unpack(entry.file_size)
        try:
            with self._zip.open(entry) as stream:
                return stream.read(entry.file_size + 1)
        except (*ZIP_ERRORS, OSError, OverflowError) as error:
            raise self.damaged() from error

    def part(self, name: str) -> Element:
        """The root element of an XML part; an empty one if the part is missing."""
        data = self.read(name) if name in self else b"<missing/>"
        try:
            root = xml_tree.parse(data, self.budget)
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
    """The part to which a link in the part ``origin`` points."""
    path = posixpath.join("/", posixpath.dirname(origin), link.partition("#")[0])
    return _key(posixpath.normpath(path))


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()
