"""Parses XML within limits, and reads its elements whatever their namespace."""

from collections.abc import Container, Iterator
from typing import Any

from samehand.formats.documents.extraction import MarkupBudget

Element = Any
"""An lxml element. lxml is imported only when there is XML to read."""


def parse(data: bytes, budget: MarkupBudget, encoding: str | None = None) -> Element:
    """The root element. No entity is expanded and nothing is fetched. Raises ``SyntaxError``."""
    from lxml import etree

    budget.spend_on_tags(data)
    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    return etree.fromstring(data, parser)


def tag(element: Element) -> str:
    """Returns the tag without its namespace, which varies by edition; empty for an entity."""
    name = element.tag
    return name[name.find("}") + 1 :] if isinstance(name, str) else ""


def attribute(element: Element | None, name: str) -> str:
    """The value of an attribute in any namespace or none; empty if it or the element is missing."""
    if element is not None:
        for key, value in element.items():
            if key[key.find("}") + 1 :] == name:
                return str(value)
    return ""


def child(element: Element | None, name: str) -> Element | None:
    """The first child of that name."""
    return None if element is None else next(element.iterchildren("{*}" + name), None)


def all_text(element: Element, blocks: Container[str] = ("p", "h")) -> str:
    """All the text inside an element, with a line break after each of its ``blocks``."""
    return "".join(_pieces(element, blocks))


def _pieces(element: Element, blocks: Container[str]) -> Iterator[str]:
    from lxml import etree

    for event, inner in etree.iterwalk(element, events=("start", "end")):
        if event == "start":
            yield inner.text or ""
        elif inner is not element:
            yield ("\n" if tag(inner) in blocks else "") + (inner.tail or "")
