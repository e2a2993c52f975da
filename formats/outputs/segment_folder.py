"""The files that ``samehand segment`` writes."""

from collections.abc import Iterator, Sequence

from samehand.formats.outputs.results import (
    REJECTED,
    REPORT,
    SUMMARY,
    encoded,
    json_line,
    rejection_lines,
)
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.reports.segment import Excerpted, segment_report
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.segmenting.segmentation import Segmented, Window

SEGMENTS, ROLLING = "segments.jsonl", "rolling.csv"
NAMES = (SEGMENTS, ROLLING, SUMMARY, REJECTED, REPORT)


def segment_files(
    found: Sequence[tuple[Segmented, list[Excerpted]]],
    known: Sequence[str],
    rejections: Sequence[Rejection],
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. ``known`` names the known texts that were used."""
    documents = [document for document, _ in found]
    summary = {
        "documents": [each.summary() for each in documents],
        "known": list(known),
        "rejected": len(rejections),
        "warnings": [warning for each in documents for warning in each.warnings],
    }
    yield SEGMENTS, encoded(json_line(row) for each in documents for row in each.rows())
    windows = ([each.id, *window] for each in documents for window in each.rolling)
    yield ROLLING, csv_bytes(("document", *Window._fields), windows)
    yield SUMMARY, json_bytes(summary)
    yield REJECTED, encoded(rejection_lines(rejections))
    yield REPORT, segment_report(found, known, rejections)
