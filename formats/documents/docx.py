"""Word documents: the visible text, without hidden or generated text."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from samehand.formats.documents import extraction, formatting, html, rtf
from samehand.formats.documents.extraction import Cause, Extracted, SourceFile, why_generated
from samehand.formats.documents.flow import Flow, read_without_others_changes
from samehand.formats.documents.formatting import (
    UNCHANGED,
    WHITE,
    Inset,
    TextStyle,
    TrackedChange,
    colour_of,
)
from samehand.formats.documents.properties import author_of
from samehand.formats.documents.xml_tree import (
    ZIP_MARK,
    Element,
    Package,
    all_text,
    attribute,
    child,
    resolve,
    tag,
)
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Caution

# --- How Word formats a run, from its own properties and its styles (ECMA-376 part 1, 17.7).

Properties = Mapping[str, Any]
"""What one level of formatting sets, under the names that `properties` gives."""

_OFF = ("0", "false", "off")
_NOTHING: Properties = {}
_HIGHLIGHTS = {"white": formatting.WHITE, "black": "000000"}
_PLAIN_SHADING = ("", "clear", "nil")
_INDENTS = {"left": ("left", "start"), "right": ("right", "end"), "hanging": ("hanging",)}
_TWIPS, _TWIPS_A_POINT = re.compile(r"-?\d{1,6}"), 20
_LONGEST_SIZE = 4  # Digits.


def is_on(switch: Element | None) -> bool:
    """Whether a property such as ``<w:vanish/>`` is there and not switched off."""
    return switch is not None and attribute(switch, "val") not in _OFF


def properties(element: Element | None) -> Properties:
    """The settings in a run's, a paragraph's or a cell's properties that bear on reading."""
    if element is None:
        return _NOTHING
    found: dict[str, Any] = {}
    for setting in element:
        name = tag(setting)
        if name in ("rStyle", "pStyle", "tblStyle"):
            found["style"] = attribute(setting, "val")
        elif name == "vanish":
            found["hidden"] = is_on(setting)
        elif name == "specVanish" and is_on(setting):
            found["gone"] = True
        elif name == "rFonts" and (attribute(setting, "ascii") or attribute(setting, "asciiTheme")):
            found["font"] = "" if attribute(setting, "asciiTheme") else attribute(setting, "ascii")
        elif name == "color":
            found["colour"] = colour_of(attribute(setting, "val"))
        elif name == "sz":
            halves = attribute(setting, "val")[:_LONGEST_SIZE]
            found["points"] = int(halves) / 2 if halves.isdecimal() and int(halves) else None
        elif name == "highlight" and (colour := attribute(setting, "val")) != "none":
            found["backdrop"] = _HIGHLIGHTS.get(colour)
        elif name == "shd" and "backdrop" not in found:
            if attribute(setting, "val") not in _PLAIN_SHADING:
                found["backdrop"] = None
            elif fill := colour_of(attribute(setting, "fill")):
                found["backdrop"] = fill
        elif name == "ind":
            for side, names in _INDENTS.items():
                if twips := next(filter(None, (attribute(setting, each) for each in names)), ""):
                    found[side] = int(twips) / _TWIPS_A_POINT if _TWIPS.fullmatch(twips) else 0
        elif name == "numPr":
            found["hanging"] = 1
        elif name == "framePr":
            found["drop cap"] = attribute(setting, "dropCap") in ("drop", "margin")
    return found


class Styles:
    """A document's styles, each with what it inherits."""

    def __init__(self, root: Element) -> None:
        self._elements = {attribute(each, "styleId"): each for each in root.iter("{*}style")}
        self._own = {id: _own_properties(style) for id, style in self._elements.items()}
        self._resolved: dict[str, Properties] = {}
        self._defaults = properties(root.find("{*}docDefaults/{*}rPrDefault/{*}rPr"))
        self._default_paragraph = ""
        for id, style in self._elements.items():
            is_default = attribute(style, "default") not in ("", *_OFF)
            if is_default and attribute(style, "type") == "paragraph":
                self._default_paragraph = id

    def named(self, id: str) -> Properties:
        """What a style sets, itself or through those that it is based on."""
        if id not in self._resolved:
            merged: dict[str, Any] = {}
            ancestor = id
            for _ in range(limits.NESTING):  # Bounded, since styles may form a cycle.
                if ancestor not in self._own:
                    break
                merged = self._own[ancestor] | merged
                ancestor = merged.pop("parent")
            self._resolved[id] = merged
        return self._resolved[id]

    def of_paragraph(self, own: Properties) -> Properties:
        """The style of a paragraph with these properties."""
        id = own.get("style")
        return self.named(id if id in self._own else self._default_paragraph)

    def look(self, table: Properties, paragraph: Properties, run: Properties) -> TextStyle:
        """Resolves a run's style from its table's style, its paragraph's style and its own
        properties.
        """
        character = self.named(run["style"]) if "style" in run else _NOTHING
        merged = {**self._defaults, **table, **paragraph, **character, **run}
        # `vanish` is a toggle property: each style flips it, and the run's own value overrides
        # them.
        is_hidden = False
        for style in (table, paragraph, character):
            if style.get("hidden"):
                is_hidden = not is_hidden
        is_hidden = run.get("hidden", is_hidden or self._defaults.get("hidden", False))
        colour, backdrop, points = map(merged.get, ("colour", "backdrop", "points"))
        return TextStyle(is_hidden, colour, backdrop, points, merged.get("font", ""))


def _own_properties(style: Element) -> dict[str, Any]:
    found = {**properties(child(style, "pPr")), **properties(child(style, "rPr"))}
    found["parent"] = attribute(child(style, "basedOn"), "val") or None
    name = attribute(child(style, "name"), "val")
    if formatting.is_quotation_style(name):
        found["quotation"] = True
    if formatting.is_contents_style(name):
        found["contents"] = True
    return found


# --- Walks the body of a Word document in the order in which Word shows it.

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PROPERTIES = {"pPr", "rPr", "sdtPr", "sdtEndPr", "tblPr", "tblGrid", "trPr", "tcPr", "sectPr"}
_LEFT_OUT = {
    **dict.fromkeys(("oMath", "oMathPara"), extraction.EQUATION),
    "rt": extraction.RUBY,
}
_INSERTIONS, _DELETIONS = ("ins", "moveTo", "cellIns"), ("del", "moveFrom", "cellDel")
_DRAWINGS = ("drawing", "pict", "object")
_GENERATED_GALLERIES = ("Table of Contents", "Bibliographies")
_CITATION_TAGS = ("MENDELEY_", "CitaviPlaceholder", "CitaviBibliography")
_UNDERSTOOD = ("http://schemas.microsoft.com/office/", "http://schemas.openxmlformats.org/")
_IN_INSTRUCTION = Cause("generated text", "part of a field's code")
_LONGEST_INSTRUCTION = 100


class _RunContext(NamedTuple):
    """The formatting and state that a run inherits from its enclosing elements."""

    table: Properties
    """The table's style, and the colour behind the text."""
    paragraph: Properties
    cause: Cause | None = None
    in_box: bool = False
    change: TrackedChange = UNCHANGED
    font: str = ""


@dataclass
class _Field:
    """An open field, which may span many paragraphs."""

    outer: Cause | None
    instruction: str = ""
    cause: Cause | None = _IN_INSTRUCTION


class Body:
    """Writes a body to ``flow``. ``insert`` writes the embedded document with a given id."""

    def __init__(self, styles: Styles, flow: Flow, insert: Callable[[str], None]) -> None:
        self._styles, self._flow, self._insert = styles, flow, insert
        self._fields: list[_Field] = []
        self._unended: set[Element] = set()
        self._boxes: list[Element] = []

    def write(self, body: Element, page_colour: str | None) -> None:
        """Writes the whole body. Text in ``page_colour`` is invisible."""
        self._unended = _unended_fields(body)
        self._children(body, _RunContext({"backdrop": page_colour}, {}))
        self._flow.end_paragraph()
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
                self._flow.write(all_text(inner), _LEFT_OUT[name])
            elif name not in _PROPERTIES and len(inner):
                self._children(inner, context)

    def _cause(self, context: _RunContext) -> Cause | None:
        if self._fields:
            return self._fields[-1].outer or self._fields[-1].cause or context.cause
        return context.cause

    def _text(self, text: str, context: _RunContext) -> None:
        cause = self._cause(context) or self._flow.revisions.why_left_out(context.change, text)
        self._flow.write(text, cause, context.font)

    def _revision(self, revision: Element, context: _RunContext) -> None:
        self._children(revision, context._replace(change=_changed(context.change, [revision])))

    def _paragraph(self, paragraph: Element, context: _RunContext) -> None:
        if not len(paragraph):
            self._flow.end_paragraph(in_box=context.in_box)
            return
        settings = child(paragraph, "pPr")
        own = properties(settings)
        style = {**self._styles.of_paragraph(own), **own}
        cause = context.cause or (extraction.CONTENTS if style.get("contents") else None)
        self._children(paragraph, context._replace(paragraph=style, cause=cause))
        # A drop cap is a paragraph of one letter. A deleted or hidden mark ends no paragraph.
        mark = properties(child(settings, "rPr"))
        is_hidden = self._styles.look(context.table, style, mark).is_hidden
        change = _changed(UNCHANGED, child(settings, "rPr"))
        is_gone = mark.get("gone") or self._flow.revisions.why_left_out(change)
        if not (style.get("drop cap") or is_gone or is_hidden):
            inset = Inset.of(style.get("left", 0), style.get("right", 0), -style.get("hanging", 0))
            self._flow.end_paragraph(
                is_quotation="quotation" in style, in_box=context.in_box, inset=inset
            )
            self._write_boxes()

    def _run(self, run: Element, context: _RunContext) -> None:
        if not len(run):
            return
        look = self._styles.look(context.table, context.paragraph, properties(child(run, "rPr")))
        if not context.cause and (unseen := look.why_invisible()):
            context = context._replace(cause=unseen)
        self._children(run, context._replace(font=look.font) if look.font else context)

    def _table(self, table: Element, context: _RunContext) -> None:
        own = properties(child(table, "tblPr"))
        # A table's style may shade some rows and not others.
        backdrop = None if "style" in own else own.get("backdrop", context.table["backdrop"])
        style = {**self._styles.named(own.get("style", "")), "backdrop": backdrop}
        self._children(table, context._replace(table=style))

    def _row(self, row: Element, context: _RunContext) -> None:
        self._children(row, context._replace(change=_changed(context.change, child(row, "trPr"))))

    def _cell(self, cell: Element, context: _RunContext) -> None:
        settings = child(cell, "tcPr")
        merge = child(settings, "vMerge")
        context = context._replace(change=_changed(context.change, settings))
        if merge is not None and attribute(merge, "val") != "restart":
            context = context._replace(cause=extraction.HIDDEN)  # The cell above covers it.
        self._children(cell, context._replace(table={**context.table, **properties(settings)}))
        self._flow.end_paragraph(in_box=context.in_box)

    def _control(self, control: Element, context: _RunContext) -> None:
        cause = context.cause or _why_not_typed(child(control, "sdtPr"))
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
        if self._fields and len(self._fields[-1].instruction) < _LONGEST_INSTRUCTION:
            self._fields[-1].instruction += instruction.text or ""

    def _alternatives(self, alternatives: Element, context: _RunContext) -> None:
        if (chosen := _chosen(alternatives)) is not None:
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
        is_hidden = (
            attribute(frame, "hidden") in ("1", "true") or "visibility:hidden" in shape_style
        )
        cause = self._cause(context) or self._flow.revisions.why_left_out(context.change)
        cause = cause or (extraction.HIDDEN if is_hidden else None)
        for box in _text_boxes(drawing):
            if cause:
                self._flow.leave_out(all_text(box), cause)
            else:
                self._boxes.append(box)

    def _write_boxes(self) -> None:
        boxes, self._boxes = self._boxes, []
        for box in boxes:
            self._children(box, _RunContext({"backdrop": None}, {}, in_box=True))
            self._flow.end_paragraph(in_box=True)

    def _embedded(self, chunk: Element, context: _RunContext) -> None:
        if not (self._cause(context) or self._flow.revisions.why_left_out(context.change)):
            self._flow.end_paragraph()
            self._insert(attribute(chunk, "id"))


_HANDLERS: dict[str, Callable[[Body, Element, _RunContext], None]] = {
    "p": Body._paragraph,
    "r": Body._run,
    "tbl": Body._table,
    "tr": Body._row,
    "tc": Body._cell,
    "sdt": Body._control,
    "fldSimple": Body._simple_field,
    "fldChar": Body._field_mark,
    "instrText": Body._instruction,
    "delInstrText": Body._instruction,
    "AlternateContent": Body._alternatives,
    "symEx": Body._emoji,
    "altChunk": Body._embedded,
    **dict.fromkeys(_DRAWINGS, Body._drawing),
    **dict.fromkeys((*_INSERTIONS, *_DELETIONS), Body._revision),
}


def _changed(change: TrackedChange, elements: Iterable[Element] | None) -> TrackedChange:
    """``change``, with the insertion and the deletion among ``elements``."""
    for element in () if elements is None else elements:
        if tag(element) in _INSERTIONS:
            change = change._replace(inserted_by=attribute(element, "author"))
        elif tag(element) in _DELETIONS:
            change = change._replace(deleted_by=attribute(element, "author"))
    return change


def _chosen(alternatives: Element) -> Element | None:
    """The first choice whose namespaces Word knows, or else the fallback (ECMA-376 part 3)."""
    for choice in alternatives.iterchildren("{*}Choice"):
        namespaces = choice.nsmap
        required = attribute(choice, "Requires").split()
        if all(namespaces.get(prefix, "").startswith(_UNDERSTOOD) for prefix in required):
            return choice
    return child(alternatives, "Fallback")


def _text_boxes(element: Element) -> list[Element]:
    if tag(element) == "txbxContent":
        return [element]
    if tag(element) == "AlternateContent":
        chosen = _chosen(element)
        return [] if chosen is None else _text_boxes(chosen)
    return [box for inner in element for box in _text_boxes(inner)]


def _why_not_typed(control: Element | None) -> Cause | None:
    """Returns why a content control's text is generated, or None if the author typed it."""
    if control is None:
        return None
    if is_on(child(control, "showingPlcHdr")):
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


# --- Finds the parts of a Word document, and the documents that are embedded in it.
# python-docx is not used: it leaves out tracked insertions, and reads fields and hidden text.

_USUAL_MAIN_PART = re.compile(r"word/document\d*\.xml")
_PARTS_LEFT_OUT = {
    **dict.fromkeys(("footnotes", "endnotes"), extraction.NOTE),
    **dict.fromkeys(("header", "footer"), extraction.HEADER),
    "comments": extraction.COMMENT,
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
