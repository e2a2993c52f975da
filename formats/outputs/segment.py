"""The files, figures and page that ``samehand segment`` writes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from samehand.formats.outputs.results import REJECTED, REPORT, SUMMARY
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.reports.figures import (
    PAGE_WIDTH,
    SavedFigure,
    draw_figure,
    figure_files,
    file_names,
    legend_under,
    nth_colour,
    short_label,
)
from samehand.formats.reports.page import render
from samehand.formats.reports.plots import INK, NEUTRAL
from samehand.formats.storage.run_folder import json_bytes, json_lines
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.tasks.segmenting.change_points import WordIndex
from samehand.stylometry.tasks.segmenting.results import (
    RANKED_FIELDS,
    RollingAttribution,
    RollingPoint,
    Segmented,
    Stretch,
)

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


SEGMENTS, _ROLLING = "segments.jsonl", "rolling.csv"
_WINDOWS, _SECTIONS = "rolling_attribution.csv", "sections.csv"
_FIGURES = ("rolling", *(f"rolling-{number}" for number in range(2, 51)))
NAMES = (SEGMENTS, _ROLLING, _WINDOWS, _SECTIONS, SUMMARY, REJECTED, REPORT, *file_names(_FIGURES))
_MAX_WORDS = 20_000


class StretchExcerpt(NamedTuple):
    """A stretch's paragraphs for the page. In a long text, its middle is skipped."""

    opening: list[str]
    skipped: int
    closing: list[str]


def stretch_excerpts(layout: WordIndex, stretches: Sequence[Stretch]) -> list[StretchExcerpt]:
    """Returns each stretch's text; of a long document, only what lies near the boundaries."""

    def paragraphs(start: int, end: int) -> list[str]:
        return re.split(r"\n\s*\n", layout.between(start, end).strip())

    side = _MAX_WORDS if layout.words <= _MAX_WORDS else _MAX_WORDS // len(stretches) // 4
    found = []
    for (start, end, *_), *_ in stretches:
        if (skipped := end - start - 2 * side) > 0:
            opening, closing = paragraphs(start, start + side), paragraphs(end - side, end)
            found.append(StretchExcerpt(opening, skipped, closing))
        else:
            found.append(StretchExcerpt(paragraphs(start, end), 0, []))
    return found


def segment_files(
    found: Sequence[tuple[Segmented, list[StretchExcerpt]]],
    known: Sequence[str],
    rejections: Sequence[Rejection],
) -> Iterator[tuple[str, bytes]]:
    """Yields the name and content of each output file. ``known`` names the known texts used."""
    documents = [document for document, _ in found]
    # Only some get a figure, so the documents with a change of author come first.
    ordered = sorted(found, key=lambda each: len(each[0].stretches) == 1)
    names = {each.id: name for (each, _), name in zip(ordered, _FIGURES, strict=False)}
    figures = {names[each.id]: _rolling_figure(each) for each in documents if each.id in names}
    attributed = [(each, each.attribution) for each in documents if each.attribution]
    summary = {
        "documents": [{**each.summary(), "figure": names.get(each.id)} for each in documents],
        "known": list(known),
        "candidates": sorted({name for _, found in attributed for name in found.candidates}),
        "rejected": len(rejections),
        "warnings": [warning for each in documents for warning in each.warnings],
    }
    yield SEGMENTS, json_lines(row for each in documents for row in each.rows())
    if attributed:
        windows = (row for each, found in attributed for row in each.ranked(found.windows))
        sections = (row for each, found in attributed for row in each.ranked(found.sections))
        yield _WINDOWS, csv_bytes(RANKED_FIELDS, windows)
        yield _SECTIONS, csv_bytes(RANKED_FIELDS, sections)
    else:
        windows = ([each.id, *window] for each in documents for window in each.rolling)
        yield _ROLLING, csv_bytes(("document", *RollingPoint._fields), windows)
    yield from figure_files(figures)
    yield SUMMARY, json_bytes(summary)
    page = render(
        "segment.html",
        documents=[document for document, _ in ordered],
        shaded=[(x, texts, names[x.id], _hand_colours(x)) for x, texts in ordered if x.id in names],
        figures=figures,
        known=known,
        rejections=rejections,
    )
    yield REPORT, page


# --- The figure: rolling ratios, above a band that shows the stretches

_PALE = "#d5d9e0"
_MAX_NAMED = 6
_MAX_TICKS = 45
_DASHES = ("-", (0, (4, 1)), (0, (1, 1)), (0, (5, 1, 1, 1)))


def _rolling_figure(document: Segmented) -> SavedFigure:
    """Draws the rolling attribution if there is one, and otherwise the rolling score."""
    names = [document.id, *(name for _, name in document.ruler.marks)]
    names += document.attribution.candidates if document.attribution else []
    title = f"Rolling ratios of {short_label(document.id)}"
    return draw_figure(title, partial(_draw_rolling, document), names)


def _hand_colours(document: Segmented) -> dict[int, str]:
    """Gives each hand a colour: in an attribution its candidate's, or grey if it has none."""
    if not document.attribution:
        return {stretch.hand: nth_colour(stretch.hand) for stretch in document.stretches}
    colours = _candidate_colours(document, document.attribution)
    authors = {each.hand: each.attributed and each.attributed.author for each in document.stretches}
    return {hand: colours[name] if name else NEUTRAL for hand, name in authors.items()}


def _candidate_colours(document: Segmented, found: RollingAttribution) -> dict[str, str]:
    """Colours the candidates who have a stretch, and those who lead in the most windows."""
    leads = Counter(next(iter(window.ratios)) for window in found.windows if window.ratios)
    named = set(sorted(found.candidates, key=lambda name: -leads[name])[:_MAX_NAMED])
    named |= {each.attributed.author or "" for each in document.stretches if each.attributed}
    return {name: nth_colour(number) for number, name in enumerate(sorted(named - {""}))}


def _draw_rolling(document: Segmented, figure: "Figure") -> None:
    from matplotlib.patches import Patch

    figure.set_size_inches(PAGE_WIDTH, 2.6)
    words = document.stretches[-1].place.end_word
    axes = figure.add_axes((0, 0.09, 1, 0.91), xlim=(0, words), ylabel="log10 likelihood ratio")
    axes.tick_params(bottom=False, labelbottom=False)
    axes.spines["bottom"].set_visible(False)
    axes.axhline(0, color=INK, linewidth=0.5)
    axes.update_datalim([(0, -1), (0, 1)])
    band = figure.add_axes((0, 0, 1, 0.06), xlim=(0, words), yticks=[])
    band.spines["left"].set_visible(False)
    colours = _hand_colours(document)
    for place, hand, *_ in document.stretches:
        band.axvspan(place.start_word, place.end_word, color=colours[hand], linewidth=0)
    _label_x_axis(document, axes, band)

    if document.attribution:
        legend = _draw_candidates(document, document.attribution, axes)
    else:
        points = [(x.word, x.log10_lr) for x in document.rolling if x.log10_lr is not None]
        axes.plot([x for x, _ in points], [y for _, y in points], color=INK, linewidth=1)
        what = "what precedes against what follows"
        if document.stretches[0].verdict is not None:
            what = "a window against the known texts"
        axes.set_title(f"{short_label(document.id)}: {what}")
        legend = [(Patch(color=shade), f"hand {hand}") for hand, shade in sorted(colours.items())]
    axes.autoscale_view(scalex=False)
    legend_under(band, legend)


def _draw_candidates(
    document: Segmented, found: RollingAttribution, axes: "Axes"
) -> list[tuple["Artist", str]]:
    """Draws a line for each candidate, and returns the legend's entries."""
    from matplotlib.patches import Patch

    colours = _candidate_colours(document, found)
    legend: list[tuple[Artist, str]] = []
    middles = [(place.start_word + place.end_word) / 2 for place, _ in found.windows]
    for name in found.candidates:
        ratios = [window.ratios.get(name, float("nan")) for window in found.windows]
        (line,) = axes.plot(middles, ratios, color=_PALE, marker="." * (len(middles) == 1))
        if name in colours:
            dashes = _DASHES[len(legend) % len(_DASHES)]
            line.set(color=colours[name], linewidth=1, linestyle=dashes, zorder=3)
            legend.append((line, name))
    windows = f"windows of {found.size:,} words, every {found.step:,}"
    axes.set_title(f"{short_label(document.id)}: {windows}")
    if others := len(found.candidates) - len(colours):
        legend.append((Patch(color=_PALE), f"{others} other candidate(s)"))
    if NEUTRAL in _hand_colours(document).values():
        legend.append((Patch(color=NEUTRAL), "none of them"))
    return legend


def _label_x_axis(document: Segmented, axes: "Axes", band: "Axes") -> None:
    """Names as many sections or lines as there is room for. Every section has a tick."""
    from matplotlib.ticker import StrMethodFormatter

    (unit, marks), words = document.ruler, document.stretches[-1].place.end_word
    band.set_xlabel("" if unit == "section" else unit)
    if unit == "word":
        band.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        return
    ends = [*(word for word, _ in marks[1:]), words]
    if unit == "line":
        band.set_xticks([word for word, _ in marks], [name for _, name in marks])
        return
    shown: dict[float, str] = {}
    for (start, name), end in zip(marks, ends, strict=True):
        middle = (start + end) / 2
        if name and (not shown or middle - max(shown) >= words / _MAX_TICKS):
            shown[middle] = short_label(name)
        axes.axvline(start, color="#e9ebef", linewidth=0.4, zorder=0)
    band.set_xticks([word for word, _ in marks], minor=True)
    band.set_xticks(list(shown), list(shown.values()), rotation=90, size=6.5)
    band.tick_params(which="major", length=0, pad=4)
