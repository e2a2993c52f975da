"""Runs PDFium on a file, within limits, and gives what each page draws."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from samehand.formats.documents.extraction import SourceFile
from samehand.formats.parsing.confined import run_parser
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError

_SCRIPT = Path(__file__).with_name("pdfium_script.py")
_FAULTS = {
    "encrypted": "is encrypted; save a copy with no password",
    "damaged": "is a damaged PDF; export it again",
    "pages": f"has over {limits.PDF_PAGES:,} pages; split it",
}


class TextRun(NamedTuple):
    """A word or a glyph. Lengths are in points, and ``baseline`` grows towards the page's top."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_spaced: bool = True
    """A space or a line break comes before it."""
    degrees: int = 0
    state: str = ""
    """``artifact``, ``invisible``, ``white``, ``off the page``, or empty."""
    is_unmapped: bool = False
    """Its font does not name its characters, so ``text`` holds the font's own codes."""
    font: str = ""
    colour: int = 0
    """As in ``0xFF0000`` for red."""
    shares_glyph: bool = False
    """It is one of several characters that a single glyph stands for."""


class Rule(NamedTuple):
    """A horizontal line, such as the one above footnotes or one through a word."""

    left: float
    height: float
    right: float


class Page(NamedTuple):
    """One page's text, in the order in which it is drawn."""

    runs: list[TextRun]
    has_picture: bool = False
    rules: tuple[Rule, ...] = ()


def pages_of(source: SourceFile) -> Iterator[Page]:
    """Yields each page's text runs.

    Raises `InputError` if the file is encrypted, damaged or too large.
    """
    for listing in run_parser(_SCRIPT, source.data, source.name, limits.PDF_PAGES):
        if "fault" in listing:
            raise InputError(f"{source.name}: {_FAULTS[listing['fault']]}")
        rules = tuple(Rule(*rule) for rule in listing["rules"])
        yield Page([TextRun(*run) for run in listing["runs"]], listing["has_picture"], rules)
