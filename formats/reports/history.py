"""The page of a state's history: trends, the runs, and the verdicts that changed."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from samehand.formats.persistence.state import causes_in_words
from samehand.formats.reports.page import render
from samehand.formats.reports.plots import (
    DIFFERENT,
    INK,
    NEUTRAL,
    PALETTE,
    SAME,
    Chart,
    round_ticks,
)

Run = Mapping[str, Any]
_METRICS = {"accuracy": "Accuracy", "auc": "AUC", "c_at_1": "c@1"}
_VERDICT_COLOURS = {"same": SAME, "different": DIFFERENT, "undecided": NEUTRAL, "rejected": INK}
_PLOTTED_RUNS = 120
_DETAILED_RUNS = 30
_HALF_BAR_WIDTH = 0.38


def history_report(history: Mapping[str, Any]) -> bytes:
    """Renders the page, from the data that ``samehand history`` gathers."""
    runs = history["runs"]
    plotted = runs[-_PLOTTED_RUNS:]
    measured = any(run["metrics"]["accuracy"] is not None for run in runs)
    return render(
        "history.html",
        history=history,
        runs=runs[::-1],
        eventful=[run for run in runs[::-1] if run["flips"] or run["alerts"]][:_DETAILED_RUNS],
        metrics=_METRICS if measured else {},
        charts=_charts(plotted) if plotted else {},
        plotted=len(plotted),
        causes=causes_in_words,
    )


def _charts(runs: Sequence[Run]) -> dict[str, Markup]:
    verdicts = [{**run["verdicts"], "rejected": run["rejected"]} for run in runs]
    flips = [{"with an alert" if run["alerts"] else "without": run["changed"]} for run in runs]
    flip_colours = {"with an alert": PALETTE[5], "without": NEUTRAL}
    charts = {
        "Metrics": _metrics_chart(runs),
        "Verdicts": _stacked_bars(runs, verdicts, _VERDICT_COLOURS, "problems"),
        "Verdicts that changed": _stacked_bars(runs, flips, flip_colours, "verdicts"),
    }
    return {title: svg for title, svg in charts.items() if svg}


def _metrics_chart(runs: Sequence[Run]) -> Markup:
    series = {
        label: [(run["run"], y) for run in runs if (y := run["metrics"][name]) is not None]
        for name, label in _METRICS.items()
    }
    values = [y for points in series.values() for _, y in points]
    if not values:
        return Markup()
    low, high = math.floor(min(values) * 20 - 0.1) / 20, math.ceil(max(values) * 20 + 0.1) / 20
    chart = _chart_by_run(runs, "Metrics by run", (max(low, 0), min(high, 1)), "")
    colours = dict(zip(series, PALETTE[2:], strict=False))
    chart.legend(list(colours.items()))
    for label, points in series.items():
        chart.line(points, colours[label])
        for x, y in points:
            chart.dot((x, y), colours[label], radius=3, hint=f"Run {x}: {label} {y:.3f}")
    return chart.svg()


def _stacked_bars(
    runs: Sequence[Run], counts: Sequence[Mapping[str, int]], colours: Mapping[str, str], unit: str
) -> Markup:
    top = max(sum(each.values()) for each in counts)
    if not top:
        return Markup()
    y_ticks = _integer_ticks(0, top, 4)
    chart = _chart_by_run(runs, f"The number of {unit} by run", (0, top), unit, y_ticks)
    chart.legend(list(colours.items()))
    for run, parts in zip(runs, counts, strict=True):
        at, below = run["run"], 0
        for name, count in parts.items():
            across, hint = (at - _HALF_BAR_WIDTH, at + _HALF_BAR_WIDTH), f"Run {at}: {count} {name}"
            chart.box(across, (below, below + count), colours[name], hint=hint)
            below += count
    return chart.svg()


def _chart_by_run(
    runs: Sequence[Run],
    title: str,
    y: tuple[float, float],
    y_label: str,
    y_ticks: Mapping[float, str] | None = None,
) -> Chart:
    first, last = runs[0]["run"], runs[-1]["run"]
    return Chart(
        title,
        (first - 0.5, last + 0.5),
        y,
        x_label="run",
        y_label=y_label,
        x_ticks=_integer_ticks(first, last, 15),
        y_ticks=y_ticks,
        size=(900, 200),
    )


def _integer_ticks(low: int, high: int, about: int) -> dict[float, str]:
    return round_ticks(low, high, max(1, min(about, high - low)))
