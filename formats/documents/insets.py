"""Block quotations that were indented by hand, and have no style that names them."""

import re
from enum import Enum

from samehand.formats.documents.extraction import Paragraph, is_prose

_LEAST_POINTS = 17  # A quarter of an inch, or 0.6 cm.
_LEAST_CHARACTERS = 120
_SHARE_OF_A_BODY = 0.5
_ITEM = re.compile(r"\s*+(?:[•◦▪*–-]|\(?\w{1,3}[.)])\s")
_LENGTH = re.compile(r"(-?\d{0,9}\.?\d{1,9})(px|pt|pc|in|cm|mm|em|rem|)")
_POINTS_A_UNIT = {"px": 0.75, "pt": 1, "pc": 12, "in": 72, "cm": 28.35, "mm": 2.835}
_POINTS_A_UNIT |= {"em": 12, "rem": 12, "": 0.75}


class Inset(Enum):
    """From which margins a paragraph is set in."""

    NONE, LEFT, BOTH = range(3)

    @classmethod
    def of(cls, left: float, right: float, first_line: float = 0) -> "Inset":
        """From indents in points. A first line that hangs out belongs to a list."""
        if left < _LEAST_POINTS or first_line < 0:
            return cls.NONE
        return cls.BOTH if right >= _LEAST_POINTS else cls.LEFT


def points_of(length: str) -> float | None:
    """A length such as ``1.25cm``, as CSS and OpenDocument write it."""
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _POINTS_A_UNIT[found[2]] if found else None


def with_insets_as_quotations(
    paragraphs: list[Paragraph], insets: dict[int, Inset]
) -> list[Paragraph]:
    """A long inset after prose is a quotation if a colon announces it, or it is on both sides."""
    set_in = sum(len(paragraphs[at].text) for at in insets)
    if not set_in or set_in >= _SHARE_OF_A_BODY * sum(len(each.text) for each in paragraphs):
        return paragraphs
    marked = list(paragraphs)
    for at, inset in insets.items():
        text, before = marked[at].text, marked[at - 1].text.strip() if at else ""
        if len(text) < _LEAST_CHARACTERS or _ITEM.match(text) or not is_prose(before):
            continue
        if at - 1 in insets and not marked[at - 1].is_quotation:
            continue
        if inset is Inset.BOTH or before.endswith(":"):
            marked[at] = Paragraph(text, is_quotation=True)
    return marked
