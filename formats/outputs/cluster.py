"""The files, figures and page that ``samehand cluster`` writes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from samehand.formats.outputs.results import REJECTED, REPORT, SUMMARY, encoded, json_line
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.reports.figures import (
    MOST_NAMED,
    WIDTH,
    Markings,
    Saved,
    component_axes,
    dendrogram,
    figure_files,
    file_names,
    named_points,
    saved,
    side_for,
)
from samehand.formats.reports.page import render
from samehand.formats.reports.plots import INK, NEUTRAL
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.core.records import Rejection, kind_of
from samehand.stylometry.tasks.clustering.results import Clustering
from samehand.stylometry.verifier.calibration import probability

if TYPE_CHECKING:
    from matplotlib.figure import Figure


# --- The figures of a clustering: its tree, its map and its heat map.

FIGURES = ("tree", "map", "heatmap")


def cluster_figures(found: Clustering) -> dict[str, Saved]:
    """Each of `FIGURES`, with all the texts of `Clustering.drawn`."""
    picture = _Picture(found)
    names = [*picture.labels.names, *filter(None, picture.labels.classes)]
    return {
        "tree": saved("Tree of the texts", partial(_tree, picture), names),
        "map": saved("Map of the texts", partial(_map, picture), names),
        "heatmap": saved("Heat map of the texts", partial(_heat_map, picture), names),
    }


class _Picture:
    """Texts are marked by author if any is named, and else by group."""

    def __init__(self, found: Clustering) -> None:
        shard = found.drawn
        self.tree, self.cosines = shard.partition.dendrogram(), shard.cosines.astype(float)
        self.order = self.tree.texts_under[-1]
        self.groups = np.array([found.cluster_of[id] for id in shard.ids])
        classes, sizes = [found.facts[id].author for id in shard.ids], Counter(self.groups)
        if not any(classes):
            classes = [f"group {group}" if sizes[group] > 1 else None for group in self.groups]
        self.labels = Markings(shard.ids, classes)

    def runs(self) -> list[tuple[int, int, int]]:
        """Each group, with its first and last place in the tree's order."""
        by_group = groupby(range(len(self.order)), lambda at: int(self.groups[self.order[at]]))
        runs = [(group, list(places)) for group, places in by_group]
        return [(group, places[0], places[-1]) for group, places in runs]


def _tree(picture: _Picture, figure: "Figure") -> None:
    title = f"{len(picture.order):,} texts; bars are the groups, and numbers at forks their support"
    scale = "log10 likelihood ratio under that of the closest pair, plus 1"
    axes = dendrogram(figure, picture.tree, picture.labels, title, scale)
    right = max(text.get_window_extent().x1 for text in axes.texts) / axes.bbox.x1 + 0.02
    beside = axes.get_yaxis_transform()
    for group, first, last in picture.runs():
        ends = [first - 0.3, last + 0.3]
        axes.plot([right] * 2, ends, color=NEUTRAL, lw=2, transform=beside, clip_on=False)
        axes.text(right + 0.015, (first + last) / 2, str(group), va="center", transform=beside)


def _map(picture: _Picture, figure: "Figure") -> None:
    """Classical scaling of the cosines, which is PCA of the texts' residuals."""
    from matplotlib.collections import LineCollection

    texts = len(picture.order)
    cosines = picture.cosines + np.eye(texts)
    centred = cosines - cosines.mean(axis=0) - cosines.mean(axis=1)[:, None] + cosines.mean()
    values, vectors = np.linalg.eigh(np.pad(centred, (0, max(2 - texts, 0))))
    values = values[::-1].clip(0)
    points = (vectors[:texts, ::-1] * np.sqrt(values))[:, :2]
    figure.set_size_inches(side_for(texts), 0.75 * side_for(texts))
    shares = values[:2] / (values.sum() or 1)
    axes = component_axes(figure, (0, 0, 1, 1), shares, "Lines tie each group together")
    middles = {group: points[picture.groups == group].mean(axis=0) for group in picture.groups}
    ties = [(point, middles[group]) for point, group in zip(points, picture.groups, strict=True)]
    axes.add_collection(LineCollection(ties, colors="#c8cdd5"))
    named_points(axes, points, picture.labels)
    picture.labels.legend(axes)


def _heat_map(picture: _Picture, figure: "Figure") -> None:
    from matplotlib.patches import Rectangle

    order, is_named = picture.order, len(picture.order) <= MOST_NAMED
    side = max(0.7 * WIDTH, 0.11 * len(order)) if is_named else WIDTH
    figure.set_size_inches(side, side)
    axes = figure.add_axes((0, 0, 1, 1), xticks=[], yticks=[], frame_on=False)
    axes.set_title("Columns and rows are in the tree's order; frames are the groups")
    cosines = np.ma.array(
        picture.cosines[np.ix_(order, order)], mask=np.eye(len(order), dtype=bool)
    )
    darkest = max(picture.cosines.max(), 0.01)
    image = axes.imshow(cosines, "Blues", vmin=0, vmax=darkest, interpolation="none")
    scale = figure.add_axes((1 + 0.15 / side, 1 - 2 / side, 0.12 / side, 2 / side))
    figure.colorbar(image, scale, label="cosine of the residuals")
    for _, first, last in picture.runs():
        size, corner = last - first + 1, (first - 0.5, first - 0.5)
        axes.add_patch(Rectangle(corner, size, size, fill=False, ec=INK, lw=0.6, clip_on=False))
    for row, text in enumerate(order if is_named else ()):
        name, shade = picture.labels.names[text], picture.labels.colours[text]
        axes.text(-0.8, row, name, color=shade, size=6.5, ha="right", va="center")


# --- The page of a clustering.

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


# --- The files that ``samehand cluster`` writes.

CLUSTERS, NEWICK, EDGES, NODES = "clusters.jsonl", "tree.nwk", "edges.csv", "nodes.csv"
NAMES = (CLUSTERS, NEWICK, EDGES, NODES, SUMMARY, REJECTED, REPORT, *file_names(FIGURES))
# Gephi drops an edge that weighs nothing.
_LEAST_WEIGHT = 0.001


def cluster_files(
    found: Clustering, summary: Mapping[str, Any], rejections: Sequence[Rejection]
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content."""
    yield CLUSTERS, encoded(map(json_line, found.rows))
    yield SUMMARY, json_bytes(summary)
    trees = [shard.partition.dendrogram().newick(shard.ids) for shard in found.shards]
    yield NEWICK, encoded([trees[0] if len(trees) == 1 else f"({','.join(trees)})", ";\n"])

    rows = [row for row in found.rows if not row["copy_of"]]
    nodes = ([row[key] for key in ("id", "id", "cluster", "author", "words")] for row in rows)
    yield NODES, csv_bytes(("Id", "Label", "cluster", "author", "words"), nodes)
    header = ("Source", "Target", "Type", "Weight", "log10_lr", "cosine")
    yield EDGES, csv_bytes(header, _edges(rows))

    figures = cluster_figures(found)
    yield from figure_files(figures)
    yield REPORT, cluster_report(summary, found.rows, figures, len(found.drawn.ids), rejections)


def _edges(rows: Sequence[Mapping[str, Any]]) -> Iterator[list[object]]:
    """Each pair once. Its weight is the probability of one hand at even odds."""
    pairs = {
        tuple(sorted((row["id"], near["id"]))): near for row in rows for near in row["neighbours"]
    }
    for pair, near in sorted(pairs.items()):
        weight = max(round(probability(near["log10_lr"] or 0), 3), _LEAST_WEIGHT)
        yield [*pair, "Undirected", weight, near["log10_lr"], near["cosine"]]
