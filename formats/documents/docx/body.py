"""Walks the body of a Word document in the order in which Word shows it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from samehand.formats.documents import causes
from samehand.formats.documents.causes import Cause, why_generated
from samehand.formats.documents.docx.styles import Properties, Styles, is_on, properties
from samehand.formats.documents.flow import Flow
from samehand.formats.documents.formatting import Inset
from samehand.formats.documents.revisions import UNCHANGED, TrackedChange
from samehand.formats.documents.xml_tree import Element, all_text, attribute, child, tag

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PROPERTIES = {"pPr", "rPr", "sdtPr", "sdtEndPr", "tblPr", "tblGrid", "trPr", "tcPr", "sectPr"}
_LEFT_OUT = {
    **dict.fromkeys(("oMath", "oMathPara"), causes.EQUATION),
    "rt": causes.RUBY,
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
        cause = context.cause or (causes.CONTENTS if style.get("contents") else None)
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
            context = context._replace(cause=causes.HIDDEN)  # The cell above covers it.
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
        cause = cause or (causes.HIDDEN if is_hidden else None)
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
        return causes.PLACEHOLDER
    gallery = attribute(control.find("*/{*}docPartGallery"), "val")
    if gallery in _GENERATED_GALLERIES or child(control, "bibliography") is not None:
        return causes.CONTENTS
    is_citation = attribute(child(control, "tag"), "val").startswith(_CITATION_TAGS)
    return causes.FIELD if is_citation or child(control, "citation") is not None else None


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
