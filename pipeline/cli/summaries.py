"""A summary as the terminal shows it."""

from collections.abc import Mapping
from typing import Any

from samehand.pipeline.cli.terminal import say, show, show_json, show_table

COLUMNS = {
    "problems": "problems",
    "accuracy": "accuracy",
    "auc": "AUC",
    "c_at_1": "c@1",
    "final": "final",
    "f1": "F1",
    "cllr": "Cllr",
}


def show_summary(summary: Mapping[str, Any], *, as_json: bool) -> None:
    """Prints what ``summary.json`` holds, and its warnings on standard error."""
    _warn(summary)
    if as_json:
        show_json(summary)
        return
    counts = [f"{count} {name}" for name, count in summary["verdicts"].items()]
    if summary["rejected"]:
        counts.append(f"{summary['rejected']} rejected")
    noun = "problem" if summary["problems"] == 1 else "problems"
    show(f"{summary['problems']} {noun}: {', '.join(counts)}")
    if summary["references"].keys() - {"none"}:
        show("Reference: " + ", ".join(f"{k} for {n}" for k, n in summary["references"].items()))
    if "overall" in summary:
        _show_metrics(summary)
    if summary["verdicts"]["different"]:
        from samehand.formats.reports.wording import DISGUISE

        show(DISGUISE)


def _show_metrics(summary: Mapping[str, Any]) -> None:
    rows = dict(summary["by_language"]) if len(summary["by_language"]) > 1 else {}
    rows["overall"] = summary["overall"]
    show_table(
        ["", *COLUMNS.values()],
        [[name, *(row[key] for key in COLUMNS)] for name, row in rows.items()],
    )
    low, high = summary["overall"]["intervals"]["accuracy"]
    mean = f"; mean of the languages {summary['mean_accuracy']:.3f}" if len(rows) > 1 else ""
    show(f"Accuracy's 95% interval {low:.3f} to {high:.3f}{mean}")


def _warn(summary: Mapping[str, Any]) -> None:
    """One line for each kind of warning, however many problems have it."""
    for kind, count in summary["warnings"].items():
        advice = (
            "; texts by other authors (--reference) would help" if kind == "no reference" else ""
        )
        say(f"warning: {kind}, in {count} of the problems{advice}")
    for key, found in summary.get("truth", {}).items():
        if found["count"]:
            say(f"warning: {key.replace('_', ' ')}: {found['count']}, such as {found['first'][0]}")
