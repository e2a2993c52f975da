"""Parses a page into elements that cssselect2 can match. Imported only when there is a page."""

from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import cssselect2
from lxml import etree

from samehand.formats.documents.extraction import MarkupBudget
from samehand.stylometry.core.errors import InputError

_CHUNK_BYTES = 1 << 16
_SEARCHED_PER_ELEMENT = 300
_MAX_ATTRIBUTE = 5_000  # Characters of its value.
_RELATIVES_PER_ELEMENT = 8


class Element(cssselect2.ElementWrapper):
    """An element that charges selector traversals to the budget, since they can be very slow."""

    budget: MarkupBudget

    def __init__(self, element: ElementTree.Element, parent: Any, **place: Any) -> None:
        super().__init__(element, parent, **place)
        if parent is not None:
            self.budget = parent.budget

    @property
    def ancestors(self) -> Iterator["Element"]:
        """Yields the ancestors, from the parent up."""
        return self._relatives("parent")

    @property
    def previous_siblings(self) -> Iterator["Element"]:
        """Yields the earlier siblings, nearest first."""
        return self._relatives("previous")

    def _relatives(self, link: str) -> Iterator["Element"]:
        relative, visited = self, 0
        while (relative := getattr(relative, link)) is not None:
            if visited % _RELATIVES_PER_ELEMENT == 0:
                self.budget.spend(1)
            visited += 1
            yield relative


class _Builder:
    """A target for lxml's parser. lxml's own tree truncates deeply nested unclosed tags."""

    def __init__(self) -> None:
        self.depth = 0
        self._tree = ElementTree.TreeBuilder()
        self._tree.start("page", {})  # Text after </html> opens a second root.
        self.data = self._tree.data

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        self._tree.start(tag, {name: value[:_MAX_ATTRIBUTE] for name, value in attributes.items()})

    def end(self, tag: str) -> None:
        self.depth -= 1
        self._tree.end(tag)

    def close(self) -> ElementTree.Element:
        self._tree.end("page")
        return self._tree.close()


def parse(data: bytes, budget: MarkupBudget) -> Element:
    """Parses UTF-8 markup, and returns a root element that holds the whole page."""
    builder = _Builder()
    parser = etree.HTMLParser(target=builder, encoding="utf-8", huge_tree=True)
    try:
        for start in range(0, len(data), _CHUNK_BYTES):
            chunk = data[start : start + _CHUNK_BYTES]
            # For each end tag, the parser searches all the elements that are open.
            budget.spend(chunk.count(b"</") * builder.depth // _SEARCHED_PER_ELEMENT)
            parser.feed(chunk)
        page: Element = Element.from_html_root(parser.close())
    except (etree.LxmlError, UnicodeError) as error:
        raise InputError(f"{budget.name}: cannot be read as HTML; save it as plain text") from error
    page.budget = budget
    return page
