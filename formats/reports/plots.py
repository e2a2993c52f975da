"""Small inline SVG charts. A plotting library would take longer to import than a case to verify."""

import math
from collections.abc import Iterable, Mapping, Sequence

from markupsafe import Markup

SAME, DIFFERENT, NEUTRAL, INK = "#1f6fb2", "#c9590f", "#8a93a1", "#1d2430"
PALETTE = (SAME, DIFFERENT, "#2f8f5b", "#8a4fb3", "#b8960c", "#c23b6b", "#1597a5", "#6b5b45")
Point = tuple[float, float]


def round_ticks(low: float, high: float, about: int = 5) -> dict[float, str]:
    """Returns roughly ``about`` round values from ``low`` to ``high``, with their labels."""
    rough = (high - low) / about or 1
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {count * step: f"{round(count * step, 10):,.10g}" for count in counts}


class Chart:
    """Axes on which marks are drawn in the data's own units; `svg` gives the markup."""

    def __init__(
        self,
        title: str,
        x: Point,
        y: Point,
        *,
        x_label: str = "",
        y_label: str = "",
        x_ticks: Mapping[float, str] | None = None,
        y_ticks: Mapping[float, str] | None = None,
        size: tuple[int, int] = (900, 260),
        left: int = 56,
        right: int = 16,
    ) -> None:
        self._title, self._x, self._y, self._size = title, x, y, size
        self._left, self._right = left, size[0] - right
        self._top, self._bottom = 26, size[1] - (42 if x_label else 24)
        self._legend_at = float(left)
        self._marks: list[Markup] = []
        for value, label in (round_ticks(*y) if y_ticks is None else y_ticks).items():
            at = self._pixel_y(value)
            self._add('<path class="grid" d="M{} {:.1f}H{}"/>', left, at, self._right)
            self._text(left - 6, at + 4, label, "end")
        for value, label in (round_ticks(*x) if x_ticks is None else x_ticks).items():
            self._add('<path class="grid" d="M{:.1f} {}v4"/>', self._pixel_x(value), self._bottom)
            self._text(self._pixel_x(value), self._bottom + 17, label, "middle")
        self._text((left + self._right) / 2, size[1] - 5, x_label, "middle")
        upright = (
            '<text transform="translate(12 {:.1f}) rotate(-90)" text-anchor="middle">{}</text>'
        )
        self._add(upright, (self._top + self._bottom) / 2, y_label)

    def line(self, points: Iterable[Point], colour: str = INK, *, dashed: bool = False) -> None:
        """Draws a line through the points."""
        path = " ".join(f"{self._pixel_x(x):.1f},{self._pixel_y(y):.1f}" for x, y in points)
        shape = (
            '<polyline points="{}" fill="none" '
            'stroke="{}" stroke-width="{}" stroke-dasharray="{}"/>'
        )
        self._add(shape, path, colour, 1 if dashed else 2, "4 4" if dashed else "none")

    def box(self, x: Point, y: Point, colour: str, *, opacity: float = 1, hint: str = "") -> None:
        """Fills the ranges ``x`` and ``y``. ``hint`` shows under the pointer."""
        (left, right), (top, bottom) = sorted(map(self._pixel_x, x)), sorted(map(self._pixel_y, y))
        shape = (
            '<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}" opacity="{}">'
            "<title>{}</title></rect>"
        )
        self._add(shape, left, top, right - left, bottom - top, colour, opacity, hint)

    def dot(self, at: Point, colour: str, *, radius: float = 4, hint: str = "") -> None:
        """Draws a dot. ``hint`` shows under the pointer."""
        shape = '<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}"><title>{}</title></circle>'
        self._add(shape, self._pixel_x(at[0]), self._pixel_y(at[1]), radius, colour, hint)

    def label(
        self,
        at: Point,
        text: str,
        *,
        anchor: str = "start",
        shift: Point = (0, 0),
        strong: bool = False,
    ) -> None:
        """Writes text at a point, moved by ``shift`` pixels."""
        self._add('<g class="{}">', "strong" if strong else "")
        self._text(self._pixel_x(at[0]) + shift[0], self._pixel_y(at[1]) + shift[1], text, anchor)
        self._add("</g>")

    def legend(self, entries: Sequence[tuple[str, str]]) -> None:
        """Adds ``(text, colour)`` pairs to a row above the axes."""
        for text, colour in entries:
            key = '<rect x="{:.1f}" y="4" width="10" height="10" fill="{}"/>'
            self._add(key, self._legend_at, colour)
            self._text(self._legend_at + 14, 13, text, "start")
            self._legend_at += 28 + 7 * len(text)

    def svg(self) -> Markup:
        """Returns the finished chart."""
        frame = Markup('<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>')
        return frame.format(*self._size, self._title, Markup().join(self._marks))

    def _pixel_x(self, x: float) -> float:
        low, high = self._x
        return self._left + (x - low) / (high - low or 1) * (self._right - self._left)

    def _pixel_y(self, y: float) -> float:
        low, high = self._y
        return self._bottom - (y - low) / (high - low or 1) * (self._bottom - self._top)

    def _text(self, x: float, y: float, text: str, anchor: str) -> None:
        if text:
            self._add('<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>', x, y, anchor, text)

    def _add(self, shape: str, *values: object) -> None:
        self._marks.append(Markup(shape).format(*values))
