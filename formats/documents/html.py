"""Web pages: the text that a reader sees, without navigation and page furniture."""

import re
from collections.abc import Mapping

from samehand.formats.documents.extraction import Extracted, Paragraph, Source, join_paragraphs
from samehand.stylometry.core.errors import InputError

_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.*?-->\s*+)*+<(?:!doctype\s+html|html[\s>])",
    re.IGNORECASE | re.DOTALL,
)
_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^<>]*?(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)
_BLOCKS = {
    *("address", "article", "blockquote", "body", "caption", "center", "dd", "div", "dl", "dt"),
    *("figcaption", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "ol", "p"),
    *("pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}
_LEFT_OUT = {
    *("title", "script", "style", "template", "noscript", "svg", "math", "iframe", "xml"),
    *("nav", "aside", "footer", "button", "select", "textarea", "del", "rt", "rp"),
}
_LEFT_OUT_ROLES = {"navigation", "banner", "contentinfo", "doc-noteref", "doc-endnotes"}
# How LibreOffice and Word mark page headers, footers, notes and comments.
_FURNITURE = re.compile(r"header|footer|sd(foot|end)note\w+|_?(ftn|edn)(ref)?\d+|_?msoanchor_\d+")
_INVISIBLE = re.compile(r"display\s*:\s*none|mso-element\s*:\s*comment-list|mso-list\s*:\s*ignore")
_QUOTATION_CLASSES = {"msoquote", "msointensequote", "msoblocktext"}
_SPACES = re.compile(r"[ \t\n\r\f]+")


def recognises(data: bytes) -> bool:
    return _OPENING.match(data, 0, 2048) is not None


def read(source: Source) -> Extracted:
    declared = _CHARSET.search(source.data, 0, 4096)
    decoded = source.decode(declared[1].decode("ascii") if declared else None)
    return Extracted(*decoded._replace(text=visible_text(decoded.text, source.name)))


def visible_text(markup: str, name: str, *, always_mark: bool = False) -> str:
    from lxml import etree

    # Events, not a tree: libxml2 cuts off a tree that unclosed tags have made too deep.
    collector = _Collector()
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)
    try:
        parser.feed(markup.encode("utf-8") or b" ")
        parser.close()
    except (etree.LxmlError, UnicodeError) as error:
        raise InputError(f"{name}: cannot be read as HTML; save it as plain text") from error
    return join_paragraphs(collector.main or collector.everything, always_mark=always_mark)


class _Collector:
    """A target for lxml's parser, which sends an end for every start."""

    def __init__(self) -> None:
        self.everything: list[Paragraph] = []
        self.main: list[Paragraph] = []
        self._pieces: list[str] = []
        self._open: list[str] = []
        self._depths = dict.fromkeys(["left out", "quotation", "pre", "main", "other"], 0)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        kind = _kind(tag, attributes)
        if not self._depths["left out"] and kind != "left out":
            if tag in _BLOCKS:
                self._end_paragraph()
            elif tag == "br":
                self._pieces.append("\n")
        self._open.append(kind)
        self._depths[kind] += 1

    def end(self, tag: str) -> None:
        if tag in _BLOCKS and not self._depths["left out"]:
            self._end_paragraph()
        if self._open:
            self._depths[self._open.pop()] -= 1

    def data(self, text: str) -> None:
        if not self._depths["left out"]:
            self._pieces.append(text if self._depths["pre"] else _SPACES.sub(" ", text))

    def close(self) -> None:
        self._end_paragraph()

    def _end_paragraph(self) -> None:
        lines = "".join(self._pieces).split("\n")
        self._pieces.clear()
        text = "\n".join(_SPACES.sub(" ", line).strip(" ") for line in lines)
        if text.strip():
            paragraph = Paragraph(text, self._depths["quotation"] > 0)
            self.everything.append(paragraph)
            if self._depths["main"]:
                self.main.append(paragraph)


def _kind(tag: str, attributes: Mapping[str, str]) -> str:
    if tag in _LEFT_OUT or (attributes and tag not in ("html", "body") and _is_hidden(attributes)):
        return "left out"
    if tag == "blockquote" or attributes.get("class", "").lower() in _QUOTATION_CLASSES:
        return "quotation"
    return tag if tag in ("pre", "main") else "other"


def _is_hidden(attributes: Mapping[str, str]) -> bool:
    return (
        "hidden" in attributes
        or attributes.get("role") in _LEFT_OUT_ROLES
        or _INVISIBLE.search(attributes.get("style", "").lower()) is not None
        or any(_FURNITURE.fullmatch(attributes.get(key, "")) for key in ("title", "id", "name"))
    )
