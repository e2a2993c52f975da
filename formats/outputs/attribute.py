"""The files and the page that ``samehand attribute`` writes."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from samehand.formats.outputs.results import REJECTED, REPORT, SUMMARY
from samehand.formats.reports.page import render
from samehand.formats.reports.plots import INK, NEUTRAL, PALETTE, Chart, round_ticks
from samehand.formats.reports.wording import DISGUISE
from samehand.formats.storage.run_folder import json_bytes, json_lines
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.tasks.attribution import wording
from samehand.stylometry.tasks.attribution.reasons import Reasons, TextTree

ATTRIBUTIONS = "attributions.jsonl"
NAMES = (ATTRIBUTIONS, SUMMARY, REJECTED, REPORT)
_MAX_ROWS = 2000
_MAX_RANKINGS = 50
_MAX_PLACES = 5
_LABEL_CHARACTERS = 42
_LABEL_SHARE = 0.55
_ROW_HEIGHT = 17


def attribution_files(
    summary: Mapping[str, Any],
    attributions: Sequence[Mapping[str, Any]],
    tree: TextTree,
    rejections: Sequence[Rejection],
) -> dict[str, bytes]:
    """Returns the output files by name."""
    page = render(
        "attribution.html",
        summary=summary,
        rows=attributions[:_MAX_ROWS],
        rankings=attributions[:_MAX_RANKINGS],
        places=_MAX_PLACES,
        rejections=sorted(rejections, key=lambda each: each.path)[:_MAX_ROWS],
        wording=wording,
        disguise=DISGUISE,
        tree=_tree_chart(tree),
        in_tree=len([leaf for leaf in tree.leaves if not leaf.author]),
    )
    return {ATTRIBUTIONS: json_lines(attributions), SUMMARY: json_bytes(summary), REPORT: page}


def attributed_text_report(
    summary: Mapping[str, Any],
    row: Mapping[str, Any],
    reasons: Reasons | None,
    record: Mapping[str, Any],
) -> bytes:
    """Renders the page on one text of an attribution, with the concordance of each reason."""
    return render(
        "attributed_text.html",
        summary=summary,
        row=row,
        reasons=reasons,
        record=record,
        places=_MAX_PLACES,
        wording=wording,
        disguise=DISGUISE,
    )


def _tree_chart(tree: TextTree) -> Markup:
    distances = [distance for merge in tree.merges for distance, _ in merge]
    root = max(distances) or 1
    chart = Chart(
        "Tree of the texts",
        (1.02 * root, -_LABEL_SHARE * root),
        (len(tree.leaves) - 0.4, -0.4),
        x_label="cosine distance",
        x_ticks=round_ticks(0, root),
        y_ticks={},
        size=(900, 68 + _ROW_HEIGHT * len(tree.leaves)),
        left=16,
    )
    chart.legend([("? questioned text", INK)])
    for merge in tree.merges:
        chart.line(merge, NEUTRAL)
    # In the order of the leaves, so that neighbours differ even where the colours run out.
    authors = list(dict.fromkeys(leaf.author for leaf in tree.leaves if leaf.author))
    for place, (label, author) in enumerate(tree.leaves):
        short = label if len(label) <= _LABEL_CHARACTERS else label[: _LABEL_CHARACTERS - 1] + "…"
        if author:
            colour = PALETTE[authors.index(author) % len(PALETTE)]
            chart.dot((0, place), colour, radius=5, hint=f"{label}, by {author}")
        else:
            across, down = (0, -_LABEL_SHARE * root), (place - 0.46, place + 0.46)
            chart.box(across, down, INK, opacity=0.12, hint=label)
            chart.box((0.009 * root, -0.009 * root), (place - 0.3, place + 0.3), INK, hint=label)
        chart.label((0, place), short if author else f"? {short}", shift=(11, 4))
    return chart.svg()
