"""Jobs, configuration and the command line. The names in ``__all__`` are the public ones.

They are imported on first use, so that the command line starts without NumPy or Beam.
"""

import importlib
import logging
from typing import Any

_HOMES = {
    "Config": "pipeline.config.loading",
    "Document": "stylometry.core.records",
    "Execution": "pipeline.runners",
    "InputError": "stylometry.core.errors",
    "Problem": "stylometry.core.records",
    "Rejection": "stylometry.core.records",
    "Results": "pipeline.api.results",
    "RunError": "stylometry.core.errors",
    "SavedText": "formats.documents.saved",
    "Verdict": "stylometry.verifier.verdicts",
    "Verdicts": "pipeline.api.results",
    "Verifier": "pipeline.api.estimator",
    "attribute": "pipeline.api.jobs",
    "build_problems": "pipeline.jobs.problems",
    "case_habits": "pipeline.api.verifying",
    "cluster": "pipeline.api.jobs",
    "explain": "pipeline.case.explaining",
    "fit": "pipeline.jobs.fit",
    "history": "pipeline.jobs.history",
    "link": "pipeline.api.jobs",
    "load_config": "pipeline.config.loading",
    "load_judge": "pipeline.config.options",
    "load_model": "pipeline.config.options",
    "mark_text": "pipeline.api.marking",
    "match_names": "pipeline.api.names",
    "read_sender": "pipeline.api.reading",
    "read_texts": "pipeline.api.reading",
    "reevaluate": "pipeline.jobs.reevaluate",
    "score": "pipeline.jobs.score",
    "screen": "pipeline.jobs.screen",
    "search_case": "pipeline.api.verifying",
    "segment": "pipeline.api.jobs",
    "study": "pipeline.jobs.study",
    "table": "pipeline.api.jobs",
    "tune": "pipeline.jobs.tune",
    "verify_case": "pipeline.api.verifying",
    "verify_corpus": "pipeline.jobs.verify",
    "verify_problems": "pipeline.api.verifying",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # Without a handler, Beam's import warns of missing extras and sets up the caller's logging.
    quiet = logging.NullHandler()
    logging.root.addHandler(quiet)
    try:
        return getattr(importlib.import_module(f"samehand.{_HOMES[name]}"), name)
    finally:
        logging.root.removeHandler(quiet)


def __dir__() -> list[str]:
    """So that a notebook completes the names that have not been imported yet."""
    return sorted({*globals(), *__all__})
