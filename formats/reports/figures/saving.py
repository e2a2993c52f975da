"""The style that all figures share, and their files."""

import base64
import io
import math
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from samehand.formats.reports.fonts import font_folders
from samehand.formats.reports.plots import INK, PALETTE
from samehand.formats.storage.files import LocalStorage, write_bytes
from samehand.stylometry.core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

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
