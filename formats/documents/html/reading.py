"""Recognises, decodes and parses a web page."""

import re

from samehand.formats.documents.allowance import Allowance
from samehand.formats.documents.extraction import Extracted, Source
from samehand.formats.documents.flow import Flow
from samehand.formats.documents.html.collecting import Collector, Follow, Survey
from samehand.formats.documents.html.style_sheets import Cascade
from samehand.formats.parsing.decoding import Decoded
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.omissions import Omissions

_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.*?-->\s*+)*+<(?:!doctype\s+html|html[\s>])",
    re.IGNORECASE | re.DOTALL,
)
_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^<>]*?(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)
_HEAD_BYTES = 4096
_NEEDS_SURVEY = re.compile(rb"<(?:main|style|link)", re.IGNORECASE)
_EXTRA_WORK_A_TAG = 2  # An element of HTML takes three times as long as one of XML.
_MARKUP_A_MIME_LINE = 2
_PIECE_BYTES, _SEARCHED_AN_ELEMENT = 1 << 16, 300


def recognises(data: bytes) -> bool:
    """Whether the bytes begin as a web page does."""
    return _OPENING.match(data, 0, _HEAD_BYTES) is not None


def read(source: Source) -> Extracted:
    """The text that a browser shows; only the ``<main>`` element's, if there is one."""
    decoded, flow = decode(source), Flow(Allowance(source.name))
    write(decoded.text, flow)
    return flow.finish().decoded_as(decoded)


def decode(source: Source) -> Decoded:
    """A page's markup, in the encoding that it declares."""
    declared = _CHARSET.search(source.data, 0, _HEAD_BYTES)
    return source.decode(declared[1].decode("ascii") if declared else None)


def visible_text(
    markup: str, name: str, *, always_mark: bool = False, omissions: Omissions | None = None
) -> str:
    """The text of a page or a fragment. What is left out is added to ``omissions``."""
    flow = Flow(Allowance(name))
    write(markup, flow)
    found = flow.finish(always_mark=always_mark)
    if omissions:
        omissions.extend(found.left_out)
    return found.text


def write(markup: str, flow: Flow, follow: Follow | None = None) -> None:
    """Writes a page to ``flow``. Nothing is fetched: linked style sheets come from ``follow``."""
    from lxml import etree

    data, allowance = markup.encode("utf-8", "replace") or b" ", flow.allowance
    allowance.spend_on_tags(data)
    allowance.spend(_EXTRA_WORK_A_TAG * (data.count(b"<") - data.count(b"</")))
    survey = Survey(allowance, follow)
    try:
        if _NEEDS_SURVEY.search(data):
            _parse(data, survey, allowance)
        _parse(
            data,
            Collector(flow, Cascade(survey.sheets, allowance), has_main=survey.has_main),
            allowance,
        )
    except (etree.LxmlError, UnicodeError) as error:
        raise InputError(
            f"{allowance.name}: cannot be read as HTML; save it as plain text"
        ) from error


def page_of_archive(source: Source, allowance: Allowance) -> str:
    """The markup of the first page in a web archive (MHTML)."""
    from email import message_from_bytes

    allowance.spend(_MARKUP_A_MIME_LINE * source.data.count(b"\n"))
    for part in message_from_bytes(source.data.lstrip()).walk():
        page = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(page, bytes):
            return Source(page, source.name).decode(part.get_content_charset()).text
    raise InputError(f"{source.name}: embeds a web archive with no page; save it again")


def _parse(data: bytes, target: Survey | Collector, allowance: Allowance) -> None:
    from lxml import etree

    # Events, not a tree: libxml2 cuts off a tree that unclosed tags have made too deep.
    parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
    for start in range(0, len(data), _PIECE_BYTES):
        piece = data[start : start + _PIECE_BYTES]
        # For each end tag, the parser searches all the elements that are open.
        allowance.spend(piece.count(b"</") * target.depth // _SEARCHED_AN_ELEMENT)
        parser.feed(piece)
    parser.close()
