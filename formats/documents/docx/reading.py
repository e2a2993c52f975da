"""Finds the parts of a Word document, and the documents that are embedded in it.

python-docx is not used: it leaves out tracked insertions, and reads fields and hidden text.
"""

import posixpath
import re
from typing import NamedTuple

from samehand.formats.documents import causes, html, rtf
from samehand.formats.documents.docx.body import Body
from samehand.formats.documents.docx.styles import Styles
from samehand.formats.documents.extraction import Extracted, SourceFile
from samehand.formats.documents.flow import Flow, read_without_others_changes
from samehand.formats.documents.formatting import WHITE, colour_of
from samehand.formats.documents.package import ZIP_MARK, Package, resolve
from samehand.formats.documents.properties import author_of
from samehand.formats.documents.xml_tree import Element, attribute, child, tag
from samehand.formats.storage import limits
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError

_USUAL_MAIN_PART = re.compile(r"word/document\d*\.xml")
_PARTS_LEFT_OUT = {
    **dict.fromkeys(("footnotes", "endnotes"), causes.NOTE),
    **dict.fromkeys(("header", "footer"), causes.HEADER),
    "comments": causes.COMMENT,
}
_WEB_PAGES, _WEB_ARCHIVES = (".html", ".htm", ".xhtml"), (".mht", ".mhtml")
_MARKUP_PER_LINE = 2


class _Link(NamedTuple):
    kind: str
    part: str


def recognises(data: bytes) -> bool:
    """Whether the bytes are a zip file with Word's parts in it."""
    return data.startswith(ZIP_MARK) and (b"word/document" in data or b"word/_rels/" in data)


def read(source: SourceFile) -> Extracted:
    """Extracts the body without other people's changes, with each text box after its paragraph."""

    def write(flow: Flow) -> None:
        _write(Package(source, flow.budget), flow, depth=1)

    return read_without_others_changes(source.name, write, lambda: author_of(source))


def _write(package: Package, flow: Flow, depth: int) -> None:
    named = (link.part for link in _links(package, "").values() if link.kind == "officeDocument")
    main = next(named, "") or next(filter(_USUAL_MAIN_PART.fullmatch, package.names()), "")
    root = package.part(main)
    if child(root, "body") is None:
        raise package.damaged()
    links = _links(package, main)
    styles = next((link.part for link in links.values() if link.kind == "styles"), None)

    def insert(id: str) -> None:
        _write_embedded(package, links[id].part if id in links else "", flow, depth)

    background = child(root, "background")
    page_colour = WHITE if background is None else colour_of(attribute(background, "color"))
    body = Body(Styles(package.part(styles or "word/styles.xml")), flow, insert)
    body.write(child(root, "body"), page_colour)
    for kind, part in dict.fromkeys(links.values()):
        if kind in _PARTS_LEFT_OUT:
            flow.leave_out(_words_of(package.part(part)), _PARTS_LEFT_OUT[kind])


def _links(package: Package, part: str) -> dict[str, _Link]:
    """The parts to which ``part`` points, by id. The package itself is the part with no name."""
    folder, name = posixpath.split(part)
    return {
        attribute(each, "Id"): _Link(
            attribute(each, "Type").rpartition("/")[2], resolve(attribute(each, "Target"), part)
        )
        for each in package.part(posixpath.join(folder, "_rels", f"{name}.rels"))
        if attribute(each, "TargetMode") != "External"
    }


def _words_of(part: Element) -> str:
    pieces = part.iter("{*}p", "{*}tab", "{*}t")
    return "".join((each.text or "") if tag(each) == "t" else " " for each in pieces)


def _write_embedded(package: Package, part: str, flow: Flow, depth: int) -> None:
    """Writes a file embedded in an ``altChunk``, which Word shows as part of the body."""
    if part not in package:
        flow.warnings.append(Caution("unread part", "a file that it should embed is missing"))
        return
    inner, budget = SourceFile(package.read(part), package.name), package.budget
    if inner.data.startswith(ZIP_MARK):
        if depth >= limits.ARCHIVE_DEPTH:
            raise InputError(f"{package.name}: embeds documents too deep; save it again in Word")
        _write(Package(inner, budget), flow, depth + 1)
    elif rtf.recognises(inner.data):
        rtf.write(inner, flow)
    elif part.endswith(_WEB_ARCHIVES) or inner.data[:13].lower() == b"mime-version:":
        html.write(html.page_of_archive(inner, budget), flow)
    elif part.endswith(_WEB_PAGES) or inner.data.lstrip().startswith(b"<"):
        if part.endswith(".xml") and not html.recognises(inner.data):
            flow.warnings.append(Caution("unread part", "it embeds XML; save it again in Word"))
        else:
            html.write(html.decode(inner).text, flow)
    else:
        budget.spend(_MARKUP_PER_LINE * inner.data.count(b"\n"))
        flow.write(inner.decode().text)
    flow.end_paragraph()
