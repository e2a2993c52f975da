"""Turns the events of an HTML parser into paragraphs."""

import re
from collections.abc import Callable
from typing import NamedTuple

from samehand.formats.documents import causes
from samehand.formats.documents.allowance import Allowance
from samehand.formats.documents.appearance import WHITE, Look
from samehand.formats.documents.causes import Cause
from samehand.formats.documents.flow import Flow
from samehand.formats.documents.html import roles
from samehand.formats.documents.html.roles import Attributes
from samehand.formats.documents.html.style_sheets import (
    INDENTS,
    UNKNOWN_SHEET,
    Cascade,
    Declarations,
    Names,
    Sheet,
    colour_in_css,
    names_of,
    parse_sheet,
)
from samehand.formats.documents.insets import Inset

Follow = Callable[[str], Sheet | None]
"""Gives the style sheet at a linked address, if it is at hand."""

_SPACES = re.compile(r"[\t\n\r\f][ \t\n\r\f]*+| [ \t\n\r\f]++")
_LONGEST_VALUE = 5_000
_NOTE_NUMBER = re.compile(r"\s*\[?(?:\d{1,3}|[*†‡])\]?\s*")


class _Place(NamedTuple):
    """What the enclosing elements mean for a stretch of text."""

    look: Look = Look()
    cause: Cause | None = None
    is_text: bool = True
    is_quotation: bool = False
    keeps_lines: bool = False
    in_main: bool = False
    is_raised: bool = False
    in_link: bool = False
    inset: Inset = Inset.NONE


class Survey:
    """A target for a first pass of lxml's parser, since styles may follow the text they hide."""

    def __init__(self, allowance: Allowance, follow: Follow | None) -> None:
        self.has_main = False
        self.depth = 0
        self.sheets: list[Sheet] = []
        self._allowance, self._follow = allowance, follow
        self._css: list[str] | None = None
        self._open_mains = 0

    def start(self, tag: str, attributes: Attributes) -> None:
        """An element opens."""
        self.depth += 1
        if tag == "main":
            self._open_mains += 1
        elif tag == "style" and attributes.get("media", "all") in ("all", "screen"):
            self._css = []
        elif tag == "link" and attributes.get("rel", "").lower() == "stylesheet":
            sheet = self._follow(attributes.get("href", "")) if self._follow else None
            self.sheets.append(sheet or UNKNOWN_SHEET)

    def end(self, tag: str) -> None:
        """An element closes."""
        self.depth -= 1
        if tag == "main":
            self._open_mains -= 1
        elif tag == "style" and self._css is not None:
            self.sheets.append(parse_sheet("".join(self._css), self._allowance))
            self._css = None

    def data(self, text: str) -> None:
        """Text, or part of a style sheet."""
        if self._css is not None:
            self._css.append(text)
        elif self._open_mains and text.strip():
            self.has_main = True

    def close(self) -> None:
        """The page ends."""


class Collector:
    """A target for lxml's parser, which sends an end for every start."""

    def __init__(self, flow: Flow, styles: Cascade, *, has_main: bool) -> None:
        self._flow, self._styles = flow, styles
        page = Look(backdrop=None if styles.may_have_backdrop else WHITE)
        self._places = [_Place(page, in_main=not has_main)]
        self._path: list[Names] = []

    @property
    def depth(self) -> int:
        """How many elements are open."""
        return len(self._path)

    def start(self, tag: str, attributes: Attributes) -> None:
        """An element opens."""
        if attributes:
            attributes = {name: value[:_LONGEST_VALUE] for name, value in attributes.items()}
        self._path.append(names_of(tag, attributes))
        outer = self._places[-1]
        inner = self._inside(outer, tag, attributes) if outer.is_text else outer
        if tag in roles.BLOCKS:
            self._end_paragraph(inner)
        self._places.append(inner)
        if tag == "br":
            self._write("\n")
        elif tag == "q":
            self._write("“")

    def end(self, tag: str) -> None:
        """An element closes."""
        if tag == "q":
            self._write("”")
        elif tag in roles.BLOCKS:
            self._end_paragraph(self._places[-1])
        if self._path:
            self._path.pop()
            self._places.pop()

    def data(self, text: str) -> None:
        """Text inside the open elements."""
        place = self._places[-1]
        if not place.is_text:
            return
        if place.is_raised and place.in_link and _NOTE_NUMBER.fullmatch(text):
            self._flow.write(text, causes.NOTE)
            return
        if not place.keeps_lines:
            text = _SPACES.sub(" ", text)
            if not place.cause and self._flow.last_character() in (" ", "\n"):
                text = text.lstrip(" ")
        self._write(text)

    def close(self) -> None:
        """The page ends."""
        self._flow.end_paragraph()

    def _write(self, text: str) -> None:
        place = self._places[-1]
        if place.is_text:
            cause = place.cause or place.look.why_unseen()
            self._flow.write(text, cause or (None if place.in_main else roles.OUTSIDE_MAIN))

    def _end_paragraph(self, block: _Place) -> None:
        """A block that is left out, such as a note inside a sentence, ends no paragraph."""
        if block.cause:
            self._flow.write("\n", block.cause)
        elif block.is_text:
            place = self._places[-1]
            self._flow.end_paragraph(is_quotation=place.is_quotation, inset=place.inset)

    def _inside(self, place: _Place, tag: str, attributes: Attributes) -> _Place:
        if tag in roles.NOT_TEXT:
            return place._replace(is_text=False)
        if place.cause:
            return place
        declared = _old_formatting(attributes) if attributes else {}
        declared |= self._styles.declared(self._path, attributes.get("style", ""))
        # A page that hides its whole body shows it again with a script.
        is_removed = declared.pop("removed", False) and tag not in ("html", "body")
        if tag in ("html", "body"):
            declared.pop("is_hidden", None)
        if cause := roles.why_left_out(tag, attributes) or (causes.HIDDEN if is_removed else None):
            return place._replace(cause=cause)
        inset = Inset.of(*[declared.pop(indent, 0) for indent in INDENTS])
        return _Place(
            place.look._replace(**declared) if declared else place.look,
            is_quotation=place.is_quotation or roles.is_quotation(tag, attributes),
            keeps_lines=place.keeps_lines or tag == "pre",
            in_main=place.in_main or tag == "main",
            is_raised=place.is_raised or tag == "sup",
            in_link=place.in_link or (tag == "a" and "#" in attributes.get("href", "")),
            inset=inset if tag in ("p", "div") else Inset.NONE,
        )


def _old_formatting(attributes: Attributes) -> Declarations:
    """The attributes that came before CSS."""
    found: Declarations = {}
    if "color" in attributes:
        found["colour"] = colour_in_css(attributes["color"])
    if "bgcolor" in attributes or "background" in attributes:
        found["backdrop"] = colour_in_css(attributes.get("bgcolor", ""))
    return found
