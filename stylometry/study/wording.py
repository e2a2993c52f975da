"""The study's findings in words, the same on the terminal and in the report."""

from collections.abc import Mapping
from typing import Any

ESTIMATES = {
    "cv_accuracy": "Cross-validation",
    "grouped_cv_accuracy": "Grouped folds",
    "test_accuracy": "Held-out works",
}


def findings(summary: Mapping[str, Any]) -> list[str]:
    """A sentence for each estimate of accuracy, with how far it is from the held-out one."""
    cv, grouped, test = (summary[name] for name in ESTIMATES)
    if test is None:
        return [f"Cross-validation gives {cv:.1%}. Nothing was held out, so it may flatter."]
    lines = [
        f"Cross-validation gives {cv:.1%} and held-out works give {test:.1%}: "
        f"cross-validation is {_apart(summary['gap'])}."
    ]
    if grouped is not None:
        lines.append(
            f"Folds grouped by work give {grouped:.1%}, which is {_apart(summary['grouped_gap'])}."
        )
    if summary["reads_test_labels"]:
        lines.append(
            "Every row of this grid reads test labels, so the held-out figure is not fair."
        )
    return lines


def _apart(gap: float) -> str:
    return f"{abs(gap) * 100:.1f} points too {'high' if gap >= 0 else 'low'}"
