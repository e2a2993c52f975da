"""The files and the page that ``samehand study`` writes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from samehand.formats.inputs.feature_table import as_arff, as_csv
from samehand.formats.outputs.results import REJECTED, REPORT
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.reports.page import render
from samehand.formats.reports.plots import INK, PALETTE, Chart
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.tasks.study.groups import Group
from samehand.stylometry.tasks.study.results import ESTIMATES, Row, findings
from samehand.stylometry.tasks.study.settings import (
    BINNED,
    CLASSIFIERS,
    DISCRETIZERS,
    SUPERVISED,
    TEST_MODES,
)

STUDY, _RESULTS = "study.json", "results.csv"
_TABLE_WRITERS = {"csv": as_csv, "arff": as_arff}
_COLOURS = {
    "cv_accuracy": PALETTE[1],
    "grouped_cv_accuracy": PALETTE[2],
    "test_accuracy": PALETTE[0],
}
_BAR_WIDTH = 0.27
"""The width of one estimate's bar or box, where classifiers stand 1 apart."""


def file_names(groups: int) -> list[str]:
    """Lists every file that a study of this many groups of authors may write."""
    tables = [
        _table_name(number, kind, extension)
        for number in range(1, groups + 1)
        for kind in ("training", "test")
        for extension in _TABLE_WRITERS
    ]
    return [STUDY, REPORT, _RESULTS, REJECTED, *tables]


def study_files(study: Mapping[str, Any], groups: Iterable[Group]) -> dict[str, bytes]:
    """Returns the output files by name."""
    rows = study["results"]
    files = {
        STUDY: json_bytes(study),
        REPORT: study_report(study),
        _RESULTS: csv_bytes(rows[0], (row.values() for row in rows)),
    }
    for group in groups:
        for kind, table in (("training", group.training), ("test", group.test)):
            if table is not None:
                for extension, write in _TABLE_WRITERS.items():
                    files[_table_name(group.number, kind, extension)] = write(table)
    return files


def _table_name(number: int, kind: str, extension: str) -> str:
    return f"tables/group-{number}-{kind}.{extension}"


class _Panel(NamedTuple):
    """One chart of the study's report."""

    title: str
    reads_test_labels: bool
    svg: Markup


def study_report(study: Mapping[str, Any]) -> bytes:
    """Renders the page, with the three figures of Baron (2016) drawn from this study's results."""
    rows = study["results"]
    return render(
        "study.html",
        study=study,
        findings=findings(study["summary"]),
        estimates=ESTIMATES,
        classifiers=CLASSIFIERS,
        discretizers=DISCRETIZERS,
        by_classifier=[(CLASSIFIERS[name], row) for name, row in study["by_classifier"].items()],
        by_discretizer=[(DISCRETIZERS[name], row) for name, row in study["by_discretizer"].items()],
        by_group=[(", ".join(group["authors"]), group["summary"]) for group in study["groups"]],
        plain=_panels(rows, ["none"], width=900),
        supervised=_panels(rows, SUPERVISED[::-1], width=450),
        binned=_panels(rows, BINNED, width=450),
    )


def _panels(rows: Sequence[Row], discretizers: Sequence[str], width: int) -> list[_Panel]:
    """Draws a panel for each discretizer and test mode, all on one scale."""
    shown = [row for row in rows if row["discretizer"] in discretizers]
    lowest = min((row[name] for row in shown for name in ESTIMATES if row[name]), default=0)
    panels = []
    for mode in (None, *TEST_MODES):
        for discretizer in discretizers:
            own = [r for r in shown if (r["discretizer"], r["test_mode"]) == (discretizer, mode)]
            if not own:
                continue
            title = DISCRETIZERS[discretizer] + (f", {TEST_MODES[mode]} ({mode})" if mode else "")
            # A bar's length must start from zero; a box need not.
            floor = min(90, int(lowest * 10) * 10) if discretizer in BINNED else 0
            chart = _accuracy_chart(title, own, floor, width)
            panels.append(_Panel(title, own[0]["reads_test_labels"], chart))
    return panels


def _accuracy_chart(title: str, rows: Sequence[Row], floor: int, width: int) -> Markup:
    classifiers = list(dict.fromkeys(row["classifier"] for row in rows))
    chart = Chart(
        title,
        (-0.5, len(classifiers) - 0.5),
        (floor, 100),
        y_label="correctly classified, %",
        x_ticks={place: CLASSIFIERS[name] for place, name in enumerate(classifiers)},
        size=(width, 240),
        left=48,
    )
    known = [name for name in ESTIMATES if rows[0][name] is not None]
    chart.legend([(ESTIMATES[name], _COLOURS[name]) for name in known])
    for place, classifier in enumerate(classifiers):
        for slot, name in enumerate(known):
            middle = place + (slot - (len(known) - 1) / 2) * _BAR_WIDTH
            values = [100 * row[name] for row in rows if row["classifier"] == classifier]
            what = f"{CLASSIFIERS[classifier]}, {ESTIMATES[name].lower()}"
            if rows[0]["discretizer"] in BINNED:
                _box_plot(chart, middle, values, _COLOURS[name], what)
                continue
            across = (middle - 0.45 * _BAR_WIDTH, middle + 0.45 * _BAR_WIDTH)
            chart.box(across, (0, values[0]), _COLOURS[name], hint=f"{what}: {values[0]:.1f}%")
    return chart.svg()


def _box_plot(chart: Chart, middle: float, values: Sequence[float], colour: str, what: str) -> None:
    least, lower, median, upper, most = np.percentile(values, [0, 25, 50, 75, 100])
    left, right = middle - 0.42 * _BAR_WIDTH, middle + 0.42 * _BAR_WIDTH
    chart.line([(middle, least), (middle, most)], colour)
    hint = f"{what}: median {median:.1f}%, from {least:.1f}% to {most:.1f}%"
    chart.box((left, right), (lower, upper), colour, hint=hint)
    chart.line([(left, median), (right, median)], INK if upper > lower else colour)
