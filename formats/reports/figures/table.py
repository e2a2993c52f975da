"""The figures of a frequency table: its dendrogram, consensus tree, PCA and Zeta."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from samehand.formats.reports.figures.saving import WIDTH, Markings, Saved, label, saved
from samehand.formats.reports.figures.scatter import component_axes, named_points, side_for
from samehand.formats.reports.figures.trees import dendrogram, radial_tree
from samehand.formats.reports.plots import DIFFERENT, SAME
from samehand.stylometry.tables.options import DELTAS
from samehand.stylometry.tables.results import FrequencyTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = ("dendrogram", "consensus", "pca", "zeta")
_MOST_LOADINGS, _MOST_MARKERS = 50, 25


def table_figures(table: FrequencyTable) -> dict[str, Saved]:
    """Those of `FIGURES` that the table has enough rows and columns for."""
    wanted = {
        "dendrogram": (table.tree, "Dendrogram", _dendrogram),
        "consensus": (table.consensus, "Consensus tree", _consensus),
        "pca": (table.components, "Principal components", _components),
        "zeta": (table.markers, "Craig's Zeta", _zeta),
    }
    markers = (each.feature for side in table.strongest_markers(_MOST_MARKERS) for each in side)
    names = [
        *(x for row in table.rows for x in (row.id, row.author or "")),
        *table.columns,
        *markers,
    ]
    return {
        name: saved(title, partial(draw, table), names)
        for name, (found, title, draw) in wanted.items()
        if found
    }


def _labels(table: FrequencyTable) -> Markings:
    """Rows are marked by author. Samples of texts without authors are marked by their text."""
    has_authors = any(row.author for row in table.rows)
    classes = [row.author if has_authors or not row.number else row.text for row in table.rows]
    return Markings([row.id for row in table.rows], classes)


def _features(table: FrequencyTable, count: str) -> str:
    options = table.options
    unit = "word" if options.counts_words and not table.is_unspaced else "character"
    features = f"{unit}s" if options.size == 1 else f"{unit} {options.size}-grams"
    culled = f", culled at {options.culling:g}%" if options.culling else ""
    return f"{count} most frequent {features}{culled}"


def _dendrogram(table: FrequencyTable, figure: "Figure") -> None:
    assert table.tree
    title = _features(table, f"{len(table.columns):,}")
    scale = f"{DELTAS[table.options.distance]}, Ward's linkage"
    dendrogram(figure, table.tree, _labels(table), title, scale)


def _consensus(table: FrequencyTable, figure: "Figure") -> None:
    assert table.consensus
    counts, options = table.consensus_counts, table.options
    title = (
        f"{_features(table, f'{counts[0]:,}–{counts[-1]:,}')}\n{DELTAS[options.distance]}, "
        f"consensus of {len(counts)} trees at {options.consensus_strength:g}"
    )
    radial_tree(figure, table.consensus, _labels(table), title)


def _components(table: FrequencyTable, figure: "Figure") -> None:
    assert table.components
    (scores, loadings, shares), side = table.components, side_for(len(table.rows))
    figure.set_size_inches(side, 1.45 * side)
    title = f"{_features(table, f'{len(table.columns):,}')}, correlation matrix"
    labels, axes = _labels(table), component_axes(figure, (0, 0.5, 1, 0.5), shares, title)
    named_points(axes, scores[:, :2], labels)

    longest = np.argsort(-np.hypot(*loadings[:, :2].T), kind="stable")[:_MOST_LOADINGS]
    title = f"Loadings of the {len(longest)} features that these components explain best"
    axes = component_axes(figure, (0, 0, 1, 0.42), shares, title)
    features = Markings([table.columns[at] for at in longest], [None] * len(longest))
    named_points(axes, loadings[longest, :2], features)
    labels.legend(axes)


def _zeta(table: FrequencyTable, figure: "Figure") -> None:
    sides = table.strongest_markers(_MOST_MARKERS)
    rows = max(*map(len, sides), 1)
    figure.set_size_inches(WIDTH, 0.16 * rows + 0.2)
    longest = max(abs(marker.zeta - 1) for marker in table.markers) or 1
    for group, (markers, shade) in enumerate(zip(sides, (SAME, DIFFERENT), strict=True)):
        axes = figure.add_axes((0.58 * group, 0, 0.42, 1), xlim=(0, longest), ylim=(rows, -1))
        axes.barh(range(len(markers)), [abs(each.zeta - 1) for each in markers], 0.7, color=shade)
        axes.set_yticks(range(len(markers)), [label(each.feature) for each in markers])
        axes.tick_params(axis="y", length=0)
        authors = label(table.options.group_name(group))
        axes.set_title(f"Preferred by {authors} ({table.slices[group].rows:,} slices)")
        axes.set_xlabel("|Zeta − 1|: the lead in the share of slices")
