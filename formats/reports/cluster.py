"""The page of a clustering."""

from collections.abc import Mapping, Sequence
from typing import Any

from samehand.formats.reports.figures.saving import Saved
from samehand.formats.reports.page import render
from samehand.stylometry.core.cautions import kind_of
from samehand.stylometry.core.records import Rejection

_MOST_ROWS, _MOST_GROUPS, _MOST_OF_A_KIND = 1000, 100, 3


def abridged(warnings: Sequence[str]) -> list[str]:
    """The first few warnings of each kind, and how many more there are."""
    kinds: dict[str, list[str]] = {}
    for warning in warnings:
        kinds.setdefault(kind_of(warning), []).append(warning)
    shown = []
    for kind, found in kinds.items():
        shown += found[:_MOST_OF_A_KIND]
        if len(found) > _MOST_OF_A_KIND:
            shown.append(f"{kind}: {len(found) - _MOST_OF_A_KIND:,} more are in summary.json")
    return shown


def cluster_report(
    summary: Mapping[str, Any],
    rows: Sequence[Mapping[str, Any]],
    figures: Mapping[str, Saved],
    drawn: int,
    rejections: Sequence[Rejection],
) -> bytes:
    """The HTML page of a clustering, whose figures show ``drawn`` texts."""
    return render(
        "cluster.html",
        summary=summary,
        cautions=abridged(summary["warnings"]),
        groups=summary["groups"][:_MOST_GROUPS],
        rows=sorted(rows, key=lambda row: row["cluster"])[:_MOST_ROWS],
        figures=figures,
        drawn=drawn,
        rejections=rejections,
    )
