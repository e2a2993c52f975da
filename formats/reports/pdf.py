"""Prints a report's HTML as a PDF, so that a document has one template for screen and paper.

The page is reduced to a tree of plain data, which ``templates/print.typ`` sets with Typst. No text
of the page becomes Typst source, so nothing in a user's text can act as markup.
"""

import json
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import lxml.html
import typst
from lxml.html import HtmlElement

from samehand.formats.reports.figures import font_folders
from samehand.formats.storage.pages import stamped_pdf

_Node = str | dict[str, Any]

_NOT_PRINTED = "//details | //script | //form | //*[contains(concat(' ', @class, ' '), ' screen ')]"
_RIGHT_TO_LEFT = {"R", "AL"}
_ISOLATE, _END_ISOLATE = "\u2068", "\u2069"
# A column whose lines are all this short, in characters, is not wrapped.
_SHORT_LINE = 20
# What style.css does for a chart on screen.
_CHART_STYLE = (
    "text { fill: #444c59; font-size: 14px; font-family: 'Noto Sans' } "
    ".grid { stroke: #d9dde3 } .strong text { fill: #1d2430; font-weight: 700 }"
)


def pdf_of(page: bytes, language: str = "en") -> bytes:
    """Typesets a page of `page.render` on A4, with its title and page numbers in the footer.

    Headings, paragraphs, lists, tables, charts and inline marks are printed. Of the style sheet's
    classes it knows ``note``, ``number``, ``lead``, ``warnings``, ``demo``, ``facts``, ``typed``,
    ``signature``, ``whole`` (kept on one page), ``new-page`` and ``screen`` (left out).

    Parameters
    ----------
    page
        HTML in UTF-8.
    language
        The code of the quoted texts' language. It chooses the regional forms of Han characters.

    Returns
    -------
    bytes
        The PDF, with its fonts embedded. The same page gives the same bytes.

    Examples
    --------
    >>> pdf_of(b"<title>Note</title><h1>A heading</h1>")[:5]
    b'%PDF-'
    """
    root = lxml.html.document_fromstring(page, lxml.html.HTMLParser(encoding="utf-8"))
    for element in root.xpath(_NOT_PRINTED):
        element.drop_tree()
    document = {
        "title": root.findtext(".//title", ""),
        "han": language if language in ("ja", "ko") else "zh",
        "body": _node(root.body, keeps_lines=False),
    }
    source = (files("samehand.formats.reports") / "templates" / "print.typ").read_bytes()
    inputs = {"document": json.dumps(document)}
    return stamped_pdf(typst.compile(source, font_paths=_fonts(), sys_inputs=inputs))


@cache
def _fonts() -> typst.Fonts:
    """Loads the Noto fonts. The system's fonts are used only for a script that these lack."""
    return typst.Fonts(font_paths=font_folders())


def _node(element: HtmlElement, keeps_lines: bool) -> _Node:
    classes = list(element.classes)
    node: dict[str, Any] = {"tag": element.tag, "classes": classes}
    if element.tag == "svg":
        return node | {"source": _standalone_svg(element), "label": element.get("aria-label", "")}
    if element.tag == "table":
        return node | _table_node(element)
    keeps_lines = keeps_lines or element.tag == "pre" or "typed" in classes
    children = list(_children(element, keeps_lines))
    if element.tag == "bdi" or element.get("dir") == "auto":
        directions = [unicodedata.bidirectional(each) for each in element.text_content()]
        strong = [each for each in directions if each == "L" or each in _RIGHT_TO_LEFT]
        if _RIGHT_TO_LEFT.intersection(strong):
            children = [_ISOLATE, *children, _END_ISOLATE]
            node["rtl"] = strong[0] != "L"
    return node | {"children": children, "colspan": int(element.get("colspan", 1))}


def _children(element: HtmlElement, keeps_lines: bool) -> Iterator[_Node]:
    for child in element.xpath("text() | *"):
        if not isinstance(child, str):
            yield _node(child, keeps_lines)
        elif keeps_lines:
            yield str(child)
        else:
            # Runs of spaces stay, since they may be the habit that is being quoted.
            for number, line in enumerate(re.split(r"[\t\r\n]+", child)):
                if number:
                    yield {"tag": "space", "classes": []}
                if line:
                    yield line


def _table_node(table: HtmlElement) -> dict[str, Any]:
    head, body = table.xpath("thead/tr"), table.xpath("tr | tbody/tr | tfoot/tr")
    columns: dict[int, list[HtmlElement]] = {}
    for row in (*head, *body):
        at = 0
        for cell in row.xpath("th | td"):
            span = int(cell.get("colspan", 1))
            for column in range(at, at + span):
                columns.setdefault(column, []).extend([cell] if span == 1 else [])
            at += span
    rows = [[_node(cell, False) for cell in row.xpath("th | td")] for row in (*head, *body)]
    widths = [_column_width(cells) for cells in columns.values()]
    if widths and all(isinstance(width, str) for width in widths):
        # The column with the most text takes up the free width.
        lengths = [sum(len(cell.text_content()) for cell in cells) for cells in columns.values()]
        widths[lengths.index(max(lengths))] = 1.0
    return {"head": rows[: len(head)], "body": rows[len(head) :], "widths": widths}


def _column_width(cells: list[HtmlElement]) -> str | float:
    """Returns ``auto`` for short lines, ``narrow`` for numbers, or a share of the free width."""
    longest = max((len(text.strip()) for cell in cells for text in cell.itertext()), default=0)
    if longest <= _SHORT_LINE:
        return "auto"
    if all("number" in cell.classes for cell in cells):
        return "narrow"
    lengths = [len(cell.text_content()) for cell in cells]
    return math.sqrt(max(sum(lengths) / len(lengths), _SHORT_LINE))


def _standalone_svg(chart: HtmlElement) -> str:
    marks = "".join(lxml.html.tostring(each, method="xml", encoding="unicode") for each in chart)
    # The HTML parser has lowered the case of viewBox.
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{chart.get("viewbox")}" '
        f'xml:space="preserve"><style>{_CHART_STYLE}</style>{marks}</svg>'
    )
