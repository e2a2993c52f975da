"""The files and the page that ``samehand tune`` writes."""

from collections.abc import Mapping
from typing import Any

import yaml
from markupsafe import Markup

from samehand.formats.outputs.results import REJECTED, REPORT
from samehand.formats.reports.page import render
from samehand.formats.reports.plots import DIFFERENT, NEUTRAL, SAME, Chart
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.features.categories import CATEGORIES
from samehand.stylometry.tasks.tuning import results
from samehand.stylometry.tasks.tuning.search import METRICS
from samehand.stylometry.verifier.settings import VerifierSettings

_CONFIG, TUNING = "config.yaml", "tuning.json"
NAMES = (_CONFIG, TUNING, REJECTED, REPORT)
_HEADING = "# Found by samehand tune. Use it with samehand verify --config.\n"
_EXPLICIT_KEYS = {"version", "methods", "decision", "cleaning", "knn"}


def tuning_files(result: Mapping[str, Any], tuned: VerifierSettings) -> dict[str, bytes]:
    """Returns the output files by name."""
    values = _config_values(tuned)
    config = yaml.safe_dump(values, sort_keys=False, default_flow_style=None, width=100)
    page = render(
        "tuning.html",
        result=result,
        config=config,
        results=results,
        categories=CATEGORIES,
        course=_search_chart(result),
    )
    return {
        _CONFIG: (_HEADING + config).encode(),
        TUNING: json_bytes({**result, "config": values}),
        REPORT: page,
    }


def _config_values(settings: VerifierSettings) -> dict[str, Any]:
    """Dumps the config with every k-NN key explicit, so that later defaults cannot change it."""
    values = settings.model_dump(mode="json", include={"version"})
    values |= settings.model_dump(mode="json", exclude_defaults=True)
    values |= settings.model_dump(mode="json", include=_EXPLICIT_KEYS)
    given = values["knn"]["parameters"]
    values["knn"]["parameters"] = {
        name: {key: given[name][key] for key in CATEGORIES[name].defaults}
        for name in settings.knn.categories
    }
    return values


def _search_chart(result: Mapping[str, Any]) -> Markup:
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
    levels = ("start", "Starting config", NEUTRAL), ("nested", "Nested estimate", SAME)
    for key, name, colour in levels:
        if found := result[key]:
            chart.line([(0, found[metric]), (budget, found[metric])], colour, dashed=True)
            chart.legend([(name, colour)])
    return chart.svg()
