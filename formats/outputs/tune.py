"""The files and the page that ``samehand tune`` writes."""

from collections.abc import Mapping
from typing import Any

import yaml
from markupsafe import Markup

from samehand.formats.outputs.results import REJECTED, REPORT
from samehand.formats.reports.page import render
from samehand.formats.reports.plots import DIFFERENT, NEUTRAL, SAME, Chart
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.baselines.categories import CATEGORIES
from samehand.stylometry.tasks.tuning import results
from samehand.stylometry.tasks.tuning.search import METRICS
from samehand.stylometry.verifier.settings import VerifierSettings

# --- The search's report: its scores side by side, its course, and the config that it found.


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


# --- The files that a search leaves in its output folder.

CONFIG, TUNING = "config.yaml", "tuning.json"
NAMES = (CONFIG, TUNING, REJECTED, REPORT)
_HEADING = "# Found by samehand tune. Use it with samehand verify --config.\n"
_SPELT_OUT = {"version", "methods", "decision", "cleaning", "knn"}


def config_values(settings: VerifierSettings) -> dict[str, Any]:
    """Returns the tuned config with every k-NN key explicit, so that later defaults cannot change
    it.
    """
    values = settings.model_dump(mode="json", include={"version"})
    values |= settings.model_dump(mode="json", exclude_defaults=True)
    values |= settings.model_dump(mode="json", include=_SPELT_OUT)
    given = values["knn"]["parameters"]
    values["knn"]["parameters"] = {
        name: {key: given[name][key] for key in CATEGORIES[name].defaults}
        for name in settings.knn.categories
    }
    return values


def tuning_files(result: Mapping[str, Any], tuned: VerifierSettings) -> dict[str, bytes]:
    """Each file's content, by its name."""
    values = config_values(tuned)
    config = yaml.safe_dump(values, sort_keys=False, default_flow_style=None, width=100)
    return {
        CONFIG: (_HEADING + config).encode(),
        TUNING: json_bytes({**result, "config": values}),
        REPORT: tuning_report(result, config),
    }
