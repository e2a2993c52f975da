"""The files that ``samehand segment`` writes."""

from collections.abc import Iterator, Sequence

from samehand.formats.outputs.results import (
    REJECTED,
    REPORT,
    SUMMARY,
    encoded,
    json_line,
)
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.reports.figures.rolling import rolling_figure
from samehand.formats.reports.figures.saving import figure_files, file_names
from samehand.formats.reports.segment import Excerpted, segment_report
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.segmenting.results import RANKED_FIELDS, RollingPoint, Segmented

SEGMENTS, ROLLING = "segments.jsonl", "rolling.csv"
WINDOWS, SECTIONS = "rolling_attribution.csv", "sections.csv"
_FIGURES = ("rolling", *(f"rolling-{number}" for number in range(2, 51)))
NAMES = (SEGMENTS, ROLLING, WINDOWS, SECTIONS, SUMMARY, REJECTED, REPORT, *file_names(_FIGURES))


def segment_files(
    found: Sequence[tuple[Segmented, list[Excerpted]]],
    known: Sequence[str],
    rejections: Sequence[Rejection],
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. ``known`` names the known texts that were used."""
    documents = [document for document, _ in found]
    # Of many documents, those with joins are drawn first.
    ordered = sorted(found, key=lambda each: len(each[0].stretches) == 1)
    names = {each.id: name for (each, _), name in zip(ordered, _FIGURES, strict=False)}
    figures = {names[each.id]: rolling_figure(each) for each in documents if each.id in names}
    attributed = [(each, each.attribution) for each in documents if each.attribution]
    summary = {
        "documents": [{**each.summary(), "figure": names.get(each.id)} for each in documents],
        "known": list(known),
        "candidates": sorted({name for _, found in attributed for name in found.candidates}),
        "rejected": len(rejections),
        "warnings": [warning for each in documents for warning in each.warnings],
    }
    yield SEGMENTS, encoded(json_line(row) for each in documents for row in each.rows())
    if attributed:
        windows = (row for each, found in attributed for row in each.ranked(found.windows))
        sections = (row for each, found in attributed for row in each.ranked(found.sections))
        yield WINDOWS, csv_bytes(RANKED_FIELDS, windows)
        yield SECTIONS, csv_bytes(RANKED_FIELDS, sections)
    else:
        windows = ([each.id, *window] for each in documents for window in each.rolling)
        yield ROLLING, csv_bytes(("document", *RollingPoint._fields), windows)
    yield from figure_files(figures)
    yield SUMMARY, json_bytes(summary)
    yield REPORT, segment_report(ordered, names, figures, known, rejections)
