"""Runs PDFium on a file, within limits, and gives what each page draws."""

import io
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from samehand.formats.documents.extraction import Source
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError, RunError

SECONDS, SECONDS_A_MEGABYTE, MOST_SECONDS = 5, 5, 60
"""Of processor time. A book of 500 pages takes about 4 seconds."""
MEMORY_BYTES = 1024 * limits.MEGABYTE

_SCRIPT = Path(__file__).with_name("pdfium_script.py")
_WAITING = 20  # Times the processor's seconds, for systems that cannot limit those.
_UNCAUGHT_ERROR = 1
_FAULTS = {
    "encrypted": "is encrypted; save a copy with no password",
    "damaged": "is a damaged PDF; export it again",
    "pages": f"has over {limits.PDF_PAGES:,} pages; split it",
    "work": "is damaged, or takes more than the limit of {seconds} seconds and 1 GB to open; "
    "export it again, or split it",
}


class Drawn(NamedTuple):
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


class Rule(NamedTuple):
    """A horizontal line, such as the one above footnotes."""

    left: float
    height: float
    right: float


class Page(NamedTuple):
    """One page's text, in the order in which it is drawn."""

    runs: list[Drawn]
    has_picture: bool = False
    rules: tuple[Rule, ...] = ()


def pages_of(source: Source) -> Iterator[Page]:
    """Raises ``InputError`` for a file that is locked, damaged or too much work."""
    megabytes = len(source.data) / limits.MEGABYTE
    seconds = min(round(SECONDS + SECONDS_A_MEGABYTE * megabytes), MOST_SECONDS)
    arguments = map(str, (seconds, MEMORY_BYTES, limits.PDF_PAGES))

    def refusal(fault: str) -> InputError:
        return InputError(f"{source.name}: {_FAULTS[fault].format(seconds=seconds)}")

    try:
        done = subprocess.run(
            [sys.executable, "-P", str(_SCRIPT), *arguments],
            input=source.data,
            capture_output=True,
            timeout=_WAITING * seconds,
        )
    except subprocess.TimeoutExpired as error:
        raise refusal("work") from error
    if done.returncode == _UNCAUGHT_ERROR:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise RunError(f"PDFium could not be run on {source.name}: {cause}")
    if done.returncode:
        raise refusal("work")
    for line in io.BytesIO(done.stdout):
        listing = json.loads(line)
        if "fault" in listing:
            raise refusal(listing["fault"])
        rules = tuple(Rule(*rule) for rule in listing["rules"])
        yield Page([Drawn(*run) for run in listing["runs"]], listing["has_picture"], rules)
