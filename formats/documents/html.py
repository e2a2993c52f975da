"""Web pages: the visible text, without navigation, headers or footers."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from samehand.formats.documents import css, extraction, formatting, html_roles
from samehand.formats.documents.builder import TextBuilder, read_without_others_changes
from samehand.formats.documents.css import Cascade, Declarations, Sheet, parse_css_colour
from samehand.formats.documents.extraction import Cause, Extracted, MarkupBudget, SourceFile
from samehand.formats.documents.formatting import UNCHANGED, WHITE, Indent, TextStyle, TrackedChange
from samehand.formats.documents.html_roles import Attributes
from samehand.formats.parsing.decoding import Decoded
from samehand.stylometry.core.errors import InputError

if TYPE_CHECKING:
    from samehand.formats.documents.html_tree import Element


_SheetLoader = Callable[[str], Sheet | None]
"""Returns the style sheet at a linked address, or None if it is not available."""

_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.*?-->\s*+)*+<(?:!doctype\s+html|html[\s>])",
    re.IGNORECASE | re.DOTALL,
)
_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^<>]*?(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)
_HEAD_BYTES = 4096
_AUTHOR = re.compile(r"""<(?:o:Author>|meta name=["']?author["']? content=["'])([^<>"]*)""", re.I)
_EXTRA_WORK_PER_TAG = 2  # An element of HTML takes three times as long as one of XML.
_MARKUP_PER_MIME_LINE = 2


def recognises(data: bytes) -> bool:
    """Whether the bytes begin as a web page does."""
    return _OPENING.match(data, 0, _HEAD_BYTES) is not None


def read(source: SourceFile) -> Extracted:
    """Extracts the text that a browser shows; only that of ``<main>``, if there is one."""
    decoded = decode(source)

    def author() -> str:
        return named[1] if (named := _AUTHOR.search(decoded.text)) else ""

    found = read_without_others_changes(source.name, partial(write, decoded.text), author)
    return found.decoded_as(decoded)


def decode(source: SourceFile) -> Decoded:
    """Decodes a page's markup, in the encoding that it declares."""
    declared = _CHARSET.search(source.data, 0, _HEAD_BYTES)
    return source.decode(declared[1].decode("ascii") if declared else None)


def write(markup: str, out: TextBuilder, load_sheet: _SheetLoader | None = None) -> None:
    """Writes a page to ``out``. Nothing is fetched: linked sheets come from ``load_sheet``."""
    from samehand.formats.documents import html_tree

    data, budget = markup.encode("utf-8", "replace") or b" ", out.budget
    budget.spend_on_tags(data)
    budget.spend(_EXTRA_WORK_PER_TAG * (data.count(b"<") - data.count(b"</")))
    page = html_tree.parse(data, budget)
    cascade = Cascade(list(_sheets(page.etree_element, budget, load_sheet)), budget)
    _PageWriter(out, cascade).write(page)


def _sheets(page: Any, budget: MarkupBudget, load_sheet: _SheetLoader | None) -> Iterator[Sheet]:
    for element in page.iter():
        if element.tag == "style" and element.get("media", "all") in ("all", "screen"):
            yield css.parse_sheet(element.text or "", budget)
        elif element.tag == "link" and element.get("rel", "").lower() == "stylesheet":
            yield (load_sheet(element.get("href", "")) if load_sheet else None) or css.UNKNOWN_SHEET


def page_of_archive(source: SourceFile, budget: MarkupBudget) -> str:
    """The markup of the first page in a web archive (MHTML)."""
    from email import message_from_bytes

    budget.spend(_MARKUP_PER_MIME_LINE * source.data.count(b"\n"))
    for part in message_from_bytes(source.data.lstrip()).walk():
        page = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(page, bytes):
            return SourceFile(page, source.name).decode(part.get_content_charset()).text
    raise InputError(f"{source.name}: embeds a web archive with no page; save it again")


# --- From elements to paragraphs

_SPACES = re.compile(r"[\t\n\r\f][ \t\n\r\f]*+| [ \t\n\r\f]++")
_MAX_MAINS = 10
_NOTE_NUMBER = re.compile(r"\s*\[?(?:\d{1,3}|[*†‡])\]?\s*")


class _Context(NamedTuple):
    """The formatting and state that text inherits from its enclosing elements."""

    style: TextStyle = TextStyle()
    cause: Cause | None = None
    is_text: bool = True
    is_quotation: bool = False
    keeps_lines: bool = False
    in_main: bool = False
    in_superscript: bool = False
    in_link: bool = False
    indent: Indent = Indent.NONE
    change: TrackedChange = UNCHANGED


class _PageWriter:
    """Writes a page's elements to a builder."""

    def __init__(self, out: TextBuilder, cascade: Cascade) -> None:
        self._out, self._cascade = out, cascade
        self._contexts: list[_Context] = []

    def write(self, page: "Element") -> None:
        """Writes the whole page, or only its ``<main>`` element if that has text."""
        mains = islice(page.etree_element.iter("main"), _MAX_MAINS)
        has_main = any(text.strip() for main in mains for text in main.itertext())
        page_style = TextStyle(background=None if self._cascade.may_have_background else WHITE)
        self._contexts = [_Context(page_style, in_main=not has_main)]
        # Iterative, since unclosed tags can nest deeper than the recursion limit.
        path = [(page, page.iter_children())]
        while path:
            element, children = path[-1]
            if (inner := next(children, None)) is not None:
                self._start(inner)
                self._text(inner.etree_element.text)
                path.append((inner, inner.iter_children()))
            elif path.pop() and path:
                self._end(element.etree_element.tag)
                self._text(element.etree_element.tail)
        self._out.end_paragraph()

    def _start(self, element: "Element") -> None:
        tag, outer = element.etree_element.tag, self._contexts[-1]
        inner = self._context_inside(outer, element) if outer.is_text else outer
        if tag in html_roles.BLOCKS:
            self._end_paragraph(inner)
        self._contexts.append(inner)
        if tag == "br":
            self._write("\n")
        elif tag == "q":
            self._write("“")

    def _end(self, tag: str) -> None:
        if tag == "q":
            self._write("”")
        elif tag in html_roles.BLOCKS:
            self._end_paragraph(self._contexts[-1])
        self._contexts.pop()

    def _text(self, text: str | None) -> None:
        context = self._contexts[-1]
        if not text or not context.is_text:
            return
        if context.in_superscript and context.in_link and _NOTE_NUMBER.fullmatch(text):
            self._out.write(text, extraction.NOTE)
            return
        if not context.keeps_lines:
            text = _SPACES.sub(" ", text)
            if not context.cause and self._out.last_character() in (" ", "\n"):
                text = text.lstrip(" ")
        self._write(text)

    def _write(self, text: str) -> None:
        context = self._contexts[-1]
        if context.is_text:
            cause = context.cause or context.style.why_invisible()
            cause = cause or (None if context.in_main else html_roles.OUTSIDE_MAIN)
            cause = cause or self._out.revisions.why_left_out(context.change, text)
            self._out.write(text, cause, context.style.font)

    def _end_paragraph(self, block: _Context) -> None:
        """Ends a paragraph, unless the block was removed, like a note inside a sentence."""
        if block.cause:
            self._out.write("\n", block.cause)
        elif block.is_text:
            context = self._contexts[-1]
            self._out.end_paragraph(is_quotation=context.is_quotation, indent=context.indent)

    def _context_inside(self, context: _Context, element: "Element") -> _Context:
        tag, attributes = element.etree_element.tag, element.etree_element.attrib
        if tag in html_roles.NOT_TEXT:
            return context._replace(is_text=False)
        if context.cause:
            return context
        declared = _presentational_attributes(attributes) if attributes else {}
        declared |= self._cascade.declared(element)
        # A page that hides its whole body shows it again with a script.
        is_removed = declared.pop("removed") and tag not in ("html", "body")
        if tag in ("html", "body"):
            declared.pop("is_hidden", None)
        cause = html_roles.why_left_out(element.etree_element)
        if cause or is_removed:
            return context._replace(cause=cause or extraction.HIDDEN)
        indent = Indent.of(*[declared.pop(name, 0) for name in formatting.INDENT_PROPERTIES])
        return _Context(
            context.style._replace(**declared) if declared else context.style,
            is_quotation=context.is_quotation or html_roles.is_quotation(tag, attributes),
            keeps_lines=context.keeps_lines or tag == "pre",
            in_main=context.in_main or tag == "main",
            in_superscript=context.in_superscript or tag == "sup",
            in_link=context.in_link or (tag == "a" and "#" in attributes.get("href", "")),
            indent=indent if tag in ("p", "div") else Indent.NONE,
            change=_with_revision(context.change, tag, attributes),
        )


def _with_revision(change: TrackedChange, tag: str, attributes: Attributes) -> TrackedChange:
    """Records a tracked change, whose author Word writes as ``cite="mailto:Jo%20Marsh"``."""
    if tag not in ("ins", "del"):
        return change
    name = unquote(attributes.get("cite", "").partition("mailto:")[2])
    return change._replace(inserted_by=name) if tag == "ins" else change._replace(deleted_by=name)


def _presentational_attributes(attributes: Attributes) -> Declarations:
    """Reads the presentational attributes of HTML from before CSS."""
    found: Declarations = {}
    if "color" in attributes:
        found["colour"] = parse_css_colour(attributes["color"])
    if "face" in attributes:
        found["font"] = attributes["face"].partition(",")[0]
    if "bgcolor" in attributes or "background" in attributes:
        found["background"] = parse_css_colour(attributes.get("bgcolor", ""))
    return found
