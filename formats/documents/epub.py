"""EPUB: a book's chapters in reading order, without the pages that its publisher added."""

from samehand.formats.documents import extraction, html
from samehand.formats.documents.builder import TextBuilder
from samehand.formats.documents.css import Sheet, parse_sheet
from samehand.formats.documents.extraction import Cause, Extracted, SourceFile
from samehand.formats.documents.html_roles import FRONT_MATTER
from samehand.formats.documents.xml_tree import Element, Package, attribute, resolve
from samehand.formats.parsing.decoding import ZIP_SIGNATURE
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError

_CONTAINER = "META-INF/container.xml"
_PAGE_TYPES = ("application/xhtml+xml", "text/html", "text/x-oeb1-document")
_AUXILIARY = Cause("front and back matter", "outside the book's reading order")
# The types of EPUB 2's guide. EPUB 3 marks the same in the pages, where the HTML reader sees it.
_FRONT_MATTER_TYPES = ("cover", "title-page", "copyright-page", "colophon", "foreword")
_BY_GUIDE = {
    **dict.fromkeys(_FRONT_MATTER_TYPES, FRONT_MATTER),
    **dict.fromkeys(("toc", "index", "loi", "lot", "bibliography"), extraction.CONTENTS),
    "notes": extraction.NOTE,
}


def recognises(data: bytes) -> bool:
    """Whether the bytes are a zip file with an EPUB's container in it."""
    return data.startswith(ZIP_SIGNATURE) and _CONTAINER.encode() in data


def read(source: SourceFile) -> Extracted:
    """Extracts the pages of the spine, in reading order."""
    package = Package(source)
    out = TextBuilder(package.budget)
    path = attribute(package.part(_CONTAINER).find(".//{*}rootfile"), "full-path")
    pages = _spine_pages(package.part(path), path)
    if not pages:
        raise InputError(f"{source.name}: is an EPUB with no pages of text; give its text")
    locked = package.part("META-INF/encryption.xml").iter("{*}CipherReference")
    if any(resolve(attribute(each, "URI"), "") in pages for each in locked):
        raise InputError(f"{source.name}: is locked by its seller (DRM); give an unlocked copy")
    missing = [page for page in pages if page not in package]
    if len(missing) == len(pages):
        raise package.damaged()
    if missing:
        warning = f"{len(missing)} of the book's {len(pages)} files are missing from it"
        out.warnings.append(Caution("unread pages", warning))
    sheets: dict[str, Sheet] = {}
    for page, cause in pages.items():
        if page in package and cause:
            omitted = TextBuilder(package.budget)
            _write_page(package, page, sheets, omitted)
            out.leave_out(omitted.finish().text, cause)
        elif page in package:
            _write_page(package, page, sheets, out)
    return out.finish()


def _spine_pages(root: Element, path: str) -> dict[str, Cause | None]:
    """The files in reading order, each with the cause to leave it out if there is one."""
    items = {attribute(item, "id"): item for item in root.iterfind("{*}manifest/{*}item")}
    guide = _read_guide(root, path)
    pages: dict[str, Cause | None] = {}
    for entry in root.iterfind("{*}spine/{*}itemref"):
        item = items.get(attribute(entry, "idref"))
        if attribute(item, "media-type") not in _PAGE_TYPES:
            item = items.get(attribute(item, "fallback"))
        if attribute(item, "media-type") not in _PAGE_TYPES:
            continue
        page = resolve(attribute(item, "href"), path)
        cause = guide.get(page) or (_AUXILIARY if attribute(entry, "linear") == "no" else None)
        is_contents = "nav" in attribute(item, "properties").split()
        pages.setdefault(page, extraction.CONTENTS if is_contents else cause)
    # A book in one file has its contents and its title page in that file too.
    return pages if None in pages.values() else dict.fromkeys(pages)


def _read_guide(root: Element, path: str) -> dict[str, Cause | None]:
    """Reads the EPUB 2 guide. Links to an anchor describe only part of a file, and are ignored."""
    found: dict[str, Cause | None] = {}
    for reference in root.iterfind("{*}guide/{*}reference"):
        link, kind = attribute(reference, "href"), attribute(reference, "type").lower()
        if kind == "text":
            found[resolve(link, path)] = None
        elif kind in _BY_GUIDE and "#" not in link:
            found.setdefault(resolve(link, path), _BY_GUIDE[kind])
    return found


def _write_page(package: Package, page: str, sheets: dict[str, Sheet], out: TextBuilder) -> None:
    """Writes one page. ``sheets`` caches the book's parsed style sheets."""

    def load_sheet(link: str) -> Sheet | None:
        part = resolve(link, page)
        if part in package and part not in sheets:
            css = package.read(part).decode("utf-8-sig", "replace")
            sheets[part] = parse_sheet(css, package.budget)
        return sheets.get(part)

    markup = html.decode(SourceFile(package.read(page), package.name)).text
    html.write(markup, out, load_sheet)
