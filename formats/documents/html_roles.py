"""Classifies HTML elements as prose, navigation, notes and so on, by tag and attributes."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from samehand.formats.documents import extraction
from samehand.formats.documents.extraction import Cause

Attributes = Mapping[str, str]

BLOCKS = {
    *("address", "article", "blockquote", "body", "caption", "center", "dd", "div", "dl", "dt"),
    *("figcaption", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "ol", "p"),
    *("pre", "section", "summary", "table", "td", "th", "tr", "ul", "figure", "details"),
    *("nav", "aside", "footer", "form", "fieldset", "legend", "hgroup", "dialog", "menu"),
}
NOT_TEXT = {
    *("title", "script", "style", "template", "noscript", "svg", "iframe", "xml", "rp"),
    *("noframes", "noembed", "audio", "video", "canvas", "datalist"),
}
"""A browser shows nothing of the text inside these."""

_NAVIGATION = Cause("navigation", "a menu, a sidebar, a form or a footer of the page")
OUTSIDE_MAIN = Cause("navigation", "outside the page's main element")
FRONT_MATTER = Cause("front and back matter", "marked as a title page, an imprint or the like")

_BY_TAG = {
    **dict.fromkeys(("nav", "aside", "footer", "button", "select", "textarea"), _NAVIGATION),
    "comment": extraction.COMMENT,
    "math": extraction.EQUATION,
    "rt": extraction.RUBY,
    "sdfield": extraction.FIELD,
}
_NOTES = ("noteref", "footnote", "footnotes", "endnote", "endnotes", "rearnote", "rearnotes")
_FRONT_MATTER_ROLES = (
    *("cover", "titlepage", "halftitlepage", "copyright-page", "imprint", "imprimatur"),
    *("colophon", "seriespage", "contributors", "other-credits", "errata", "foreword"),
)
# ARIA's roles, without the "doc-" of those for publishing, and EPUB's structural semantics.
_BY_ROLE = {
    **dict.fromkeys(("navigation", "banner", "contentinfo", "complementary"), _NAVIGATION),
    **dict.fromkeys((*_NOTES, "backlink"), extraction.NOTE),
    **dict.fromkeys(
        ("toc", "landmarks", "index", "loi", "lot", "bibliography"), extraction.CONTENTS
    ),
    **dict.fromkeys(_FRONT_MATTER_ROLES, FRONT_MATTER),
    **dict.fromkeys(("pageheader", "pagefooter"), extraction.HEADER),
    "pagebreak": extraction.PAGE_NUMBER,
    "pullquote": extraction.REPEATED_BOX,
}
# As Word, pandoc, Project Gutenberg, Aozora Bunko and wikis write them.
_BY_CLASS = {
    **dict.fromkeys((*_NOTES, "footnote-ref", "fnanchor", "msofootnotereference"), extraction.NOTE),
    **dict.fromkeys((f"msotoc{level}" for level in range(1, 10)), extraction.CONTENTS),
    **dict.fromkeys(("msoheader", "msofooter"), extraction.HEADER),
    **dict.fromkeys(("pagenum", "pageno"), extraction.PAGE_NUMBER),
    **dict.fromkeys(("msocommenttext", "msocommentreference"), extraction.COMMENT),
    **dict.fromkeys(("pg-boilerplate", "pgheader"), FRONT_MATTER),
    "mw-editsection": _NAVIGATION,
    "comment-start": extraction.COMMENT,
    **dict.fromkeys(("csl-bib-body", "csl-entry"), extraction.CONTENTS),
    **dict.fromkeys(("bibliographical_information", "notation_notes"), FRONT_MATTER),
    "pullquote": extraction.REPEATED_BOX,
}
# As LibreOffice, Word and Google Docs name them.
_BY_NAME = {
    re.compile(r"header|footer"): extraction.HEADER,
    re.compile(r"sd(foot|end)note\w+|_?(ftn|edn)(ref)?\d+"): extraction.NOTE,
    re.compile(r"ftnt_ref\d+"): extraction.NOTE,
    re.compile(r"_?msoanchor_\d+|cmnt_ref\d+"): extraction.COMMENT,
    re.compile(r"Table of Contents\d+"): extraction.CONTENTS,
}
_BY_ANCHOR = {"#cmnt_ref": extraction.COMMENT, "#ftnt_ref": extraction.NOTE}
_QUOTATION_CLASSES = {"msoquote", "msointensequote", "msoblocktext", "blockquote", "blockquot"}


def why_left_out(element: Element) -> Cause | None:
    """Returns why the element's text is not the author's prose; None if it may be."""
    tag, attributes = element.tag, element.attrib
    if attributes:
        for role in _roles(attributes):
            if role in _BY_ROLE:
                return _BY_ROLE[role]
        if tag not in ("html", "body") and (cause := _why_by_attribute(attributes)):
            return cause
    if tag == "dialog" and "open" not in attributes:
        return extraction.HIDDEN
    return _why_by_backlink(element) if tag in ("div", "p") else _BY_TAG.get(tag)


def is_quotation(tag: str, attributes: Attributes) -> bool:
    """Whether the element is a block quotation or an epigraph."""
    if tag == "blockquote":
        return True
    if not attributes or tag not in BLOCKS:
        return False
    has_quotation_class = not _QUOTATION_CLASSES.isdisjoint(_classes(attributes))
    return has_quotation_class or "epigraph" in _roles(attributes)


def _why_by_attribute(attributes: Attributes) -> Cause | None:
    if "hidden" in attributes:
        return extraction.HIDDEN
    if "data-cites" in attributes:  # As pandoc marks a citation.
        return extraction.FIELD
    for name in _classes(attributes):
        if name in _BY_CLASS:
            return _BY_CLASS[name]
    for key in ("title", "id", "name"):
        if key in attributes:
            for pattern, cause in _BY_NAME.items():
                if pattern.fullmatch(attributes[key]):
                    return cause
    return None


def _why_by_backlink(element: Element) -> Cause | None:
    """Detects a Google Docs comment or note, which is marked only by its opening backlink."""
    for _ in range(3):  # As in div, p, span, a.
        if not len(element) or (element.text or "").strip():
            break
        element = element[0]
        if element.tag == "a":
            link = element.get("href", "")
            return _BY_ANCHOR.get(link[link.find("#") :].rstrip("0123456789"))
    return None


def _roles(attributes: Attributes) -> list[str]:
    listed = f"{attributes.get('role', '')} {attributes.get('epub:type', '')}"
    return [role.removeprefix("doc-") for role in listed.split()]


def _classes(attributes: Attributes) -> list[str]:
    return attributes.get("class", "").lower().split()
