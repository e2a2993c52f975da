"""Word documents: the visible text, without hidden or generated text.

python-docx is not used: it leaves out tracked insertions, and reads fields and hidden text.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from samehand.formats.documents import extraction, formatting, html, rtf, xml_tree
from samehand.formats.documents.builder import TextBuilder, read_without_others_changes
from samehand.formats.documents.extraction import Cause, Extracted, SourceFile, why_generated
from samehand.formats.documents.formatting import Indent, TextStyle, TrackedChange, parse_hex_colour
from samehand.formats.documents.properties import author_of
from samehand.formats.documents.xml_tree import Element, Package, all_text, attribute, child, tag
from samehand.formats.parsing.decoding import ZIP_SIGNATURE
from samehand.formats.storage import limits
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError

_USUAL_MAIN_PART = re.compile(r"word/document\d*\.xml")
_PARTS_LEFT_OUT = {
    **dict.fromkeys(("footnotes", "endnotes"), extraction.NOTE),
    **dict.fromkeys(("header", "footer"), extraction.HEADER),
    "comments": extraction.COMMENT,
}
_WEB_PAGES, _WEB_ARCHIVES = (".html", ".htm", ".xhtml"), (".mht", ".mhtml")
_MARKUP_PER_LINE = 2


class _Relationship(NamedTuple):
    kind: str
    part: str


def recognises(data: bytes) -> bool:
    """Whether the bytes are a zip file with Word's parts in it."""
    return data.startswith(ZIP_SIGNATURE) and (b"word/document" in data or b"word/_rels/" in data)


def read(source: SourceFile) -> Extracted:
    """Extracts the body without other people's changes, with each text box after its paragraph."""

    def write(out: TextBuilder) -> None:
        _write_package(Package(source, out.budget), out, depth=1)

    return read_without_others_changes(source.name, write, lambda: author_of(source))


def _write_package(package: Package, out: TextBuilder, depth: int) -> None:
    package_links = _relationships(package, "").values()
    named = (link.part for link in package_links if link.kind == "officeDocument")
    main = next(named, "") or next(filter(_USUAL_MAIN_PART.fullmatch, package.names()), "")
    root = package.part(main)
    if child(root, "body") is None:
        raise package.damaged()
    links = _relationships(package, main)
    styles = next((link.part for link in links.values() if link.kind == "styles"), None)

    def embed(id: str) -> None:
        _write_embedded(package, links[id].part if id in links else "", out, depth)

    page_colour: str | None = formatting.WHITE
    if (background := child(root, "background")) is not None:
        page_colour = parse_hex_colour(attribute(background, "color"))
    body = _BodyWriter(_Styles(package.part(styles or "word/styles.xml")), out, embed)
    body.write(child(root, "body"), page_colour)
    for kind, part in dict.fromkeys(links.values()):
        if kind in _PARTS_LEFT_OUT:
            out.leave_out(_part_text(package.part(part)), _PARTS_LEFT_OUT[kind])


def _relationships(package: Package, part: str) -> dict[str, _Relationship]:
    """The parts to which ``part`` points, by id. The package itself is the part with no name."""
    folder, name = posixpath.split(part)
    found = {}
    for each in package.part(posixpath.join(folder, "_rels", f"{name}.rels")):
        if attribute(each, "TargetMode") != "External":
            kind = attribute(each, "Type").rpartition("/")[2]
            target = xml_tree.resolve(attribute(each, "Target"), part)
            found[attribute(each, "Id")] = _Relationship(kind, target)
    return found


def _part_text(part: Element) -> str:
    pieces = part.iter("{*}p", "{*}tab", "{*}t")
    return "".join((each.text or "") if tag(each) == "t" else " " for each in pieces)


def _write_embedded(package: Package, part: str, out: TextBuilder, depth: int) -> None:
    """Writes a file embedded in an ``altChunk``, which Word shows as part of the body."""
    if part not in package:
        out.warnings.append(Caution("unread part", "a file that it should embed is missing"))
        return
    inner, budget = SourceFile(package.read(part), package.name), package.budget
    if inner.data.startswith(ZIP_SIGNATURE):
        if depth >= limits.ARCHIVE_DEPTH:
            raise InputError(f"{package.name}: embeds documents too deep; save it again in Word")
        _write_package(Package(inner, budget), out, depth + 1)
    elif rtf.recognises(inner.data):
        rtf.write(inner, out)
    elif part.endswith(_WEB_ARCHIVES) or inner.data[:13].lower() == b"mime-version:":
        html.write(html.page_of_archive(inner, budget), out)
    elif part.endswith(_WEB_PAGES) or inner.data.lstrip().startswith(b"<"):
        if part.endswith(".xml") and not html.recognises(inner.data):
            out.warnings.append(Caution("unread part", "it embeds XML; save it again in Word"))
        else:
            html.write(html.decode(inner).text, out)
    else:
        budget.spend(_MARKUP_PER_LINE * inner.data.count(b"\n"))
        out.write(inner.decode().text)
    out.end_paragraph()


# --- Formatting and styles (ECMA-376 part 1, 17.7)

_Properties = Mapping[str, Any]
"""What one level of formatting sets, under the names that `_properties` gives."""

_OFF = ("0", "false", "off")
_NO_PROPERTIES: _Properties = {}
_HIGHLIGHTS = {"white": formatting.WHITE, "black": "000000"}
_PLAIN_SHADING = ("", "clear", "nil")
_INDENTS = {"left": ("left", "start"), "right": ("right", "end"), "hanging": ("hanging",)}
_TWIPS = re.compile(r"-?\d{1,6}")
_TWIPS_PER_POINT = 20
_MAX_SIZE_DIGITS = 4


def _is_on(switch: Element | None) -> bool:
    """Whether a property such as ``<w:vanish/>`` is there and not switched off."""
    return switch is not None and attribute(switch, "val") not in _OFF


def _properties(element: Element | None) -> _Properties:
    """The settings in a run's, a paragraph's or a cell's properties that bear on reading."""
    if element is None:
        return _NO_PROPERTIES
    found: dict[str, Any] = {}
    for setting in element:
        name = tag(setting)
        if name in ("rStyle", "pStyle", "tblStyle"):
            found["style"] = attribute(setting, "val")
        elif name == "vanish":
            found["hidden"] = _is_on(setting)
        elif name == "specVanish" and _is_on(setting):
            found["spec_vanish"] = True
        elif name == "rFonts" and (attribute(setting, "ascii") or attribute(setting, "asciiTheme")):
            found["font"] = "" if attribute(setting, "asciiTheme") else attribute(setting, "ascii")
        elif name == "color":
            found["colour"] = parse_hex_colour(attribute(setting, "val"))
        elif name == "sz":
            halves = attribute(setting, "val")[:_MAX_SIZE_DIGITS]
            found["points"] = int(halves) / 2 if halves.isdecimal() and int(halves) else None
        elif name == "highlight" and (colour := attribute(setting, "val")) != "none":
            found["background"] = _HIGHLIGHTS.get(colour)
        elif name == "shd" and "background" not in found:
            if attribute(setting, "val") not in _PLAIN_SHADING:
                found["background"] = None
            elif fill := parse_hex_colour(attribute(setting, "fill")):
                found["background"] = fill
        elif name == "ind":
            for side, names in _INDENTS.items():
                if twips := next(filter(None, (attribute(setting, each) for each in names)), ""):
                    found[side] = int(twips) / _TWIPS_PER_POINT if _TWIPS.fullmatch(twips) else 0
        elif name == "numPr":
            found["hanging"] = 1  # A list item, whose indent marks no quotation.
        elif name == "framePr":
            found["drop cap"] = attribute(setting, "dropCap") in ("drop", "margin")
    return found


class _Styles(formatting.StyleTable):
    """The styles in ``styles.xml``, by id."""

    def __init__(self, root: Element) -> None:
        super().__init__()
        self._defaults = _properties(root.find("{*}docDefaults/{*}rPrDefault/{*}rPr"))
        self._default_paragraph = ""
        by_id = {attribute(each, "styleId"): each for each in root.iter("{*}style")}
        for id, style in by_id.items():
            own = {**_properties(child(style, "pPr")), **_properties(child(style, "rPr"))}
            name = attribute(child(style, "name"), "val")
            if formatting.is_quotation_style(name):
                own["quotation"] = True
            if formatting.is_contents_style(name):
                own["contents"] = True
            self.add(id, own, parent=attribute(child(style, "basedOn"), "val") or None)
            is_default = attribute(style, "default") not in ("", *_OFF)
            if is_default and attribute(style, "type") == "paragraph":
                self._default_paragraph = id

    def of_paragraph(self, own: _Properties) -> _Properties:
        """Returns the style that a paragraph's ``own`` properties name, or else the default."""
        id = own.get("style")
        return self.resolve(id if id in self else self._default_paragraph)

    def of_run(self, table: _Properties, paragraph: _Properties, run: _Properties) -> TextStyle:
        """Combines the styles of a run's table and paragraph with its own properties."""
        character = self.resolve(run["style"]) if "style" in run else _NO_PROPERTIES
        merged = {**self._defaults, **table, **paragraph, **character, **run}
        # `vanish` is a toggle: each style flips it, and the run's own value overrides them.
        is_hidden = False
        for style in (table, paragraph, character):
            if style.get("hidden"):
                is_hidden = not is_hidden
        is_hidden = run.get("hidden", is_hidden or self._defaults.get("hidden", False))
        colour, background, points = map(merged.get, ("colour", "background", "points"))
        return TextStyle(is_hidden, colour, background, points, merged.get("font", ""))


# --- The body, in the order in which Word shows it

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PROPERTY_TAGS = {"pPr", "rPr", "sdtPr", "sdtEndPr", "tblPr", "tblGrid", "trPr", "tcPr", "sectPr"}
_LEFT_OUT = {"oMath": extraction.EQUATION, "oMathPara": extraction.EQUATION, "rt": extraction.RUBY}
_INSERTIONS, _DELETIONS = ("ins", "moveTo", "cellIns"), ("del", "moveFrom", "cellDel")
_DRAWINGS = ("drawing", "pict", "object")
_GENERATED_GALLERIES = ("Table of Contents", "Bibliographies")
_CITATION_TAGS = ("MENDELEY_", "CitaviPlaceholder", "CitaviBibliography")
_KNOWN_NAMESPACES = ("http://schemas.microsoft.com/office/", "http://schemas.openxmlformats.org/")
_IN_INSTRUCTION = Cause("generated text", "part of a field's code")
_MAX_INSTRUCTION_LENGTH = 100


class _RunContext(NamedTuple):
    """The formatting and state that a run inherits from its enclosing elements."""

    table: _Properties
    """The table's style, and the colour behind the text."""
    paragraph: _Properties
    cause: Cause | None = None
    in_box: bool = False
    change: TrackedChange = formatting.UNCHANGED
    font: str = ""


@dataclass
class _Field:
    """An open field, which may span many paragraphs."""

    outer: Cause | None
    instruction: str = ""
    cause: Cause | None = _IN_INSTRUCTION


class _BodyWriter:
    """Writes a body to ``out``. ``embed`` is called with a relationship's id."""

    def __init__(self, styles: _Styles, out: TextBuilder, embed: Callable[[str], None]) -> None:
        self._styles, self._out, self._embed = styles, out, embed
        self._fields: list[_Field] = []
        self._unended: set[Element] = set()
        self._boxes: list[Element] = []

    def write(self, body: Element, page_colour: str | None) -> None:
        """Writes the whole body. Text in ``page_colour`` is invisible."""
        self._unended = _unended_fields(body)
        self._children(body, _RunContext({"background": page_colour}, {}))
        self._out.end_paragraph()
        self._write_boxes()

    def _children(self, element: Element, context: _RunContext) -> None:
        for inner in element:
            name = tag(inner)
            if name in ("t", "delText"):
                self._text(inner.text or "", context)
            elif name in _CHARACTERS:
                self._text(_CHARACTERS[name], context)
            elif name in _HANDLERS:
                _HANDLERS[name](self, inner, context)
            elif name in _LEFT_OUT:
                self._out.write(all_text(inner), _LEFT_OUT[name])
            elif name not in _PROPERTY_TAGS and len(inner):
                self._children(inner, context)

    def _cause(self, context: _RunContext) -> Cause | None:
        if self._fields:
            return self._fields[-1].outer or self._fields[-1].cause or context.cause
        return context.cause

    def _text(self, text: str, context: _RunContext) -> None:
        cause = self._cause(context) or self._out.revisions.why_left_out(context.change, text)
        self._out.write(text, cause, context.font)

    def _revision(self, revision: Element, context: _RunContext) -> None:
        change = _with_revisions(context.change, [revision])
        self._children(revision, context._replace(change=change))

    def _paragraph(self, paragraph: Element, context: _RunContext) -> None:
        if not len(paragraph):
            self._out.end_paragraph(in_box=context.in_box)
            return
        settings = child(paragraph, "pPr")
        own = _properties(settings)
        style = {**self._styles.of_paragraph(own), **own}
        cause = context.cause or (extraction.CONTENTS if style.get("contents") else None)
        self._children(paragraph, context._replace(paragraph=style, cause=cause))
        # A drop cap is a paragraph of one letter. A deleted or hidden mark ends no paragraph.
        mark = _properties(child(settings, "rPr"))
        is_hidden = self._styles.of_run(context.table, style, mark).is_hidden
        change = _with_revisions(formatting.UNCHANGED, child(settings, "rPr"))
        is_removed = mark.get("spec_vanish") or self._out.revisions.why_left_out(change)
        if not (style.get("drop cap") or is_removed or is_hidden):
            first_line = -style.get("hanging", 0)
            indent = Indent.of(style.get("left", 0), style.get("right", 0), first_line)
            self._out.end_paragraph(
                is_quotation="quotation" in style, in_box=context.in_box, indent=indent
            )
            self._write_boxes()

    def _run(self, run: Element, context: _RunContext) -> None:
        if not len(run):
            return
        own = _properties(child(run, "rPr"))
        style = self._styles.of_run(context.table, context.paragraph, own)
        if not context.cause and (invisible := style.why_invisible()):
            context = context._replace(cause=invisible)
        self._children(run, context._replace(font=style.font) if style.font else context)

    def _table(self, table: Element, context: _RunContext) -> None:
        own = _properties(child(table, "tblPr"))
        # A table's style may shade some rows and not others.
        background = None if "style" in own else own.get("background", context.table["background"])
        style = {**self._styles.resolve(own.get("style", "")), "background": background}
        self._children(table, context._replace(table=style))

    def _row(self, row: Element, context: _RunContext) -> None:
        change = _with_revisions(context.change, child(row, "trPr"))
        self._children(row, context._replace(change=change))

    def _cell(self, cell: Element, context: _RunContext) -> None:
        settings = child(cell, "tcPr")
        merge = child(settings, "vMerge")
        context = context._replace(change=_with_revisions(context.change, settings))
        if merge is not None and attribute(merge, "val") != "restart":
            context = context._replace(cause=extraction.HIDDEN)  # The cell above covers it.
        self._children(cell, context._replace(table={**context.table, **_properties(settings)}))
        self._out.end_paragraph(in_box=context.in_box)

    def _content_control(self, control: Element, context: _RunContext) -> None:
        cause = context.cause or _why_control_is_generated(child(control, "sdtPr"))
        self._children(control, context._replace(cause=cause))

    def _simple_field(self, field: Element, context: _RunContext) -> None:
        cause = context.cause or why_generated(attribute(field, "instr"))
        self._children(field, context._replace(cause=cause))

    def _field_mark(self, mark: Element, context: _RunContext) -> None:
        kind = attribute(mark, "fldCharType")
        if kind == "begin" and mark not in self._unended:
            self._fields.append(_Field(self._cause(context._replace(cause=None))))
        elif kind == "separate" and self._fields:
            self._fields[-1].cause = why_generated(self._fields[-1].instruction)
        elif kind == "end" and self._fields:
            self._fields.pop()

    def _instruction(self, instruction: Element, context: _RunContext) -> None:
        if self._fields and len(self._fields[-1].instruction) < _MAX_INSTRUCTION_LENGTH:
            self._fields[-1].instruction += instruction.text or ""

    def _alternatives(self, alternatives: Element, context: _RunContext) -> None:
        if (chosen := _chosen_alternative(alternatives)) is not None:
            self._children(chosen, context)

    def _emoji(self, symbol: Element, context: _RunContext) -> None:
        try:
            character = bytes.fromhex(attribute(symbol, "char").zfill(8)).decode("utf-32-be")
        except ValueError:
            character = "\ufffd"
        self._text(character, context)

    def _drawing(self, drawing: Element, context: _RunContext) -> None:
        """Queues a drawing's text boxes, to be written after the enclosing paragraph."""
        frame = next(drawing.iterfind("*/{*}docPr"), None)
        shape_style = attribute(child(drawing, "shape"), "style").replace(" ", "")
        cause = self._cause(context) or self._out.revisions.why_left_out(context.change)
        if attribute(frame, "hidden") in ("1", "true") or "visibility:hidden" in shape_style:
            cause = cause or extraction.HIDDEN
        for box in _text_boxes(drawing):
            if cause:
                self._out.leave_out(all_text(box), cause)
            else:
                self._boxes.append(box)

    def _write_boxes(self) -> None:
        boxes, self._boxes = self._boxes, []
        for box in boxes:
            self._children(box, _RunContext({"background": None}, {}, in_box=True))
            self._out.end_paragraph(in_box=True)

    def _embedded(self, chunk: Element, context: _RunContext) -> None:
        if not (self._cause(context) or self._out.revisions.why_left_out(context.change)):
            self._out.end_paragraph()
            self._embed(attribute(chunk, "id"))


_HANDLERS: dict[str, Callable[[_BodyWriter, Element, _RunContext], None]] = {
    "p": _BodyWriter._paragraph,
    "r": _BodyWriter._run,
    "tbl": _BodyWriter._table,
    "tr": _BodyWriter._row,
    "tc": _BodyWriter._cell,
    "sdt": _BodyWriter._content_control,
    "fldSimple": _BodyWriter._simple_field,
    "fldChar": _BodyWriter._field_mark,
    "instrText": _BodyWriter._instruction,
    "delInstrText": _BodyWriter._instruction,
    "AlternateContent": _BodyWriter._alternatives,
    "symEx": _BodyWriter._emoji,
    "altChunk": _BodyWriter._embedded,
    **dict.fromkeys(_DRAWINGS, _BodyWriter._drawing),
    **dict.fromkeys((*_INSERTIONS, *_DELETIONS), _BodyWriter._revision),
}


def _with_revisions(change: TrackedChange, elements: Iterable[Element] | None) -> TrackedChange:
    """Returns ``change``, updated with any insertion or deletion among ``elements``."""
    for element in () if elements is None else elements:
        if tag(element) in _INSERTIONS:
            change = change._replace(inserted_by=attribute(element, "author"))
        elif tag(element) in _DELETIONS:
            change = change._replace(deleted_by=attribute(element, "author"))
    return change


def _chosen_alternative(alternatives: Element) -> Element | None:
    """The first choice whose namespaces Word knows, or else the fallback (ECMA-376 part 3)."""
    for choice in alternatives.iterchildren("{*}Choice"):
        namespaces = choice.nsmap
        required = attribute(choice, "Requires").split()
        if all(namespaces.get(prefix, "").startswith(_KNOWN_NAMESPACES) for prefix in required):
            return choice
    return child(alternatives, "Fallback")


def _text_boxes(element: Element) -> list[Element]:
    if tag(element) == "txbxContent":
        return [element]
    if tag(element) == "AlternateContent":
        chosen = _chosen_alternative(element)
        return [] if chosen is None else _text_boxes(chosen)
    return [box for inner in element for box in _text_boxes(inner)]


def _why_control_is_generated(control: Element | None) -> Cause | None:
    """Returns why a content control's text is generated, or None if the author typed it."""
    if control is None:
        return None
    if _is_on(child(control, "showingPlcHdr")):
        return extraction.PLACEHOLDER
    gallery = attribute(control.find("*/{*}docPartGallery"), "val")
    if gallery in _GENERATED_GALLERIES or child(control, "bibliography") is not None:
        return extraction.CONTENTS
    is_citation = attribute(child(control, "tag"), "val").startswith(_CITATION_TAGS)
    return extraction.FIELD if is_citation or child(control, "citation") is not None else None


def _unended_fields(body: Element) -> set[Element]:
    """Finds fields that never end, which would otherwise hide the rest of the text."""
    begun = []
    for mark in body.iter("{*}fldChar"):
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            begun.append(mark)
        elif kind == "end" and begun:
            begun.pop()
    return set(begun)
