"""The files, figures and page that ``samehand segment`` writes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from samehand.formats.outputs.results import REJECTED, REPORT, SUMMARY, encoded, json_line
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.reports.figures import (
    WIDTH,
    Saved,
    colour,
    figure_files,
    file_names,
    label,
    legend_under,
    saved,
)
from samehand.formats.reports.page import render
from samehand.formats.reports.plots import INK, NEUTRAL
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.tasks.segmenting.change_points import Layout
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


# --- A text from its first word to its last: the rolling ratios, over a band of its stretches.

_PALE = "#d5d9e0"
_MOST_NAMED, _MOST_TICKS = 6, 45
_DASHES = ("-", (0, (4, 1)), (0, (1, 1)), (0, (5, 1, 1, 1)))


def rolling_figure(document: Segmented) -> Saved:
    """The rolling attribution if there is one, and else the rolling score."""
    names = [document.id, *(name for _, name in document.ruler.marks)]
    names += document.attribution.candidates if document.attribution else []
    return saved(f"Rolling ratios of {label(document.id)}", partial(_draw, document), names)


def hand_colours(document: Segmented) -> dict[int, str]:
    """Each hand's colour: its candidate's, or grey if it is none of theirs."""
    if not document.attribution:
        return {stretch.hand: colour(stretch.hand) for stretch in document.stretches}
    colours = _candidate_colours(document, document.attribution)
    authors = {each.hand: each.attributed and each.attributed.author for each in document.stretches}
    return {hand: colours[name] if name else NEUTRAL for hand, name in authors.items()}


def _candidate_colours(document: Segmented, found: RollingAttribution) -> dict[str, str]:
    """Those who have a stretch, and those who lead most often. The others are not named."""
    leads = Counter(next(iter(window.ratios)) for window in found.windows if window.ratios)
    named = set(sorted(found.candidates, key=lambda name: -leads[name])[:_MOST_NAMED])
    named |= {each.attributed.author or "" for each in document.stretches if each.attributed}
    return {name: colour(number) for number, name in enumerate(sorted(named - {""}))}


def _draw(document: Segmented, figure: "Figure") -> None:
    from matplotlib.patches import Patch

    figure.set_size_inches(WIDTH, 2.6)
    words = document.stretches[-1].place.end_word
    axes = figure.add_axes((0, 0.09, 1, 0.91), xlim=(0, words), ylabel="log10 likelihood ratio")
    axes.tick_params(bottom=False, labelbottom=False)
    axes.spines["bottom"].set_visible(False)
    axes.axhline(0, color=INK, linewidth=0.5)
    axes.update_datalim([(0, -1), (0, 1)])
    band = figure.add_axes((0, 0, 1, 0.06), xlim=(0, words), yticks=[])
    band.spines["left"].set_visible(False)
    colours = hand_colours(document)
    for place, hand, *_ in document.stretches:
        band.axvspan(place.start_word, place.end_word, color=colours[hand], linewidth=0)
    _mark_places(document, axes, band)

    if document.attribution:
        key = _candidates(document, document.attribution, axes)
    else:
        points = [(x.word, x.log10_lr) for x in document.rolling if x.log10_lr is not None]
        axes.plot([x for x, _ in points], [y for _, y in points], color=INK, linewidth=1)
        is_known = document.stretches[0].verdict is not None
        asked = (
            "a window against the known texts" if is_known else "what precedes against what follows"
        )
        axes.set_title(f"{label(document.id)}: {asked}")
        key = [(Patch(color=shade), f"hand {hand}") for hand, shade in sorted(colours.items())]
    axes.autoscale_view(scalex=False)
    legend_under(band, key)


def _candidates(
    document: Segmented, found: RollingAttribution, axes: "Axes"
) -> list[tuple["Artist", str]]:
    """Draws a line for each candidate, and gives the legend's entries."""
    from matplotlib.patches import Patch

    colours, key = _candidate_colours(document, found), list[tuple["Artist", str]]()
    middles = [(place.start_word + place.end_word) / 2 for place, _ in found.windows]
    for name in found.candidates:
        ratios = [window.ratios.get(name, float("nan")) for window in found.windows]
        (line,) = axes.plot(middles, ratios, color=_PALE, marker="." * (len(middles) == 1))
        if name in colours:
            dashes = _DASHES[len(key) % len(_DASHES)]
            line.set(color=colours[name], linewidth=1, linestyle=dashes, zorder=3)
            key.append((line, name))
    axes.set_title(f"{label(document.id)}: windows of {found.size:,} words, every {found.step:,}")
    if others := len(found.candidates) - len(colours):
        key.append((Patch(color=_PALE), f"{others} other candidate(s)"))
    if NEUTRAL in hand_colours(document).values():
        key.append((Patch(color=NEUTRAL), "none of them"))
    return key


def _mark_places(document: Segmented, axes: "Axes", band: "Axes") -> None:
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
        if name and (not shown or middle - max(shown) >= words / _MOST_TICKS):
            shown[middle] = label(name)
        axes.axvline(start, color="#e9ebef", linewidth=0.4, zorder=0)
    band.set_xticks([word for word, _ in marks], minor=True)
    band.set_xticks(list(shown), list(shown.values()), rotation=90, size=6.5)
    band.tick_params(which="major", length=0, pad=4)


# --- The page of a segmentation: each text shaded by hand, under its rolling score.

_MOST_WORDS = 20_000


class Excerpted(NamedTuple):
    """A stretch's paragraphs. In a long text, words are skipped between two runs of them."""

    opening: list[str]
    skipped: int
    closing: list[str]


def excerpted(layout: Layout, stretches: Sequence[Stretch]) -> list[Excerpted]:
    """The whole text, or of a long one what lies around the joins."""

    def paragraphs(start: int, end: int) -> list[str]:
        return re.split(r"\n\s*\n", layout.between(start, end).strip())

    side = _MOST_WORDS if layout.words <= _MOST_WORDS else _MOST_WORDS // len(stretches) // 4
    found = []
    for (start, end, *_), *_ in stretches:
        if (skipped := end - start - 2 * side) > 0:
            ends = paragraphs(start, start + side), paragraphs(end - side, end)
            found.append(Excerpted(ends[0], skipped, ends[1]))
        else:
            found.append(Excerpted(paragraphs(start, end), 0, []))
    return found


def segment_report(
    found: Sequence[tuple[Segmented, list[Excerpted]]],
    names: Mapping[str, str],
    figures: Mapping[str, Saved],
    known: Sequence[str],
    rejections: Sequence[Rejection],
) -> bytes:
    """The HTML page. It shades the documents that have a figure, whose ``names`` go by id."""
    return render(
        "segment.html",
        documents=[document for document, _ in found],
        shaded=[(x, texts, names[x.id], hand_colours(x)) for x, texts in found if x.id in names],
        figures=figures,
        known=known,
        rejections=rejections,
    )


# --- The files that ``samehand segment`` writes.

SEGMENTS, ROLLING = "segments.jsonl", "rolling.csv"
WINDOWS, SECTIONS = "rolling_attribution.csv", "sections.csv"
_FIGURES = ("rolling", *(f"rolling-{number}" for number in range(2, 51)))
NAMES = (SEGMENTS, ROLLING, WINDOWS, SECTIONS, SUMMARY, REJECTED, REPORT, *file_names(_FIGURES))


def segment_files(
    found: Sequence[tuple[Segmented, list[Excerpted]]],
    known: Sequence[str],
    rejections: Sequence[Rejection],
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. ``known`` names the known texts that were used."""
    documents = [document for document, _ in found]
    # Of many documents, those with joins are drawn first.
    ordered = sorted(found, key=lambda each: len(each[0].stretches) == 1)
    names = {each.id: name for (each, _), name in zip(ordered, _FIGURES, strict=False)}
    figures = {names[each.id]: rolling_figure(each) for each in documents if each.id in names}
    attributed = [(each, each.attribution) for each in documents if each.attribution]
    summary = {
        "documents": [{**each.summary(), "figure": names.get(each.id)} for each in documents],
        "known": list(known),
        "candidates": sorted({name for _, found in attributed for name in found.candidates}),
        "rejected": len(rejections),
        "warnings": [warning for each in documents for warning in each.warnings],
    }
    yield SEGMENTS, encoded(json_line(row) for each in documents for row in each.rows())
    if attributed:
        windows = (row for each, found in attributed for row in each.ranked(found.windows))
        sections = (row for each, found in attributed for row in each.ranked(found.sections))
        yield WINDOWS, csv_bytes(RANKED_FIELDS, windows)
        yield SECTIONS, csv_bytes(RANKED_FIELDS, sections)
    else:
        windows = ([each.id, *window] for each in documents for window in each.rolling)
        yield ROLLING, csv_bytes(("document", *RollingPoint._fields), windows)
    yield from figure_files(figures)
    yield SUMMARY, json_bytes(summary)
    yield REPORT, segment_report(ordered, names, figures, known, rejections)
