"""Recognises, decodes and parses a web page."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from samehand.formats.documents.extraction import Extracted, MarkupBudget, SourceFile
from samehand.formats.documents.flow import Flow, read_without_others_changes
from samehand.formats.documents.html.collecting import Collector
from samehand.formats.documents.html.style_sheets import UNKNOWN_SHEET, Cascade, Sheet, parse_sheet
from samehand.formats.parsing.decoding import Decoded
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.omissions import Omissions

Follow = Callable[[str], Sheet | None]
"""Gives the style sheet at a linked address, if it is at hand."""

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
    """The text that a browser shows; only the ``<main>`` element's, if there is one."""
    decoded = decode(source)

    def author() -> str:
        return named[1] if (named := _AUTHOR.search(decoded.text)) else ""

    found = read_without_others_changes(source.name, partial(write, decoded.text), author)
    return found.decoded_as(decoded)


def decode(source: SourceFile) -> Decoded:
    """A page's markup, in the encoding that it declares."""
    declared = _CHARSET.search(source.data, 0, _HEAD_BYTES)
    return source.decode(declared[1].decode("ascii") if declared else None)


def visible_text(
    markup: str, name: str, *, always_mark: bool = False, omissions: Omissions | None = None
) -> str:
    """The text of a page or a fragment. What is left out is added to ``omissions``."""
    flow = Flow(MarkupBudget(name))
    write(markup, flow)
    found = flow.finish(always_mark=always_mark)
    if omissions:
        omissions.extend(found.left_out)
    return found.text


def write(markup: str, flow: Flow, follow: Follow | None = None) -> None:
    """Writes a page to ``flow``. Nothing is fetched: linked style sheets come from ``follow``."""
    from samehand.formats.documents.html import tree

    data, budget = markup.encode("utf-8", "replace") or b" ", flow.budget
    budget.spend_on_tags(data)
    budget.spend(_EXTRA_WORK_PER_TAG * (data.count(b"<") - data.count(b"</")))
    page = tree.parse(data, budget)
    styles = Cascade(list(_sheets(page.etree_element, budget, follow)), budget)
    Collector(flow, styles).write(page)


def _sheets(page: Any, budget: MarkupBudget, follow: Follow | None) -> Iterator[Sheet]:
    for element in page.iter():
        if element.tag == "style" and element.get("media", "all") in ("all", "screen"):
            yield parse_sheet(element.text or "", budget)
        elif element.tag == "link" and element.get("rel", "").lower() == "stylesheet":
            yield (follow(element.get("href", "")) if follow else None) or UNKNOWN_SHEET


def page_of_archive(source: SourceFile, budget: MarkupBudget) -> str:
    """The markup of the first page in a web archive (MHTML)."""
    from email import message_from_bytes

    budget.spend(_MARKUP_PER_MIME_LINE * source.data.count(b"\n"))
    for part in message_from_bytes(source.data.lstrip()).walk():
        page = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(page, bytes):
            return SourceFile(page, source.name).decode(part.get_content_charset()).text
    raise InputError(f"{source.name}: embeds a web archive with no page; save it again")
