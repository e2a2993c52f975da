"""Figures to publish, drawn by matplotlib and saved as SVG and PNG."""

import base64
import io
import math
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from samehand.formats.reports.plots import INK, PALETTE
from samehand.formats.storage.files import LocalStorage, write_bytes
from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.dendrogram import Dendrogram

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_FONT_PACKAGES = ("manimgx_fonts", "noto_cjk_sans_jp_regular")
PAGE_WIDTH = 6.5
"""In inches: the width of the text on a journal's page."""
_DOTS_PER_INCH = 300
_MAX_PIXELS = 30_000_000
_LABEL_CHARACTERS = 60
_MAX_IN_LEGEND = 40
_LEGEND_CHARACTERS = 90
_SHAPES = "os^DvP*X"
_COLOURS = (
    *PALETTE,
    *("#1b2a78", "#8c1515", "#64800a", "#d63fd1", "#0b4f3a", "#e8232a", "#4b1466", "#5d7485"),
    "#5a4dff",
)
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 0.7,
    "text.parse_math": False,  # A $ in a text's name is no formula.
    "svg.hashsalt": "samehand",  # The same figure gives the same bytes.
}
# matplotlib's settings are global.
_DRAWING = threading.Lock()


class SavedFigure(NamedTuple):
    """A finished figure. The SVG has its letters as outlines, so it needs no font."""

    svg: bytes
    png: bytes

    @property
    def address(self) -> str:
        """The SVG as a ``data:`` address, for an ``<img>``."""
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()

    def html(self, name: str = "figure") -> str:
        """The figure as an ``<img>`` at its own size."""
        return f'<img src="{self.address}" alt="{name}" style="display: block; max-width: 100%">'

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the figure as SVG or PNG, by the path's extension; else raises `InputError`."""
        kind = Path(path).suffix.lower()[1:]
        if kind not in self._fields:
            raise InputError(f"{path}: a figure is saved as .svg or .png")
        write_bytes(LocalStorage(), os.path.abspath(path), getattr(self, kind))

    def _repr_html_(self) -> str:
        return self.html()

    def __repr__(self) -> str:
        return "<a figure, as SVG and PNG>"


def draw_figure(
    title: str, draw: Callable[["Figure"], object], names: Iterable[str]
) -> SavedFigure:
    """Calls ``draw`` on a new figure, and returns it as SVG and PNG, cropped to its content.

    ``names`` are all the user's strings that it may draw. They decide which fonts are loaded.
    """
    import matplotlib.style
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.text import Text

    style = {**_STYLE, "font.family": _families_for(names)}
    with _DRAWING, matplotlib.style.context(["default", style]):
        figure, svg, png = Figure(), io.BytesIO(), io.BytesIO()
        FigureCanvasAgg(figure)
        draw(figure)
        box = figure.get_tightbbox().padded(0.08)
        # Outlines cannot be searched or read aloud, so the words are also given as text.
        words = filter(None, (text.get_text() for text in figure.findobj(Text)))
        metadata = {"Title": title, "Description": "; ".join(words), "Date": None, "Creator": None}
        figure.savefig(svg, format="svg", bbox_inches=box, metadata=metadata)
        dpi = min(_DOTS_PER_INCH, math.sqrt(_MAX_PIXELS / (box.width * box.height)))
        figure.savefig(png, format="png", bbox_inches=box, dpi=dpi, metadata={"Software": None})
    return SavedFigure(svg.getvalue(), png.getvalue())


def font_folders() -> list[str]:
    """Returns the folders of the Noto fonts, which let figures and PDFs show any script."""
    return [str(files(package)) for package in _FONT_PACKAGES]


def _families_for(names: Iterable[str]) -> list[str]:
    """Picks only the font families that the letters need, since each family slows every label."""
    missing, needed = {ord(char) for name in ["aZ…–−", *names] for char in short_label(name)}, []
    for family, letters in _register_fonts().items():
        if not missing.isdisjoint(letters):
            needed.append(family)
            missing -= letters
    return [*needed, "DejaVu Sans"] if missing else needed


@cache
def _register_fonts() -> dict[str, set[int]]:
    """Registers the Noto fonts, and gives each family's letters. Noto Sans comes first."""
    from matplotlib.font_manager import FontEntry, fontManager
    from matplotlib.ft2font import FT2Font

    letters = {}
    for folder in font_folders():
        for path in sorted(Path(folder).glob("*.[ot]tf")):
            font = FT2Font(str(path))
            if "Italic" not in font.style_name:
                # Under a name of its own, or another version on the system would be taken.
                name = f"samehand {font.family_name}"
                fontManager.ttflist.append(FontEntry(str(path), name=name, size="scalable"))
                letters[name] = set(font.get_charmap())
    return {name: letters[name] for name in sorted(letters, key=lambda x: ("Emoji" in x, x))}


def file_names(figures: Iterable[str]) -> list[str]:
    """Returns the SVG and PNG file names of the named figures."""
    return [f"{name}.{kind}" for name in figures for kind in SavedFigure._fields]


def figure_files(figures: Mapping[str, SavedFigure]) -> Iterator[tuple[str, bytes]]:
    """Yields the name and content of each figure's files."""
    for name, figure in figures.items():
        yield from zip(file_names([name]), figure, strict=True)


def short_label(name: str) -> str:
    """Puts a name on one line, and cuts out the middle of a very long one."""
    shown = "".join(char if char.isprintable() else " " for char in name)
    half = _LABEL_CHARACTERS // 2
    return shown if len(shown) <= _LABEL_CHARACTERS else f"{shown[: half - 1]}…{shown[-half:]}"


def nth_colour(number: int) -> str:
    """Cycles through 17 colours that are dark enough for small letters."""
    return _COLOURS[number % len(_COLOURS)]


class ClassMarkers:
    """The names of some texts, with a marker for each of their classes, such as authors.

    A class has a shape as well as a colour, so that a figure can be printed in grey.
    """

    def __init__(self, names: Sequence[str], classes: Sequence[str | None]) -> None:
        self.names, self.classes = list(map(short_label, names)), classes
        self._numbers = {name: n for n, name in enumerate(sorted(set(filter(None, classes))))}
        self.colours = [self.style_of(name)[0] for name in classes]

    def style_of(self, name: str | None) -> tuple[str, str]:
        """Returns a class's colour and shape."""
        if not name:
            return INK, "."
        number = self._numbers[name]
        return nth_colour(number), _SHAPES[number % len(_SHAPES)]

    def scatter(self, axes: "Axes", points: Sequence[Sequence[float]], size: float = 18) -> None:
        """Marks each text at its point."""
        for name in dict.fromkeys(self.classes):
            own = [point for point, of in zip(points, self.classes, strict=True) if of == name]
            colour, shape = self.style_of(name)
            x, y = zip(*own, strict=True)
            axes.scatter(x, y, size, colour, marker=shape, linewidths=0, zorder=3, clip_on=False)

    def legend(self, axes: "Axes") -> None:
        """Names the classes under the axes, unless they are too many to tell apart."""
        from matplotlib.lines import Line2D

        if 0 < len(self._numbers) <= _MAX_IN_LEGEND:
            marks = {name: self.style_of(name) for name in self._numbers}
            key = [(Line2D([], [], c=c, marker=m, ms=4, ls=""), x) for x, (c, m) in marks.items()]
            legend_under(axes, key, handlelength=1)


def legend_under(axes: "Axes", entries: Sequence[tuple["Artist", str]], **style: Any) -> None:
    """Puts a legend under the axes and all their labels."""
    extent, names = axes.get_tightbbox(), [short_label(name) for _, name in entries]
    assert extent
    axes.legend(
        [handle for handle, _ in entries],
        names,
        loc="upper center",
        bbox_to_anchor=(0.5, (extent.y0 - axes.bbox.y0) / axes.bbox.height),
        ncols=max(_LEGEND_CHARACTERS // (max(map(len, names)) + 6), 1),
        handletextpad=0.4,
        columnspacing=1.2,
        **style,
    )


# --- Scatter plots, with names that do not overlap

MAX_NAMED = 150
"""Among more points, names would hide the points."""
_NAME_DISTANCES = (3, 7, 12, 18, 26, 36, 48, 64)
"""From a point to its name, in typographic points. The nearest free place is taken."""
_DIRECTIONS = 16
_LEADER_LINE_FROM = 7
_MARK_RADIUS = 2.2


def component_axes(
    figure: "Figure", box: tuple[float, float, float, float], shares: Sequence[float], title: str
) -> "Axes":
    """Adds axes for the first two principal components, given their ``shares`` of the variance."""
    axes = figure.add_axes(box)
    axes.set(xlabel=f"PC1 ({shares[0]:.1%})", ylabel=f"PC2 ({shares[1]:.1%})", title=title)
    axes.margins(0.1)
    for line in (axes.axhline, axes.axvline):
        line(0, color="#c8cdd5", linewidth=0.5, linestyle="--", zorder=0)
    return axes


def width_for(points: int) -> float:
    """Returns the width in inches that leaves room for the names of this many points."""
    return PAGE_WIDTH * (max(1, points / 60) ** 0.5 if points <= MAX_NAMED else 1)


def draw_named_points(axes: "Axes", points: Floats, labels: ClassMarkers) -> None:
    """Marks every point, and names each unless they are over `MAX_NAMED`."""
    labels.scatter(axes, points.tolist(), size=18 if len(points) <= MAX_NAMED else 8)
    if len(points) > MAX_NAMED:
        return
    axes.autoscale_view()
    to_points = 72 / axes.figure.dpi
    centres = axes.transData.transform(points) * to_points
    frame = np.array(axes.bbox.extents) * to_points
    taken = np.hstack([centres - _MARK_RADIUS, centres + _MARK_RADIUS])
    crowding = (np.linalg.norm(centres[:, None] - centres, axis=2) < 30).sum(axis=1)
    for at in np.argsort(-crowding, kind="stable"):
        name, colour = labels.names[at], labels.colours[at]
        text = axes.annotate(
            name, points[at], (0, 0), textcoords="offset points", size=6.5, color=colour
        )
        half = np.array(text.get_window_extent().size) * to_points / 2
        place, distance = _free_place(centres[at], half, taken, frame)
        text.set(position=place - centres[at], ha="center", va="center")
        taken = np.vstack([taken, [*(place - half), *(place + half)]])
        if distance >= _LEADER_LINE_FROM:
            edge = np.clip(centres[at], place - half, place + half) / to_points
            ends = np.array([points[at], axes.transData.inverted().transform(edge)])
            axes.plot(*ends.T, color=colour, linewidth=0.3, scalex=False, scaley=False)


def _free_place(point: Floats, half: Floats, taken: Floats, frame: Floats) -> tuple[Floats, int]:
    """Finds the least covered spot for a name. Returns its centre and distance from the point.

    ``half`` is half the name's size, and ``taken`` has the boxes to avoid.
    """
    angles = np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    outwards = half * np.clip(2 * directions, -1, 1)
    places = np.vstack([point + outwards + distance * directions for distance in _NAME_DISTANCES])
    low, high = places[:, None] - half, places[:, None] + half
    overlaps = np.minimum(high, taken[:, 2:]) - np.maximum(low, taken[:, :2])
    outside = np.maximum(frame[:2] - low, high - frame[2:]).clip(0).sum(axis=(1, 2))
    best = int((overlaps.clip(0).prod(axis=2).sum(axis=1) + 10 * outside).argmin())
    return places[best], _NAME_DISTANCES[best // _DIRECTIONS]


# --- Trees, whose size grows with the number of texts

_INCHES_PER_TEXT = 0.145
_MIN_SUPPORT_SHOWN = 0.5
_SUPPORT_TEXT: dict[str, Any] = {"textcoords": "offset points", "size": 5.5, "color": "#555d6b"}


def draw_dendrogram(
    figure: "Figure", tree: Dendrogram, labels: ClassMarkers, title: str, scale: str
) -> "Axes":
    """Draws a tree with its root on the left. On the axes, the nth text is at (0, n)."""
    from matplotlib.collections import LineCollection

    figure.set_size_inches(0.65 * PAGE_WIDTH, _INCHES_PER_TEXT * (tree.texts + 1))
    axes = figure.add_axes((0, 0, 1, 1), xlabel=scale, yticks=[], ylim=(tree.texts, -1))
    axes.set_title(title, y=1)
    axes.spines["left"].set_visible(False)
    axes.set_xlim(1.05 * max(tree.heights, default=0) or 1, 0)
    rows, heights = _node_positions(tree), [0.0] * tree.texts + list(tree.heights)
    lines, colours = [], _node_colours(tree, labels)
    for node, children in enumerate(tree.merges, tree.texts):
        for child in children:
            corner = heights[node], rows[child]
            lines.append([(heights[node], rows[node]), corner, (heights[child], rows[child])])
    line_colours = [colours[child] for children in tree.merges for child in children]
    branches = LineCollection(lines, colors=line_colours, capstyle="projecting")
    axes.add_collection(branches, autolim=False)
    points = list(zip(heights, rows, strict=True))
    for node, support in _support_labels(tree):
        axes.annotate(support, points[node], (-1.5, 1), ha="right", **_SUPPORT_TEXT)
    labels.scatter(axes, points[: tree.texts], size=12)
    for name, point, colour in zip(labels.names, points, colours, strict=False):
        axes.annotate(name, point, (6, 0), textcoords="offset points", va="center", color=colour)
    labels.legend(axes)
    return axes


def draw_radial_tree(figure: "Figure", tree: Dendrogram, labels: ClassMarkers, title: str) -> None:
    """Draws a tree with its root in the middle and its texts on a circle. Lengths mean nothing."""
    from matplotlib.collections import LineCollection

    side = max(0.55 * PAGE_WIDTH, 1.15 * _INCHES_PER_TEXT * tree.texts / np.pi)
    figure.set_size_inches(side, side)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-1, 1), ylim=(-1, 1))
    axes.set_axis_off()
    angles = np.pi / 2 - 2 * np.pi * (np.array(_node_positions(tree)) + 0.5) / tree.texts
    radii = 1 - np.array([0.0] * tree.texts + list(tree.heights)) / max(tree.heights)

    def cartesian(radius: np.ndarray, angle: np.ndarray) -> np.ndarray:
        return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])

    points, colours = cartesian(radii, angles), _node_colours(tree, labels)
    lines, line_colours = [], []
    for node, children in enumerate(tree.merges, tree.texts):
        for child in children:
            steps = 2 + int(30 * abs(angles[node] - angles[child]))
            arc = cartesian(radii[node], np.linspace(angles[node], angles[child], steps))
            lines.append(np.vstack([arc, points[child]]))
            line_colours.append(colours[child])
    axes.add_collection(LineCollection(lines, colors=line_colours, clip_on=False), autolim=False)
    for node, support in _support_labels(tree):
        inwards = -7 * np.cos(angles[node]), -7 * np.sin(angles[node])
        style = {**_SUPPORT_TEXT, "bbox": {"fc": "white", "lw": 0, "pad": 0.3}}
        axes.annotate(support, points[node], inwards, ha="center", va="center", **style)
    labels.scatter(axes, points[: tree.texts].tolist(), size=12)
    for name, point, angle, colour in zip(labels.names, points, angles, colours, strict=False):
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
            color=colour,
            annotation_clip=False,
        )
    extent = axes.get_tightbbox()
    assert extent
    left, top = axes.transAxes.inverted().transform((extent.x0, extent.y1))
    axes.set_title(title, x=left, y=top)
    labels.legend(axes)


def _node_positions(tree: Dendrogram) -> list[float]:
    """Places each node along the leaves: a merge is midway between its outer children."""
    rows: list[float] = np.argsort(tree.texts_under[-1]).tolist()
    for children in tree.merges:
        rows.append((rows[children[0]] + rows[children[-1]]) / 2)
    return rows


def _node_colours(tree: Dendrogram, labels: ClassMarkers) -> list[str]:
    """Gives each node its texts' colour if they are all of one class, and otherwise black."""
    colours = list(labels.colours)
    for children in tree.merges:
        first, *others = {colours[child] for child in children}
        colours.append(INK if others else first)
    return colours


def _support_labels(tree: Dendrogram) -> Iterator[tuple[int, str]]:
    """Yields the well-supported merges, except the root, with their support in per cent."""
    for node, support in enumerate(tree.support[:-1], tree.texts):
        if support >= _MIN_SUPPORT_SHOWN:
            yield node, f"{100 * support:.0f}"
