"""Turns per-word flags and scores into spans of words."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry import kernel
from samehand.stylometry.prose.words import Flags, Span
from samehand.stylometry.text.hashing import Positions


def spans_of(flags: Flags) -> list[Span]:
    """Returns the spans of consecutive flagged words."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def merged(spans: Iterable[Span], gap: int = 0) -> list[Span]:
    """Sorts the spans, and joins those that are at most ``gap`` words apart."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] <= gap:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def covered(starts: Flags, size: int) -> Flags:
    """Flags the words in each n-gram of ``size`` words that begins at a flagged position."""
    flags = np.zeros(len(starts) + size - 1, bool)
    for offset in range(size):
        flags[offset : offset + len(starts)] |= starts
    return flags


def clusters(places: Positions, gap: int, fewest: int) -> list[Positions]:
    """The groups of at least ``fewest`` places in which each is within ``gap`` of the next."""
    if len(places) < fewest:
        return []
    near = spans_of(places[1:] - places[:-1] <= gap)
    return [places[start : end + 1] for start, end in near if end + 1 - start >= fewest]


def high_scoring(scores: NDArray[np.float64], least: float) -> list[Span]:
    """Returns the spans whose scores add up to more than ``least``.

    This is Viterbi's best path through two states, inside and outside, where going inside costs
    ``least``. So a dip that loses less than that does not end a stretch.
    """
    # Most texts have no such stretch, and are spared the loop.
    if _best_stretch(scores) <= least:
        return []
    spans: list[Span] = []
    lead, start = 0.0, 0
    for index, score in enumerate(scores.tolist()):
        if lead <= 0:
            lead, start = 0.0, index
        lead += score
        if lead > least:
            if spans and spans[-1][0] == start:
                spans.pop()
            spans.append((start, index + 1))
            lead = least
    return spans


def _best_stretch(scores: NDArray[np.float64]) -> float:
    """Returns the maximum subarray sum of the scores."""
    if kernel.loops:
        best = np.empty(1)
        kernel.loops.best_stretch(np.ascontiguousarray(scores, np.float64), best)
        return best[0]
    totals = scores.cumsum()
    return (totals - np.minimum.accumulate(np.minimum(totals, 0))).max(initial=0)
