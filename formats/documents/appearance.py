"""How a stretch of text is formatted, as far as that decides whether a person can see it."""

import re
from functools import lru_cache
from typing import NamedTuple

from samehand.formats.documents import causes
from samehand.formats.documents.causes import Cause

WHITE = "ffffff"
SMALLEST_POINTS = 2.0

_COLOUR = re.compile(r"#?([0-9a-fA-F]{6})")
_LEAST_CONTRAST = 12  # Of 255, in the channel that differs most.
_QUOTATION_STYLE = re.compile(r"(intense|block|long)?(quote|quotations?)\d?|blocktext")
_CONTENTS_STYLE = re.compile(r"(toc|contents|index)(\d|heading)|tableof(figures|authorities)")


class Look(NamedTuple):
    """Colours are six hexadecimal digits, or None where they are automatic or not known."""

    is_hidden: bool = False
    colour: str | None = None
    backdrop: str | None = WHITE
    points: float | None = None
    font: str = ""

    def why_unseen(self) -> Cause | None:
        """Why text that looks like this cannot be seen; None if it can."""
        if self.is_hidden:
            return causes.HIDDEN
        if self.points is not None and self.points <= SMALLEST_POINTS:
            return causes.TINY
        if self.colour and self.backdrop and _are_alike(self.colour, self.backdrop):
            return causes.SAME_COLOUR
        return None


def colour_of(value: str) -> str | None:
    """The colour in ``FFFFFF`` or ``#ffffff``; None for ``auto`` and the like."""
    found = _COLOUR.fullmatch(value)
    return found[1].lower() if found else None


def is_quotation_style(name: str) -> bool:
    """Whether a word processor's style of this name is meant for block quotations."""
    return _QUOTATION_STYLE.fullmatch(_bare(name)) is not None


def is_contents_style(name: str) -> bool:
    """Whether a style of this name is meant for a table of contents or an index."""
    return _CONTENTS_STYLE.fullmatch(_bare(name)) is not None


def _bare(name: str) -> str:
    return re.sub(r"_20_|\W", "", name.lower())  # OpenDocument writes a space as _20_.


@lru_cache(maxsize=256)
def _are_alike(one: str, other: str) -> bool:
    channels = zip(bytes.fromhex(one), bytes.fromhex(other), strict=True)
    return all(abs(mine - theirs) < _LEAST_CONTRAST for mine, theirs in channels)
