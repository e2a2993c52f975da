"""The files that an attribution leaves in its output folder."""

from collections.abc import Mapping, Sequence
from typing import Any

from samehand.formats.outputs.results import (
    REJECTED,
    REPORT,
    SUMMARY,
    encoded,
    json_line,
)
from samehand.formats.reports.attribution import attribution_report
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.attribution.tree import TextTree
from samehand.stylometry.core.records import Rejection

ATTRIBUTIONS = "attributions.jsonl"
NAMES = (ATTRIBUTIONS, SUMMARY, REJECTED, REPORT)


def attribution_files(
    summary: Mapping[str, Any],
    attributions: Sequence[Mapping[str, Any]],
    tree: TextTree,
    rejections: Sequence[Rejection],
) -> dict[str, bytes]:
    """Each file's content, by its name."""
    return {
        ATTRIBUTIONS: encoded(map(json_line, attributions)),
        SUMMARY: json_bytes(summary),
        REPORT: attribution_report(summary, attributions, tree, rejections),
    }
