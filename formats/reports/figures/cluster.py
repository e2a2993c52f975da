"""The figures of a clustering: its tree, its map and its heat map."""

from collections import Counter
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from samehand.formats.reports.figures.saving import WIDTH, Markings, Saved, saved
from samehand.formats.reports.figures.scatter import (
    MOST_NAMED,
    component_axes,
    named_points,
    side_for,
)
from samehand.formats.reports.figures.trees import dendrogram
from samehand.formats.reports.plots import INK, NEUTRAL
from samehand.stylometry.clustering.results import Clustering

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
