"""The page of a clustering, and its plots as files of their own."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from samehand.formats.reports.cluster_plots import Picture
from samehand.formats.reports.page import render
from samehand.stylometry.core.cautions import kind_of
from samehand.stylometry.core.records import Rejection

_MOST_ROWS, _MOST_GROUPS, _MOST_OF_A_KIND = 1000, 100, 3
# What the page's style sheet does for a plot inside it.
_OWN_STYLE = (
    '<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" font-size="12" '
    'fill="#1d2430" style="background:#fff" '
)


def standalone(plot: Markup) -> bytes:
    """An inline plot as an SVG file."""
    drawn = str(plot).replace("<svg ", _OWN_STYLE, 1)
    return drawn.replace('<path class="grid"', '<path stroke="#d9dde3"').encode("utf-8", "replace")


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
    picture: Picture,
    plots: Mapping[str, Markup],
    rejections: Sequence[Rejection],
) -> bytes:
    """The HTML page of a clustering."""
    return render(
        "cluster.html",
        summary=summary,
        cautions=abridged(summary["warnings"]),
        groups=summary["groups"][:_MOST_GROUPS],
        rows=sorted(rows, key=lambda row: row["cluster"])[:_MOST_ROWS],
        picture=picture,
        plots=plots,
        rejections=rejections,
    )
