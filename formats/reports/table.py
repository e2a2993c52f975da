"""The page of a frequency table: its figures, first columns, nearest rows and Zeta's markers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from samehand.formats.reports.figures.saving import Saved
from samehand.formats.reports.page import render
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.tables.options import DELTAS
from samehand.stylometry.tables.results import FrequencyTable

_MOST_ROWS, _MOST_COLUMNS, _MOST_MARKERS = 200, 10, 20


def table_report(
    table: FrequencyTable,
    summary: Mapping[str, Any],
    figures: Mapping[str, Saved],
    rejections: Sequence[Rejection],
) -> bytes:
    """The HTML page of a table."""
    rows = table.rows[:_MOST_ROWS]
    nearest = {}
    for name, distances in table.distances.items():
        to_others = distances[: len(rows)].copy()
        np.fill_diagonal(to_others, np.inf)
        nearest[DELTAS[name]] = [(table.rows[row.argmin()].id, row.min()) for row in to_others]
    return render(
        "table.html",
        summary=summary,
        options=table.options,
        rows=rows,
        columns=table.columns[:_MOST_COLUMNS],
        nearest=nearest,
        markers=table.strongest_markers(_MOST_MARKERS),
        figures=figures,
        rejections=rejections,
    )
