"""OpenDocument text: the visible text, without hidden or generated text."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from samehand.formats.documents import extraction, formatting
from samehand.formats.documents.builder import TextBuilder, read_without_others_changes
from samehand.formats.documents.extraction import Cause, Extracted, SourceFile
from samehand.formats.documents.formatting import UNCHANGED, WHITE, Indent, TextStyle, TrackedChange
from samehand.formats.documents.xml_tree import Element, Package, all_text, attribute, child, tag
from samehand.formats.parsing.decoding import ZIP_SIGNATURE
from samehand.stylometry.core.errors import InputError

_MIME_TYPE = b"application/vnd.oasis.opendocument."
_INDEXES = (
    *("table-of-content", "alphabetical-index", "illustration-index", "table-index"),
    *("object-index", "user-index", "bibliography"),
)
_FIELDS = (
    *("date", "time", "page-number", "page-continuation", "page-count", "word-count", "chapter"),
    *("character-count", "paragraph-count", "file-name", "template-name", "title", "subject"),
    *("author-name", "author-initials", "initial-creator", "creator", "keywords", "description"),
    *("creation-date", "creation-time", "modification-date", "modification-time", "print-date"),
    *("print-time", "editing-cycles", "editing-duration", "user-defined", "user-field-get"),
    *("variable-get", "variable-set", "expression", "sequence", "sequence-ref", "reference-ref"),
    *("bookmark-ref", "note-ref", "bibliography-mark", "database-display", "number"),
)
_LEFT_OUT = {
    **dict.fromkeys(_INDEXES, extraction.CONTENTS),
    **dict.fromkeys(_FIELDS, extraction.FIELD),
    "placeholder": extraction.PLACEHOLDER,
    "covered-table-cell": extraction.HIDDEN,
    "ruby-text": extraction.RUBY,
}
_NOT_TEXT = {
    *("forms", "script", "desc", "binary-data", "object", "image", "hidden-paragraph"),
    *("tracked-changes", "change-info"),
}
_CHANGE_MARKS = ("change", "change-start", "change-end")
_NOTE_TAGS = {"note": extraction.NOTE, "annotation": extraction.COMMENT}
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
_DRAWING_NAMESPACE = ":drawing:"  # Part of the namespace of frames and shapes.
_CITATION_PREFIXES = ("ZOTERO_", "Mendeley", "JR_cite", "JABREF_", "ADDIN ")


class _OdtContext(NamedTuple):
    """The formatting and state that text inherits from its enclosing elements."""

    style: TextStyle
    cause: Cause | None = None
    in_box: bool = False


def recognises(data: bytes) -> bool:
    """Whether the bytes are a zip file with an OpenDocument text in it."""
    if not data.startswith(ZIP_SIGNATURE):
        return False
    kind = data.find(_MIME_TYPE)
    if kind < 0:  # Packed again by a tool that compressed the mimetype entry.
        return b"content.xml" in data and b"META-INF/manifest.xml" in data
    return data.startswith(_MIME_TYPE + b"text", kind)


def read(source: SourceFile) -> Extracted:
    """Extracts the body without other people's changes, with each text box after its paragraph."""
    package = Package(source)
    if package.part("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise InputError(f"{source.name}: is protected by a password; save a copy without one")
    content = package.part("content.xml")
    if not has_text(content):
        raise package.damaged()
    return read_parts(source.name, package.part("meta.xml"), package.part("styles.xml"), content)


def has_text(root: Element) -> bool:
    """Whether this is the content of a text document, and not of a sheet or a drawing."""
    return root.find("{*}body/{*}text") is not None


def read_parts(name: str, *roots: Element) -> Extracted:
    """Reads the XML parts, of which the last has the body. A flat .fodt is a single one."""
    author = roots[0].findtext("{*}meta/{*}initial-creator", "")
    return read_without_others_changes(name, lambda out: _write(roots, out), lambda: author)


def _write(roots: Sequence[Element], out: TextBuilder) -> None:
    page = TextStyle()
    for root in roots:
        for margin in root.iterfind("{*}master-styles/*/*"):
            out.leave_out(all_text(margin), extraction.HEADER)
        for layout in root.iter("{*}page-layout-properties"):
            if _own_settings([layout]).get("background", WHITE) != WHITE:
                page = page._replace(background=None)
        for default in root.iter("{*}default-style"):
            if attribute(default, "family") == "paragraph":
                page = page._replace(font=_own_settings(default).get("font", ""))
    body = roots[-1].find("{*}body/{*}text")
    _OdtWriter(_OdtStyles(roots), out, body).blocks(body, _OdtContext(page))


class _OdtStyles(formatting.StyleTable):
    """The styles in all of a document's parts, by family and name."""

    def __init__(self, roots: Iterable[Element]) -> None:
        super().__init__()
        for style in (each for root in roots for each in root.iter("{*}style")):
            family, name = attribute(style, "family") or "paragraph", attribute(style, "name")
            settings = _own_settings(style)
            if formatting.is_quotation_style(name):
                settings["quotation"] = True
            parent = family, attribute(style, "parent-style-name") or None
            self.add((family, name), settings, parent)

    def of(self, element: Element, family: str) -> dict[str, Any]:
        """Returns the settings of the element's style."""
        return self.resolve((family, attribute(element, "style-name")))

    def apply(self, element: Element, family: str, context: _OdtContext) -> _OdtContext:
        """Returns the context inside an element, after applying its style."""
        settings = self.of(element, family)
        changes = {name: settings[name] for name in TextStyle._fields if name in settings}
        return context._replace(style=context.style._replace(**changes)) if changes else context


def _own_settings(groups: Iterable[Element]) -> dict[str, Any]:
    """A style's groups of properties, under the names of `TextStyle`'s fields."""
    found: dict[str, Any] = {}
    for group in groups:
        if tag(group) == "text-properties":
            if display := attribute(group, "display"):
                found["is_hidden"] = display == "none"
            if attribute(group, "use-window-font-color") == "true":
                found["colour"] = None
            elif colour := attribute(group, "color"):
                found["colour"] = formatting.parse_hex_colour(colour)
            if size := attribute(group, "font-size"):
                found["points"] = formatting.length_in_points(size)
            if font := attribute(group, "font-name") or attribute(group, "font-family"):
                found["font"] = font.strip("'")
        for indent in formatting.INDENT_PROPERTIES:
            if length := attribute(group, indent):
                found[indent] = formatting.length_in_points(length) or 0
        if background := formatting.parse_hex_colour(attribute(group, "background-color")):
            found["background"] = background
        elif attribute(group, "fill") not in ("", "none"):
            found["background"] = None
    return found


class _OdtWriter:
    def __init__(self, styles: _OdtStyles, out: TextBuilder, body: Element) -> None:
        self._styles, self._out = styles, out
        regions = body.iterfind("{*}tracked-changes/{*}changed-region")
        self._regions = {attribute(region, "id"): region for region in regions}
        self._change, self._open_change = UNCHANGED, ""
        self._drawings: list[tuple[Element, _OdtContext]] = []
        self._citation: str | None = None

    def blocks(self, element: Element, context: _OdtContext) -> None:
        """Writes the paragraphs inside an element."""
        for inner in element:
            name = tag(inner)
            if name in ("p", "h"):
                self._paragraph(inner, context)
            elif name in _CHANGE_MARKS:
                self._change_mark(inner, context, is_inline=False)
            elif name in _NOTE_TAGS:
                self._omit_note(inner)
            elif name in _LEFT_OUT and name != "title":
                self._out.leave_out(all_text(inner), _LEFT_OUT[name])
            elif name not in _NOT_TEXT and len(inner):
                self.blocks(inner, self._context_inside(inner, name, context))

    def _context_inside(self, element: Element, name: str, context: _OdtContext) -> _OdtContext:
        if _DRAWING_NAMESPACE in element.tag:
            return _OdtContext(TextStyle(background=None), context.cause, in_box=True)
        if attribute(element, "display") == "none" or attribute(element, "is-hidden") == "true":
            return context._replace(cause=extraction.HIDDEN)
        if name == "section" and attribute(element, "name").startswith(_CITATION_PREFIXES):
            return context._replace(cause=extraction.CONTENTS)
        return self._styles.apply(element, name, context)

    def _paragraph(self, paragraph: Element, context: _OdtContext) -> None:
        if not (len(paragraph) or paragraph.text):
            return
        context = self._styles.apply(paragraph, "paragraph", context)
        switches = paragraph.iter("{*}hidden-paragraph") if len(paragraph) else ()
        if any(attribute(switch, "is-hidden") == "true" for switch in switches):
            context = context._replace(cause=extraction.HIDDEN)
        self._inline(paragraph, context)
        self._citation = None
        if self._out.revisions.why_left_out(self._change):  # Its end is part of the change.
            return
        style = self._styles.of(paragraph, "paragraph")
        indent = Indent.of(*(style.get(name, 0) for name in formatting.INDENT_PROPERTIES))
        self._out.end_paragraph(
            is_quotation="quotation" in style, in_box=context.in_box, indent=indent
        )
        drawings, self._drawings = self._drawings, []
        for drawing, anchor in drawings:
            self.blocks(drawing, self._context_inside(drawing, tag(drawing), anchor))

    def _inline(self, element: Element, context: _OdtContext) -> None:
        self._text(element.text, context)
        for inner in element:
            name = tag(inner)
            if name in _CHARACTERS:
                self._write(_CHARACTERS[name], context)
            elif name in _CHANGE_MARKS:
                self._change_mark(inner, context, is_inline=True)
            elif name in _NOTE_TAGS:
                self._omit_note(inner)
            elif name in _LEFT_OUT:
                self._out.write(all_text(inner) + " ", _LEFT_OUT[name])
            elif name == "hidden-text" and attribute(inner, "is-hidden") == "true":
                hidden = attribute(inner, "string-value") or all_text(inner)
                self._out.write(hidden, extraction.HIDDEN)
            elif name.startswith("reference-mark-"):
                self._reference_mark(name, attribute(inner, "name"))
            elif name and _DRAWING_NAMESPACE in inner.tag:
                self._drawings.append((inner, context._replace(cause=self._cause(context))))
            elif name and name not in _NOT_TEXT:
                self._inline(inner, self._styles.apply(inner, "text", context))
            self._text(inner.tail, context)

    def _reference_mark(self, kind: str, name: str) -> None:
        """Tracks the pair of reference marks that a citation manager puts around its text."""
        if kind == "reference-mark-start" and name.startswith(_CITATION_PREFIXES):
            self._citation = name
        elif name == self._citation:
            self._citation = None

    def _change_mark(self, mark: Element, context: _OdtContext, *, is_inline: bool) -> None:
        """Handles a tracked change: insertions lie between two marks, deletions are elsewhere."""
        region = self._regions.pop(attribute(mark, "change-id"), None)
        if region is None:
            if tag(mark) == "change-end" and attribute(mark, "change-id") == self._open_change:
                self._change = UNCHANGED
            return
        deletion = child(region, "deletion")
        change = TrackedChange(_change_author(child(region, "insertion")), _change_author(deletion))
        if tag(mark) == "change-start" and change != UNCHANGED:
            self._change, self._open_change = change, attribute(mark, "change-id")
        elif deletion is not None:
            outer, self._change = self._change, change
            paragraphs = deletion.xpath("*[local-name() != 'change-info']")
            for number, paragraph in enumerate(paragraphs, 1):
                if is_inline and number == len(paragraphs):  # The text after the mark goes on.
                    self._inline(paragraph, context)
                else:
                    self.blocks([paragraph], context)
            self._change = outer

    def _omit_note(self, element: Element) -> None:
        """Records a note or comment as removed, without its number, author or date."""
        body = child(element, "note-body")
        paragraphs = (element if body is None else body).iterfind("{*}p")
        self._out.write("\n".join(map(all_text, paragraphs)) + "\n", _NOTE_TAGS[tag(element)])

    def _cause(self, context: _OdtContext) -> Cause | None:
        if self._citation:
            return extraction.FIELD
        return context.cause or context.style.why_invisible()

    def _text(self, text: str | None, context: _OdtContext) -> None:
        if text:
            self._write(text.replace("\n", " "), context)

    def _write(self, text: str, context: _OdtContext) -> None:
        cause = self._cause(context) or self._out.revisions.why_left_out(self._change, text)
        self._out.write(text, cause, context.style.font)


def _change_author(change: Element | None) -> str | None:
    return None if change is None else str(change.findtext("{*}change-info/{*}creator", ""))
