"""The files that a search leaves in its output folder."""

from collections.abc import Mapping
from typing import Any

import yaml

from samehand.formats.outputs.results import REJECTED, REPORT
from samehand.formats.reports.tuning import tuning_report
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.features.categories import CATEGORIES
from samehand.stylometry.verifier.settings import VerifierSettings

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
