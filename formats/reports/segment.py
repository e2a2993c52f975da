"""The page of a segmentation: each text shaded by hand, under its rolling score."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from samehand.formats.reports.figures.rolling import hand_colours
from samehand.formats.reports.figures.saving import Saved
from samehand.formats.reports.page import render
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.segmenting.results import Segmented, Stretch
from samehand.stylometry.segmenting.units import Layout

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
