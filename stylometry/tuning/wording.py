"""The rows and sentences that the terminal and the report share."""

from collections.abc import Mapping
from typing import Any

from samehand.stylometry.tuning.settings import METRICS

MEASURES = {"accuracy": "accuracy", "auc": "AUC", "c_at_1": "c@1", "final": "AUC x c@1"}


def estimates(result: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """The metrics that ``tuning.json`` has, by the title of their row."""
    test = result["test"] or {}
    rows = {
        "Starting config": result["start"],
        "Selected (flatters)": result["selected"],
        "Nested estimate": result["nested"],
        "Test set, starting config": test.get("start"),
        "Test set, tuned config": test.get("tuned"),
    }
    return {name: row for name, row in rows.items() if row}


def finding(result: Mapping[str, Any]) -> str:
    """Says what the tuned config scored, and what to expect of it on new problems."""
    metric, nested = result["search"]["metric"], result["nested"]
    selected = (
        f"The tuned config's {METRICS[metric]} is {result['selected'][metric]:.3f} on the problems "
        "that it was chosen on."
    )
    if not nested:
        return f"{selected} What it would be on new ones cannot be estimated from these."
    low, high = nested["intervals"][metric]
    return (
        f"{selected} On new ones expect about {nested[metric]:.3f} (95% interval {low:.3f} to "
        f"{high:.3f}), by {result['search']['folds']} folds that share no text."
    )
