"""Turns the elements of a page into paragraphs."""

import re
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from samehand.formats.documents import causes
from samehand.formats.documents.causes import Cause
from samehand.formats.documents.flow import Flow
from samehand.formats.documents.formatting import WHITE, Inset, TextStyle
from samehand.formats.documents.html import roles
from samehand.formats.documents.html.roles import Attributes
from samehand.formats.documents.html.style_sheets import (
    INDENTS,
    Cascade,
    Declarations,
    colour_in_css,
)
from samehand.formats.documents.revisions import UNCHANGED, TrackedChange

if TYPE_CHECKING:
    from samehand.formats.documents.html.tree import Element

_SPACES = re.compile(r"[\t\n\r\f][ \t\n\r\f]*+| [ \t\n\r\f]++")
_MAX_MAINS = 10
_NOTE_NUMBER = re.compile(r"\s*\[?(?:\d{1,3}|[*†‡])\]?\s*")


class _HtmlContext(NamedTuple):
    """The formatting and state that text inherits from its enclosing elements."""

    look: TextStyle = TextStyle()
    cause: Cause | None = None
    is_text: bool = True
    is_quotation: bool = False
    keeps_lines: bool = False
    in_main: bool = False
    is_raised: bool = False
    in_link: bool = False
    inset: Inset = Inset.NONE
    change: TrackedChange = UNCHANGED


class Collector:
    """Writes a page's elements to a flow."""

    def __init__(self, flow: Flow, styles: Cascade) -> None:
        self._flow, self._styles = flow, styles
        self._contexts: list[_HtmlContext] = []

    def write(self, page: "Element") -> None:
        """Writes the whole page, or only its ``<main>`` element if that has text."""
        mains = islice(page.etree_element.iter("main"), _MAX_MAINS)
        has_main = any(text.strip() for main in mains for text in main.itertext())
        paper = TextStyle(backdrop=None if self._styles.may_have_backdrop else WHITE)
        self._contexts = [_HtmlContext(paper, in_main=not has_main)]
        # Iterative, since unclosed tags can nest deeper than the recursion limit.
        path = [(page, page.iter_children())]
        while path:
            element, children = path[-1]
            if (inner := next(children, None)) is not None:
                self._start(inner)
                self._data(inner.etree_element.text)
                path.append((inner, inner.iter_children()))
            elif path.pop() and path:
                self._end(element.etree_element.tag)
                self._data(element.etree_element.tail)
        self._flow.end_paragraph()

    def _start(self, element: "Element") -> None:
        tag, outer = element.etree_element.tag, self._contexts[-1]
        inner = self._inside(outer, element) if outer.is_text else outer
        if tag in roles.BLOCKS:
            self._end_paragraph(inner)
        self._contexts.append(inner)
        if tag == "br":
            self._write("\n")
        elif tag == "q":
            self._write("“")

    def _end(self, tag: str) -> None:
        if tag == "q":
            self._write("”")
        elif tag in roles.BLOCKS:
            self._end_paragraph(self._contexts[-1])
        self._contexts.pop()

    def _data(self, text: str | None) -> None:
        context = self._contexts[-1]
        if not text or not context.is_text:
            return
        if context.is_raised and context.in_link and _NOTE_NUMBER.fullmatch(text):
            self._flow.write(text, causes.NOTE)
            return
        if not context.keeps_lines:
            text = _SPACES.sub(" ", text)
            if not context.cause and self._flow.last_character() in (" ", "\n"):
                text = text.lstrip(" ")
        self._write(text)

    def _write(self, text: str) -> None:
        context = self._contexts[-1]
        if context.is_text:
            cause = context.cause or context.look.why_invisible()
            cause = cause or (None if context.in_main else roles.OUTSIDE_MAIN)
            cause = cause or self._flow.revisions.why_left_out(context.change, text)
            self._flow.write(text, cause, context.look.font)

    def _end_paragraph(self, block: _HtmlContext) -> None:
        """Ends a paragraph, unless the block was removed, like a note inside a sentence."""
        if block.cause:
            self._flow.write("\n", block.cause)
        elif block.is_text:
            context = self._contexts[-1]
            self._flow.end_paragraph(is_quotation=context.is_quotation, inset=context.inset)

    def _inside(self, context: _HtmlContext, element: "Element") -> _HtmlContext:
        tag, attributes = element.etree_element.tag, element.etree_element.attrib
        if tag in roles.NOT_TEXT:
            return context._replace(is_text=False)
        if context.cause:
            return context
        declared = _old_formatting(attributes) if attributes else {}
        declared |= self._styles.declared(element)
        # A page that hides its whole body shows it again with a script.
        is_removed = declared.pop("removed", False) and tag not in ("html", "body")
        if tag in ("html", "body"):
            declared.pop("is_hidden", None)
        cause = roles.why_left_out(tag, attributes) or roles.why_anchored(element.etree_element)
        if cause := cause or (causes.HIDDEN if is_removed else None):
            return context._replace(cause=cause)
        inset = Inset.of(*[declared.pop(indent, 0) for indent in INDENTS])
        return _HtmlContext(
            context.look._replace(**declared) if declared else context.look,
            is_quotation=context.is_quotation or roles.is_quotation(tag, attributes),
            keeps_lines=context.keeps_lines or tag == "pre",
            in_main=context.in_main or tag == "main",
            is_raised=context.is_raised or tag == "sup",
            in_link=context.in_link or (tag == "a" and "#" in attributes.get("href", "")),
            inset=inset if tag in ("p", "div") else Inset.NONE,
            change=_changed(context.change, tag, attributes),
        )


def _changed(change: TrackedChange, tag: str, attributes: Attributes) -> TrackedChange:
    """Records a tracked change, whose author Word writes as ``cite="mailto:Jo%20Marsh"``."""
    if tag not in ("ins", "del"):
        return change
    name = unquote(attributes.get("cite", "").partition("mailto:")[2])
    return change._replace(inserted_by=name) if tag == "ins" else change._replace(deleted_by=name)


def _old_formatting(attributes: Attributes) -> Declarations:
    """Reads the presentational attributes of HTML from before CSS."""
    found: Declarations = {}
    if "color" in attributes:
        found["colour"] = colour_in_css(attributes["color"])
    if "face" in attributes:
        found["font"] = attributes["face"].partition(",")[0]
    if "bgcolor" in attributes or "background" in attributes:
        found["backdrop"] = colour_in_css(attributes.get("bgcolor", ""))
    return found
