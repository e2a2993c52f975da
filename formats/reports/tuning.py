"""The search's report: its scores side by side, its course, and the config that it found."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from samehand.formats.reports.page import render
from samehand.formats.reports.plots import DIFFERENT, NEUTRAL, SAME, Chart
from samehand.stylometry.features.categories import CATEGORIES
from samehand.stylometry.tuning import results
from samehand.stylometry.tuning.settings import METRICS


def tuning_report(result: Mapping[str, Any], config: str) -> bytes:
    """The HTML page of a search. ``config`` is the tuned config's YAML."""
    return render(
        "tuning.html",
        result=result,
        config=config,
        results=results,
        categories=CATEGORIES,
        course=_course(result),
    )


def _course(result: Mapping[str, Any]) -> Markup:
    metric, budget = result["search"]["metric"], result["search"]["budget"]
    chart = Chart(
        "The course of the search",
        (0, budget),
        (0, 1),
        x_label="candidates evaluated",
        y_label=METRICS[metric],
    )
    chart.line(result["history"], DIFFERENT)
    chart.legend([("Fittest so far", DIFFERENT)])
    for key, name, colour in (
        ("start", "Starting config", NEUTRAL),
        ("nested", "Nested estimate", SAME),
    ):
        if found := result[key]:
            chart.line([(0, found[metric]), (budget, found[metric])], colour, dashed=True)
            chart.legend([(name, colour)])
    return chart.svg()
