"""Points on two axes, with names that do not cover each other."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from samehand.formats.reports.figures.saving import WIDTH, Markings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Floats = NDArray[np.floating]
MOST_NAMED = 150
"""Among more points, names would hide the points."""
_DISTANCES = (3, 7, 12, 18, 26, 36, 48, 64)
"""From a point to its name, in typographic points. The nearest free place is taken."""
_DIRECTIONS, _LEADER_FROM, _MARK_RADIUS = 16, 7, 2.2


def component_axes(
    figure: "Figure", box: tuple[float, float, float, float], shares: Sequence[float], title: str
) -> "Axes":
    """Axes for the first two principal components, which hold these ``shares`` of the variance."""
    axes = figure.add_axes(box)
    axes.set(xlabel=f"PC1 ({shares[0]:.1%})", ylabel=f"PC2 ({shares[1]:.1%})", title=title)
    axes.margins(0.1)
    for line in (axes.axhline, axes.axvline):
        line(0, color="#c8cdd5", linewidth=0.5, linestyle="--", zorder=0)
    return axes


def side_for(points: int) -> float:
    """The width in inches that leaves room for so many points' names."""
    return WIDTH * (max(1, points / 60) ** 0.5 if points <= MOST_NAMED else 1)


def named_points(axes: "Axes", points: Floats, labels: Markings) -> None:
    """Marks every point, and names each unless they are over `MOST_NAMED`."""
    labels.scatter(axes, points.tolist(), size=18 if len(points) <= MOST_NAMED else 8)
    if len(points) > MOST_NAMED:
        return
    axes.autoscale_view()
    to_points = 72 / axes.figure.dpi
    centres = axes.transData.transform(points) * to_points
    frame = np.array(axes.bbox.extents) * to_points
    taken = np.hstack([centres - _MARK_RADIUS, centres + _MARK_RADIUS])
    crowding = (np.linalg.norm(centres[:, None] - centres, axis=2) < 30).sum(axis=1)
    for at in np.argsort(-crowding, kind="stable"):
        name, shade = labels.names[at], labels.colours[at]
        text = axes.annotate(
            name, points[at], (0, 0), textcoords="offset points", size=6.5, color=shade
        )
        half = np.array(text.get_window_extent().size) * to_points / 2
        place, distance = _free_place(centres[at], half, taken, frame)
        text.set(position=place - centres[at], ha="center", va="center")
        taken = np.vstack([taken, [*(place - half), *(place + half)]])
        if distance >= _LEADER_FROM:
            edge = np.clip(centres[at], place - half, place + half) / to_points
            ends = np.array([points[at], axes.transData.inverted().transform(edge)])
            axes.plot(*ends.T, color=shade, linewidth=0.3, scalex=False, scaley=False)


def _free_place(point: Floats, half: Floats, taken: Floats, frame: Floats) -> tuple[Floats, int]:
    """The middle of a name of twice this size, and its distance from its point."""
    angles = np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    outwards = half * np.clip(2 * directions, -1, 1)
    places = np.vstack([point + outwards + distance * directions for distance in _DISTANCES])
    low, high = places[:, None] - half, places[:, None] + half
    overlaps = np.minimum(high, taken[:, 2:]) - np.maximum(low, taken[:, :2])
    outside = np.maximum(frame[:2] - low, high - frame[2:]).clip(0).sum(axis=(1, 2))
    best = int((overlaps.clip(0).prod(axis=2).sum(axis=1) + 10 * outside).argmin())
    return places[best], _DISTANCES[best // _DIRECTIONS]
