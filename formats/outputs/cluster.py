"""The files, figures and page that ``samehand cluster`` writes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from samehand.formats.outputs.results import REJECTED, REPORT, SUMMARY
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.reports.figures import (
    MAX_NAMED,
    PAGE_WIDTH,
    ClassMarkers,
    component_axes,
    draw_dendrogram,
    draw_figure,
    draw_named_points,
    figure_files,
    file_names,
    width_for,
)
from samehand.formats.reports.page import render
from samehand.formats.reports.plots import INK, NEUTRAL
from samehand.formats.storage.run_folder import json_bytes, json_lines, utf8_bytes
from samehand.stylometry.core.cautions import warning_kind
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.tasks.clustering.results import Clustering
from samehand.stylometry.verifier.calibration import probability

if TYPE_CHECKING:
    from matplotlib.figure import Figure


CLUSTERS = "clusters.jsonl"
_NEWICK, _EDGES, _NODES = "tree.nwk", "edges.csv", "nodes.csv"
_FIGURES = ("tree", "map", "heatmap")
NAMES = (CLUSTERS, _NEWICK, _EDGES, _NODES, SUMMARY, REJECTED, REPORT, *file_names(_FIGURES))
# Gephi drops an edge that weighs nothing.
_MIN_WEIGHT = 0.001
_MAX_ROWS = 1000
_MAX_GROUPS = 100
_MAX_OF_A_KIND = 3


def cluster_files(
    found: Clustering, summary: Mapping[str, Any], rejections: Sequence[Rejection]
) -> Iterator[tuple[str, bytes]]:
    """Yields the name and content of each output file."""
    yield CLUSTERS, json_lines(found.rows)
    yield SUMMARY, json_bytes(summary)
    trees = [shard.partition.dendrogram().newick(shard.ids) for shard in found.shards]
    yield _NEWICK, utf8_bytes([trees[0] if len(trees) == 1 else f"({','.join(trees)})", ";\n"])

    rows = [row for row in found.rows if not row["copy_of"]]
    nodes = ([row[key] for key in ("id", "id", "cluster", "author", "words")] for row in rows)
    yield _NODES, csv_bytes(("Id", "Label", "cluster", "author", "words"), nodes)
    header = ("Source", "Target", "Type", "Weight", "log10_lr", "cosine")
    yield _EDGES, csv_bytes(header, _edges(rows))

    data = _FigureData(found)
    names = [*data.labels.names, *filter(None, data.labels.classes)]
    figures = {
        "tree": draw_figure("Tree of the texts", partial(_draw_tree, data), names),
        "map": draw_figure("Map of the texts", partial(_draw_map, data), names),
        "heatmap": draw_figure("Heat map of the texts", partial(_draw_heat_map, data), names),
    }
    yield from figure_files(figures)
    page = render(
        "cluster.html",
        summary=summary,
        cautions=abridge_warnings(summary["warnings"]),
        groups=summary["groups"][:_MAX_GROUPS],
        rows=sorted(found.rows, key=lambda row: row["cluster"])[:_MAX_ROWS],
        figures=figures,
        drawn=len(found.drawn.ids),
        rejections=rejections,
    )
    yield REPORT, page


def abridge_warnings(warnings: Sequence[str]) -> list[str]:
    """Keeps the first few warnings of each kind, and counts the others."""
    kinds: dict[str, list[str]] = {}
    for warning in warnings:
        kinds.setdefault(warning_kind(warning), []).append(warning)
    shown = []
    for kind, found in kinds.items():
        shown += found[:_MAX_OF_A_KIND]
        if len(found) > _MAX_OF_A_KIND:
            shown.append(f"{kind}: {len(found) - _MAX_OF_A_KIND:,} more are in summary.json")
    return shown


def _edges(rows: Sequence[Mapping[str, Any]]) -> Iterator[list[object]]:
    """Yields each pair of neighbours once, weighted by P(same author) at even odds."""
    pairs = {
        tuple(sorted((row["id"], near["id"]))): near for row in rows for near in row["neighbours"]
    }
    for pair, near in sorted(pairs.items()):
        weight = max(round(probability(near["log10_lr"] or 0), 3), _MIN_WEIGHT)
        yield [*pair, "Undirected", weight, near["log10_lr"], near["cosine"]]


class _FigureData:
    """The texts that the figures show. They are marked by author if any is named, else by group."""

    def __init__(self, found: Clustering) -> None:
        shard = found.drawn
        self.tree, self.cosines = shard.partition.dendrogram(), shard.cosines.astype(float)
        self.order = self.tree.texts_under[-1]
        self.groups = np.array([found.cluster_of[id] for id in shard.ids])
        classes, sizes = [found.facts[id].author for id in shard.ids], Counter(self.groups)
        if not any(classes):
            classes = [f"group {group}" if sizes[group] > 1 else None for group in self.groups]
        self.labels = ClassMarkers(shard.ids, classes)

    def group_spans(self) -> list[tuple[int, int, int]]:
        """Returns each group with its first and last position in the tree's order."""
        by_group = groupby(range(len(self.order)), lambda at: int(self.groups[self.order[at]]))
        runs = [(group, list(places)) for group, places in by_group]
        return [(group, places[0], places[-1]) for group, places in runs]


def _draw_tree(data: _FigureData, figure: "Figure") -> None:
    title = f"{len(data.order):,} texts; bars are the groups, and numbers at forks their support"
    scale = "log10 likelihood ratio under that of the closest pair, plus 1"
    axes = draw_dendrogram(figure, data.tree, data.labels, title, scale)
    right = max(text.get_window_extent().x1 for text in axes.texts) / axes.bbox.x1 + 0.02
    beside = axes.get_yaxis_transform()
    for group, first, last in data.group_spans():
        ends = [first - 0.3, last + 0.3]
        axes.plot([right] * 2, ends, color=NEUTRAL, lw=2, transform=beside, clip_on=False)
        axes.text(right + 0.015, (first + last) / 2, str(group), va="center", transform=beside)


def _draw_map(data: _FigureData, figure: "Figure") -> None:
    """Draws a classical scaling of the cosines, which is a PCA of the texts' residuals."""
    from matplotlib.collections import LineCollection

    texts = len(data.order)
    cosines = data.cosines + np.eye(texts)
    centred = cosines - cosines.mean(axis=0) - cosines.mean(axis=1)[:, None] + cosines.mean()
    values, vectors = np.linalg.eigh(np.pad(centred, (0, max(2 - texts, 0))))
    values = values[::-1].clip(0)
    points = (vectors[:texts, ::-1] * np.sqrt(values))[:, :2]
    figure.set_size_inches(width_for(texts), 0.75 * width_for(texts))
    shares = values[:2] / (values.sum() or 1)
    axes = component_axes(figure, (0, 0, 1, 1), shares, "Lines tie each group together")
    middles = {group: points[data.groups == group].mean(axis=0) for group in data.groups}
    ties = [(point, middles[group]) for point, group in zip(points, data.groups, strict=True)]
    axes.add_collection(LineCollection(ties, colors="#c8cdd5"))
    draw_named_points(axes, points, data.labels)
    data.labels.legend(axes)


def _draw_heat_map(data: _FigureData, figure: "Figure") -> None:
    from matplotlib.patches import Rectangle

    order, is_named = data.order, len(data.order) <= MAX_NAMED
    side = max(0.7 * PAGE_WIDTH, 0.11 * len(order)) if is_named else PAGE_WIDTH
    figure.set_size_inches(side, side)
    axes = figure.add_axes((0, 0, 1, 1), xticks=[], yticks=[], frame_on=False)
    axes.set_title("Columns and rows are in the tree's order; frames are the groups")
    diagonal = np.eye(len(order), dtype=bool)
    cosines = np.ma.array(data.cosines[np.ix_(order, order)], mask=diagonal)
    darkest = max(data.cosines.max(), 0.01)
    image = axes.imshow(cosines, "Blues", vmin=0, vmax=darkest, interpolation="none")
    scale = figure.add_axes((1 + 0.15 / side, 1 - 2 / side, 0.12 / side, 2 / side))
    figure.colorbar(image, scale, label="cosine of the residuals")
    for _, first, last in data.group_spans():
        size, corner = last - first + 1, (first - 0.5, first - 0.5)
        axes.add_patch(Rectangle(corner, size, size, fill=False, ec=INK, lw=0.6, clip_on=False))
    for row, text in enumerate(order if is_named else ()):
        name, shade = data.labels.names[text], data.labels.colours[text]
        axes.text(-0.8, row, name, color=shade, size=6.5, ha="right", va="center")
