"""A dendrogram and a consensus tree. Each grows with its texts, so that all can be read."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from samehand.formats.reports.figures.saving import WIDTH, Markings
from samehand.formats.reports.plots import INK
from samehand.stylometry.core.dendrogram import Dendrogram

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_INCHES_A_TEXT = 0.145
_LEAST_SUPPORT_SHOWN = 0.5
_SUPPORT: dict[str, Any] = {"textcoords": "offset points", "size": 5.5, "color": "#555d6b"}


def dendrogram(
    figure: "Figure", tree: Dendrogram, labels: Markings, title: str, scale: str
) -> "Axes":
    """Draws a tree with its root on the left. On the axes, the nth text is at (0, n)."""
    from matplotlib.collections import LineCollection

    figure.set_size_inches(0.65 * WIDTH, _INCHES_A_TEXT * (tree.texts + 1))
    axes = figure.add_axes((0, 0, 1, 1), xlabel=scale, yticks=[], ylim=(tree.texts, -1))
    axes.set_title(title, y=1)
    axes.spines["left"].set_visible(False)
    axes.set_xlim(1.05 * max(tree.heights, default=0) or 1, 0)
    rows, heights = _rows(tree), [0.0] * tree.texts + list(tree.heights)
    lines, colours = [], _node_colours(tree, labels)
    for node, children in enumerate(tree.forks, tree.texts):
        for child in children:
            corner = heights[node], rows[child]
            lines.append([(heights[node], rows[node]), corner, (heights[child], rows[child])])
    shades = [colours[child] for children in tree.forks for child in children]
    axes.add_collection(LineCollection(lines, colors=shades, capstyle="projecting"), autolim=False)
    points = list(zip(heights, rows, strict=True))
    for node, support in _supported(tree):
        axes.annotate(support, points[node], (-1.5, 1), ha="right", **_SUPPORT)
    labels.scatter(axes, points[: tree.texts], size=12)
    for name, point, shade in zip(labels.names, points, colours, strict=False):
        axes.annotate(name, point, (6, 0), textcoords="offset points", va="center", color=shade)
    labels.legend(axes)
    return axes


def radial_tree(figure: "Figure", tree: Dendrogram, labels: Markings, title: str) -> None:
    """Draws a tree with its root in the middle and its texts on a circle. Lengths mean nothing."""
    from matplotlib.collections import LineCollection

    side = max(0.55 * WIDTH, 1.15 * _INCHES_A_TEXT * tree.texts / np.pi)
    figure.set_size_inches(side, side)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-1, 1), ylim=(-1, 1))
    axes.set_axis_off()
    angles = np.pi / 2 - 2 * np.pi * (np.array(_rows(tree)) + 0.5) / tree.texts
    radii = 1 - np.array([0.0] * tree.texts + list(tree.heights)) / max(tree.heights)

    def at(radius: np.ndarray, angle: np.ndarray) -> np.ndarray:
        return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])

    points, colours, lines, shades = at(radii, angles), _node_colours(tree, labels), [], []
    for node, children in enumerate(tree.forks, tree.texts):
        for child in children:
            steps = 2 + int(30 * abs(angles[node] - angles[child]))
            arc = at(radii[node], np.linspace(angles[node], angles[child], steps))
            lines.append(np.vstack([arc, points[child]]))
            shades.append(colours[child])
    axes.add_collection(LineCollection(lines, colors=shades, clip_on=False), autolim=False)
    for node, support in _supported(tree):
        inwards = -7 * np.cos(angles[node]), -7 * np.sin(angles[node])
        clearing = {"fc": "white", "lw": 0, "pad": 0.3}
        axes.annotate(
            support, points[node], inwards, ha="center", va="center", bbox=clearing, **_SUPPORT
        )
    labels.scatter(axes, points[: tree.texts].tolist(), size=12)
    for name, point, angle, shade in zip(labels.names, points, angles, colours, strict=False):
        is_left = point[0] < 0
        axes.annotate(
            name,
            point,
            6 * point,
            textcoords="offset points",
            rotation=np.degrees(angle) + 180 * is_left,
            rotation_mode="anchor",
            ha="right" if is_left else "left",
            va="center",
            color=shade,
            annotation_clip=False,
        )
    reach = axes.get_tightbbox()
    assert reach
    left, top = axes.transAxes.inverted().transform((reach.x0, reach.y1))
    axes.set_title(title, x=left, y=top)
    labels.legend(axes)


def _rows(tree: Dendrogram) -> list[float]:
    """Each node's place along the texts: a fork lies midway between its outer children."""
    rows: list[float] = np.argsort(tree.texts_under[-1]).tolist()
    for children in tree.forks:
        rows.append((rows[children[0]] + rows[children[-1]]) / 2)
    return rows


def _node_colours(tree: Dendrogram, labels: Markings) -> list[str]:
    """A branch has its texts' colour if they are all of one class."""
    colours = list(labels.colours)
    for children in tree.forks:
        first, *others = {colours[child] for child in children}
        colours.append(INK if others else first)
    return colours


def _supported(tree: Dendrogram) -> Iterator[tuple[int, str]]:
    """The forks whose support is shown, with it in per cent. The root's says nothing."""
    for node, support in enumerate(tree.support[:-1], tree.texts):
        if support >= _LEAST_SUPPORT_SHOWN:
            yield node, f"{100 * support:.0f}"
