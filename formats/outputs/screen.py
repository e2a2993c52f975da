"""The files that a screening leaves in its output folder, beside the cases' pages."""

from collections.abc import Mapping, Sequence
from typing import Any

from samehand.formats.documents.properties import TITLES
from samehand.formats.outputs.results import REJECTED, REPORT, SUMMARY
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.reports.screening import class_report
from samehand.formats.storage.run_folder import json_bytes, json_lines
from samehand.stylometry.tasks.screening.records import Finding, Suggestion

SCREENING_JSONL, SCREENING_CSV = "screening.jsonl", "screening.csv"
_NAMES_CSV = "names.csv"
NAMES = (SCREENING_JSONL, SCREENING_CSV, _NAMES_CSV, SUMMARY, REJECTED, REPORT)


def screening_files(
    summary: Mapping[str, Any], findings: Sequence[Finding], record: Mapping[str, Any]
) -> dict[str, bytes]:
    """Returns the output files by name. ``findings`` are ranked."""
    rows = [finding.to_json() for finding in findings]
    cells = list(map(_csv_cells, rows))
    to_confirm = ([*pair.values(), ""] for pair in summary["suggestions"])
    return {
        _NAMES_CSV: csv_bytes([*Suggestion._fields, "same_student"], to_confirm),
        SCREENING_JSONL: json_lines(rows),
        SCREENING_CSV: csv_bytes(list(cells[0]), (list(row.values()) for row in cells)),
        SUMMARY: json_bytes(summary),
        REPORT: class_report(summary, findings, record),
    }


def _csv_cells(row: Mapping[str, Any]) -> dict[str, Any]:
    cells = {name: " | ".join(x) if isinstance(x, tuple) else x for name, x in row.items()}
    cells["flagged"] = "true" if row["flagged"] else "false"
    del cells["properties"]
    properties: Mapping[str, Any] = row["properties"]
    return cells | {f"file_{name}": properties.get(name) for name in TITLES}
