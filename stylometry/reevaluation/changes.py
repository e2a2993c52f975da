"""How a run differs from the one before."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

REJECTED = "rejected"
METRICS = ("accuracy", "auc", "c_at_1", "final", "f1", "cllr")


class Entry(NamedTuple):
    """What the next run needs to know of a problem."""

    id: str
    content: str | None
    """The digest of its texts; None if they could not be read."""
    verdict: str
    """``same``, ``different``, ``undecided`` or ``rejected``."""
    score: float


def compare(before: Iterable[Entry], now: Iterable[Entry]) -> dict[str, Any]:
    """The problems that were added, removed or edited, and the verdicts that changed.

    Lists sorted by id. Only a problem that is in both runs can be edited or change verdict.
    """
    old, new = ({entry.id: entry for entry in entries} for entries in (before, now))
    both = [(old[id], new[id]) for id in sorted(old.keys() & new.keys())]
    flips = [
        {
            "id": was.id,
            "before": was.verdict,
            "after": is_.verdict,
            "score_before": was.score,
            "score_after": is_.score,
            "edited": was.content != is_.content,
        }
        for was, is_ in both
        if was.verdict != is_.verdict
    ]
    return {
        "compared": len(both),
        "added": sorted(new.keys() - old.keys()),
        "removed": sorted(old.keys() - new.keys()),
        "edited": [was.id for was, is_ in both if was.content != is_.content],
        "changed": [flip["id"] for flip in flips],
        "flips": flips,
    }


def metrics_in(summary: Mapping[str, Any]) -> dict[str, float | None]:
    """The tracked metrics of a ``summary.json``; all None for a run without truth."""
    return {name: summary.get("overall", {}).get(name) for name in METRICS}


def compare_metrics(
    before: Mapping[str, float | None], now: Mapping[str, float | None]
) -> dict[str, dict[str, float | None]]:
    """Each metric before and after, and its change."""
    rows = {}
    for name in METRICS:
        was, is_ = before.get(name), now.get(name)
        change = None if was is None or is_ is None else round(is_ - was, 6)
        rows[name] = {"before": was, "after": is_, "change": change}
    return rows
