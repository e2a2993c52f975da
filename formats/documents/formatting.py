"""What the word-processor formats share: visibility, styles, indents and tracked changes."""

import re
from collections import Counter
from collections.abc import Collection, Hashable
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple

from samehand.formats.documents import extraction
from samehand.formats.documents.extraction import Cause, Paragraph, is_prose
from samehand.formats.storage.limits import NESTING

WHITE = "ffffff"
TINY_POINTS = 2.0
"""Text of this size or smaller counts as hidden."""

_COLOUR = re.compile(r"#?([0-9a-fA-F]{6})")
_MIN_CONTRAST = 12  # Of 255, in the channel that differs most.
_QUOTATION_STYLE = re.compile(r"(intense|block|long)?(quote|quotations?)\d?|blocktext")
_CONTENTS_STYLE = re.compile(r"(toc|contents|index)(\d|heading)|tableof(figures|authorities)")


class TextStyle(NamedTuple):
    """The formatting that decides visibility. Colours are six hex digits, or None if automatic."""

    is_hidden: bool = False
    colour: str | None = None
    background: str | None = WHITE
    points: float | None = None
    font: str = ""

    def why_invisible(self) -> Cause | None:
        """Returns why text in this style is invisible, or None if it is visible."""
        if self.is_hidden:
            return extraction.HIDDEN
        if self.points is not None and self.points <= TINY_POINTS:
            return extraction.TINY
        if self.colour and self.background and _are_alike(self.colour, self.background):
            return extraction.SAME_COLOUR
        return None


def parse_hex_colour(value: str) -> str | None:
    """Returns ``ffffff`` for ``FFFFFF`` or ``#ffffff``; None for ``auto`` and the like."""
    found = _COLOUR.fullmatch(value)
    return found[1].lower() if found else None


class StyleTable:
    """A document's named styles, each of which may inherit settings from a parent."""

    def __init__(self) -> None:
        self._styles: dict[Hashable, tuple[dict[str, Any], Hashable]] = {}
        self._resolved: dict[Hashable, dict[str, Any]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._styles

    def add(self, key: Hashable, settings: dict[str, Any], parent: Hashable) -> None:
        self._styles[key] = settings, parent

    def resolve(self, key: Hashable) -> dict[str, Any]:
        """Returns a style's own and inherited settings; none for an unknown style."""
        if key not in self._resolved:
            merged: dict[str, Any] = {}
            ancestor = key
            for _ in range(NESTING):  # Bounded, since styles may form a cycle.
                if ancestor not in self._styles:
                    break
                settings, ancestor = self._styles[ancestor]
                merged = settings | merged
            self._resolved[key] = merged
        return self._resolved[key]


def is_quotation_style(name: str) -> bool:
    """Whether a word processor's style of this name is meant for block quotations."""
    return _QUOTATION_STYLE.fullmatch(_style_key(name)) is not None


def is_contents_style(name: str) -> bool:
    """Whether a style of this name is meant for a table of contents or an index."""
    return _CONTENTS_STYLE.fullmatch(_style_key(name)) is not None


def _style_key(name: str) -> str:
    return re.sub(r"_20_|\W", "", name.lower())  # OpenDocument writes a space as _20_.


@lru_cache(maxsize=256)
def _are_alike(one: str, other: str) -> bool:
    channels = zip(bytes.fromhex(one), bytes.fromhex(other), strict=True)
    return all(abs(mine - theirs) < _MIN_CONTRAST for mine, theirs in channels)


# --- Indented block quotations

INDENT_PROPERTIES = ("margin-left", "margin-right", "text-indent")
"""The arguments of `Indent.of`, as CSS and OpenDocument name them."""

_MIN_INDENT_POINTS = 17  # A quarter of an inch, or 0.6 cm.
_MIN_QUOTATION_LENGTH = 120
_MAX_INDENTED_SHARE = 0.5
_LIST_ITEM = re.compile(r"\s*+(?:[•◦▪*–-]|\(?\w{1,3}[.)])\s")
_LENGTH = re.compile(r"(-?\d{0,9}\.?\d{1,9})(px|pt|pc|in|cm|mm|em|rem|)")
_POINTS_PER_UNIT = {"px": 0.75, "pt": 1, "pc": 12, "in": 72, "cm": 28.35, "mm": 2.835}
_POINTS_PER_UNIT |= {"em": 12, "rem": 12, "": 0.75}


class Indent(Enum):
    """The sides on which a paragraph is indented."""

    NONE, LEFT, BOTH = range(3)

    @classmethod
    def of(cls, left: float, right: float, first_line: float = 0) -> "Indent":
        """Classifies indents given in points. A hanging first line marks a list, and gives NONE."""
        if left < _MIN_INDENT_POINTS or first_line < 0:
            return cls.NONE
        return cls.BOTH if right >= _MIN_INDENT_POINTS else cls.LEFT


def length_in_points(length: str) -> float | None:
    """Converts a CSS or OpenDocument length, such as ``1.25cm``, to points."""
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _POINTS_PER_UNIT[found[2]] if found else None


def mark_indented_quotations(
    paragraphs: list[Paragraph], indents: dict[int, Indent]
) -> list[Paragraph]:
    """Marks long indented paragraphs as quotations, if indented on both sides or after a colon."""
    indented = sum(len(paragraphs[at].text) for at in indents)
    if not indented or indented >= _MAX_INDENTED_SHARE * sum(len(each.text) for each in paragraphs):
        return paragraphs
    marked = list(paragraphs)
    for at, indent in indents.items():
        text, before = marked[at].text, marked[at - 1].text.strip() if at else ""
        if len(text) < _MIN_QUOTATION_LENGTH or _LIST_ITEM.match(text) or not is_prose(before):
            continue
        if at - 1 in indents and not marked[at - 1].is_quotation:
            continue
        if indent is Indent.BOTH or before.endswith(":"):
            marked[at] = Paragraph(text, is_quotation=True)
    return marked


# --- Tracked changes: the writer's own are accepted, and anybody else's are rejected

_INSERTED = Cause("other people's changes", "a tracked insertion by someone else")
_MIN_TRACKED_SHARE = 0.9


class TrackedChange(NamedTuple):
    """Who inserted and who deleted a piece of text; None for nobody."""

    inserted_by: str | None = None
    deleted_by: str | None = None


UNCHANGED = TrackedChange()


class Revisions:
    """Accepts or rejects each tracked change, and counts who inserted and deleted how much.

    The changes of the people in ``rejected`` are undone, and all others are accepted.
    """

    def __init__(self, rejected: Collection[str] = ()) -> None:
        self._rejected = rejected
        self._inserted: Counter[str] = Counter()
        self._deleted: Counter[str] = Counter()

    def __bool__(self) -> bool:
        return bool(self._inserted or self._deleted)

    def why_left_out(self, change: TrackedChange, text: str = "") -> Cause | None:
        """Counts a change to ``text`` or to a paragraph's end. Returns why it is dropped, if so."""
        inserted_by, deleted_by = change
        if deleted_by is not None:
            self._deleted[deleted_by] += len(text) if inserted_by is None else 0
        elif inserted_by is not None:
            self._inserted[inserted_by] += len(text)
        if inserted_by in self._rejected:
            return _INSERTED
        return None if deleted_by is None or deleted_by in self._rejected else extraction.DELETED

    def other_people(self, author: str, characters: int) -> list[str]:
        """The revisers who are not the writer of a text with so many ``characters``.

        The writer is whoever typed nearly all of it with tracking on. Otherwise it is the
        ``author`` that the file names, who is taken to have typed what is not tracked.
        """
        writer = author
        for name, inserted in self._inserted.most_common(1):
            untracked = characters - self._inserted.total() + self._deleted.total()
            if inserted >= _MIN_TRACKED_SHARE * (inserted + untracked):
                writer = name
        revisers = {*self._inserted, *self._deleted} - {""}
        return sorted(name for name in revisers if _name_words(name) != _name_words(writer))


def _name_words(name: str) -> set[str]:
    """Returns a name's words as a set, so that "Marsh, Jo" matches "Jo Marsh"."""
    return set(re.findall(r"\w+", name.casefold()))
