"""OpenDocument text: the body, with tracked changes accepted and without notes or comments."""

from collections.abc import Iterator
from typing import Any

from samehand.formats.documents.extraction import Extracted, Paragraph, Source, join_paragraphs
from samehand.formats.documents.office import ZIP_MARK, Package, attribute, quotation_styles, tag
from samehand.stylometry.core.errors import InputError

_LEFT_OUT = {
    *("tracked-changes", "annotation", "note", "table-of-content", "alphabetical-index"),
    *("frame", "custom-shape", "forms", "ruby-text", "hidden-text", "number", "script"),
}
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}


def recognises(data: bytes) -> bool:
    if not data.startswith(ZIP_MARK):
        return False
    kind = data.find(b"application/vnd.oasis.opendocument.")
    if kind < 0:  # Packed again by a tool that compressed the entry that names the kind.
        return b"content.xml" in data and b"META-INF/manifest.xml" in data
    return data.startswith(b"application/vnd.oasis.opendocument.text", kind)


def read(source: Source) -> Extracted:
    package = Package(source)
    if package.part("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise InputError(f"{source.name}: is protected by a password; save a copy without one")
    content = package.part("content.xml")
    body = content.find("{*}body/{*}text")
    if body is None:
        raise package.damaged()
    parents = {
        attribute(style, "name"): attribute(style, "parent-style-name")
        for root in (package.part("styles.xml"), content)
        for style in root.iter("{*}style")
    }
    quotations = quotation_styles({name: name for name in parents}, parents)
    return Extracted(join_paragraphs(_paragraphs(body, quotations)))


def _paragraphs(element: Any, quotations: set[str]) -> Iterator[Paragraph]:
    for child in element:
        if tag(child) in ("p", "h"):
            yield Paragraph("".join(_text(child)), attribute(child, "style-name") in quotations)
        elif tag(child) not in _LEFT_OUT and attribute(child, "display") != "none":
            yield from _paragraphs(child, quotations)


def _text(element: Any) -> Iterator[str]:
    yield (element.text or "").replace("\n", " ")
    for child in element:
        if tag(child) in _CHARACTERS:
            yield _CHARACTERS[tag(child)]
        elif tag(child) not in _LEFT_OUT:
            yield from _text(child)
        yield (child.tail or "").replace("\n", " ")
