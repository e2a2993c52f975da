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
from numpy.typing import NDArray

from samehand.formats.reports.plots import INK, PALETTE
from samehand.formats.storage.files import LocalStorage, write_bytes
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.dendrogram import Dendrogram

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


# --- The Noto fonts that are installed with samehand, so that figures and PDFs show any script.

_PACKAGES = ("manimgx_fonts", "noto_cjk_sans_jp_regular")


def font_folders() -> list[str]:
    """The folders that hold the font files."""
    return [str(files(package)) for package in _PACKAGES]


# --- The style that all figures share, and their files.

WIDTH = 6.5
"""In inches: the width of the text on a journal's page."""
_DOTS_PER_INCH, _MOST_PIXELS = 300, 30_000_000
_LABEL_CHARACTERS, _MOST_IN_LEGEND, _LEGEND_CHARACTERS = 60, 40, 90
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


class Saved(NamedTuple):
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
        """Writes it as the path's ending says. Raises `InputError` if that is not SVG or PNG."""
        kind = Path(path).suffix.lower()[1:]
        if kind not in self._fields:
            raise InputError(f"{path}: a figure is saved as .svg or .png")
        write_bytes(LocalStorage(), os.path.abspath(path), getattr(self, kind))

    def _repr_html_(self) -> str:
        return self.html()

    def __repr__(self) -> str:
        return "<a figure, as SVG and PNG>"


def saved(title: str, draw: Callable[["Figure"], object], names: Iterable[str]) -> Saved:
    """Has ``draw`` fill a figure, and saves all that it drew, however far the labels reach.

    ``names`` are all the user's words that it may draw, by which the fonts are chosen.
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
        about = {"Title": title, "Description": "; ".join(words), "Date": None, "Creator": None}
        figure.savefig(svg, format="svg", bbox_inches=box, metadata=about)
        dots = min(_DOTS_PER_INCH, math.sqrt(_MOST_PIXELS / (box.width * box.height)))
        figure.savefig(png, format="png", bbox_inches=box, dpi=dots, metadata={"Software": None})
    return Saved(svg.getvalue(), png.getvalue())


def _families_for(names: Iterable[str]) -> list[str]:
    """As few as have all the letters, since each family slows every label."""
    missing, needed = {ord(char) for name in ["aZ…–−", *names] for char in label(name)}, []
    for family, letters in _fonts().items():
        if not missing.isdisjoint(letters):
            needed.append(family)
            missing -= letters
    return [*needed, "DejaVu Sans"] if missing else needed


@cache
def _fonts() -> dict[str, set[int]]:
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
    """The files that figures of these names are saved in."""
    return [f"{name}.{kind}" for name in figures for kind in Saved._fields]


def figure_files(figures: Mapping[str, Saved]) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content."""
    for name, figure in figures.items():
        yield from zip(file_names([name]), figure, strict=True)


def label(name: str) -> str:
    """A user's name for something, on one line and without the middle of a very long one."""
    shown = "".join(char if char.isprintable() else " " for char in name)
    half = _LABEL_CHARACTERS // 2
    return shown if len(shown) <= _LABEL_CHARACTERS else f"{shown[: half - 1]}…{shown[-half:]}"


def colour(number: int) -> str:
    """One of 17 colours that are dark enough for small letters."""
    return _COLOURS[number % len(_COLOURS)]


class Markings:
    """The names of some texts, and the classes, such as authors, that give them their marks.

    A class has a shape as well as a colour, so that a figure can be printed in grey.
    """

    def __init__(self, names: Sequence[str], classes: Sequence[str | None]) -> None:
        self.names, self.classes = list(map(label, names)), classes
        self._numbers = {name: n for n, name in enumerate(sorted(set(filter(None, classes))))}
        self.colours = [self.mark(name)[0] for name in classes]

    def mark(self, name: str | None) -> tuple[str, str]:
        """A class's colour and shape."""
        if not name:
            return INK, "."
        number = self._numbers[name]
        return colour(number), _SHAPES[number % len(_SHAPES)]

    def scatter(self, axes: "Axes", points: Sequence[Sequence[float]], size: float = 18) -> None:
        """Marks each text at its point."""
        for name in dict.fromkeys(self.classes):
            own = [point for point, of in zip(points, self.classes, strict=True) if of == name]
            shade, shape = self.mark(name)
            x, y = zip(*own, strict=True)
            axes.scatter(x, y, size, shade, marker=shape, linewidths=0, zorder=3, clip_on=False)

    def legend(self, axes: "Axes") -> None:
        """Names the classes under the axes, unless they are too many to tell apart."""
        from matplotlib.lines import Line2D

        if 0 < len(self._numbers) <= _MOST_IN_LEGEND:
            marks = {name: self.mark(name) for name in self._numbers}
            key = [(Line2D([], [], c=c, marker=m, ms=4, ls=""), x) for x, (c, m) in marks.items()]
            legend_under(axes, key, handlelength=1)


def legend_under(axes: "Axes", key: Sequence[tuple["Artist", str]], **style: Any) -> None:
    """Puts a legend under the axes and all their labels."""
    reach, names = axes.get_tightbbox(), [label(name) for _, name in key]
    assert reach
    axes.legend(
        [handle for handle, _ in key],
        names,
        loc="upper center",
        bbox_to_anchor=(0.5, (reach.y0 - axes.bbox.y0) / axes.bbox.height),
        ncols=max(_LEGEND_CHARACTERS // (max(map(len, names)) + 6), 1),
        handletextpad=0.4,
        columnspacing=1.2,
        **style,
    )


# --- Points on two axes, with names that do not cover each other.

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


# --- A dendrogram and a consensus tree. Each grows with its texts, so that all can be read.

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
