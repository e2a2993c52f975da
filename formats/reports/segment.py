"""The page of a segmentation: each text shaded by hand, under its rolling score."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from samehand.formats.reports.figures.saving import colour
from samehand.formats.reports.page import render
from samehand.formats.reports.plots import NEUTRAL, Chart
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.segmenting.segmentation import Segmented, Stretch
from samehand.stylometry.segmenting.units import Layout

_MOST_DOCUMENTS, _MOST_WORDS = 50, 20_000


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
    for start, end, *_ in stretches:
        if (skipped := end - start - 2 * side) > 0:
            ends = paragraphs(start, start + side), paragraphs(end - side, end)
            found.append(Excerpted(ends[0], skipped, ends[1]))
        else:
            found.append(Excerpted(paragraphs(start, end), 0, []))
    return found


def segment_report(
    found: Sequence[tuple[Segmented, list[Excerpted]]],
    known: Sequence[str],
    rejections: Sequence[Rejection],
) -> bytes:
    """The HTML page. Of many documents it shades the first, taking those with joins first."""
    ordered = sorted(found, key=lambda each: len(each[0].stretches) == 1)
    return render(
        "segment.html",
        documents=[document for document, _ in ordered],
        shaded=[(each, texts, _draw(each)) for each, texts in ordered[:_MOST_DOCUMENTS]],
        known=known,
        colour=colour,
        rejections=rejections,
    )


def _draw(document: Segmented) -> Markup | None:
    points = [(each.word, each.log10_lr) for each in document.rolling if each.log10_lr is not None]
    if len(points) < 2:
        return None
    words, reach = document.stretches[-1].end_word, 1.1 * max(1, *(abs(y) for _, y in points))
    chart = Chart(
        "Rolling score", (0, words), (-reach, reach), x_label="word", y_label="log10 LR", right=28
    )
    for start, end, hand, *_ in document.stretches:
        chart.box((start, end), (-reach, reach), colour(hand), opacity=0.14, hint=f"hand {hand}")
    chart.line([(0, 0), (words, 0)], NEUTRAL, dashed=True)
    chart.line(points)
    return chart.svg()
