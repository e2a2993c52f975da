"""The files that ``samehand link`` writes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from samehand.formats.outputs.results import REJECTED, REPORT, SUMMARY
from samehand.formats.reports.page import render
from samehand.formats.reports.wording import demo_notice
from samehand.formats.storage.run_folder import json_bytes, json_lines
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.explanation.habits import Habits

LINKS, SHARED = "links.jsonl", "shared.jsonl"
NAMES = (LINKS, SHARED, SUMMARY, REJECTED, REPORT)
MAX_DESCRIBED = 40
"""The page shows habits and posts for this many pairs."""

_Row = Mapping[str, Any]


class DescribedPair(NamedTuple):
    """A row of `LINKS`, with what the page shows of its two accounts."""

    row: _Row
    habits: Habits
    posts: tuple[Sequence[str], Sequence[str]]


def link_files(
    rows: Sequence[_Row],
    shared: Sequence[_Row],
    summary: _Row,
    rejections: Sequence[Rejection],
    described: Sequence[DescribedPair],
) -> Iterator[tuple[str, bytes]]:
    """Yields the name and content of each output file."""
    yield LINKS, json_lines(rows)
    yield SHARED, json_lines(shared)
    yield SUMMARY, json_bytes(summary)
    parts = {"rows": rows, "shared": shared, "described": described, "rejections": rejections}
    yield REPORT, render("link.html", summary=summary, demo=demo_notice(summary), **parts)
