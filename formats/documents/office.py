"""What .docx and .odt share: XML parts in a zip file, and styles that inherit."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

from samehand.formats.documents.extraction import Source
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ZIP_ERRORS
from samehand.stylometry.core.errors import InputError

ZIP_MARK = b"PK\x03\x04"

_QUOTATION_STYLE = re.compile(r"(intense|block|long)?(quote|quotations?)\d?|blocktext")


class Package:
    def __init__(self, source: Source) -> None:
        self._name = source.name
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(source.data))
        except (*ZIP_ERRORS, OSError) as error:
            raise self.damaged() from error

    def names(self) -> list[str]:
        return self._zip.namelist()

    def part(self, name: str) -> Any:
        """The root element of an XML part; an empty one if the part is missing."""
        from lxml import etree

        if name not in self.names():
            return etree.Element("missing")
        size = self._zip.getinfo(name).file_size
        limits.check_size(f"{self._name}, unpacked", size, limits.DOCUMENT_PART_BYTES)
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            with self._zip.open(name) as stream:
                root = etree.fromstring(stream.read(size + 1), parser)
        except (*ZIP_ERRORS, OSError, etree.XMLSyntaxError) as error:
            raise self.damaged() from error
        if root.getroottree().docinfo.doctype:  # No word processor writes one.
            raise self.damaged()
        return root

    def damaged(self) -> InputError:
        return InputError(
            f"{self._name}: is damaged; open it in a word processor and save it again"
        )


def tag(element: Any) -> str:
    """Without its namespace, which differs between the editions of each standard."""
    return element.tag.rpartition("}")[2]


def attribute(element: Any, name: str) -> str:
    if element is None:
        return ""
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")


def quotation_styles(names: Mapping[str, str], parents: Mapping[str, str]) -> set[str]:
    """The styles that are named as block quotations, or descend from one that is."""
    named = {
        style
        for style, name in names.items()
        if _QUOTATION_STYLE.fullmatch(re.sub(r"_20_|\W", "", name.lower()))
    }
    return {style for style in names if not named.isdisjoint(_lineage(style, parents))}


def _lineage(style: str, parents: Mapping[str, str]) -> Iterator[str]:
    for _ in range(limits.NESTING):  # Bounded, since parents may form a ring.
        yield style
        if not (style := parents.get(style, "")):
            return
