"""The score of a window that moves along a long questioned text."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from samehand.stylometry.evidence.rescoring import Rescorer
from samehand.stylometry.text.chunking import word_edge
from samehand.stylometry.text.tokens import word_starts

FEWEST_WORDS = 1200
_SMALLEST_WINDOW, _LARGEST_WINDOW, _WINDOWS_END_TO_END = 400, 2500, 6
_STEPS_IN_A_WINDOW = 4
_MOST_WINDOWS, _MOST_SLOW_WINDOWS = 100, 24
_LEANING = 0.6
"""A window takes a side at a likelihood ratio of 4."""
_QUOTED_CHARACTERS = 70


class ScoredWindow(NamedTuple):
    """A stretch of the questioned text, in characters, with its own score."""

    start: int
    end: int
    word: int
    """About how many words lie before its middle."""
    score: float


class Turn(NamedTuple):
    """A place where the windows change from favouring one verdict to the other."""

    word: int
    to_same: bool
    quotation: str


class Rolling(NamedTuple):
    """The windows along a text, and the places where they change sides."""

    windows: list[ScoredWindow]
    window_words: int
    has_gaps: bool
    turns: list[Turn]


def rolling_score(text: str, words: int, rescorer: Rescorer) -> Rolling | None:
    """Scores overlapping windows of the questioned text.

    None for a text that is too short to have parts with a score of their own.
    """
    if words < FEWEST_WORDS:
        return None
    window_words = min(max(words // _WINDOWS_END_TO_END, _SMALLEST_WINDOW), _LARGEST_WINDOW)
    size = len(text) * window_words // words
    most = _MOST_WINDOWS if rescorer.is_quick else _MOST_SLOW_WINDOWS
    steps = min(round((len(text) - size) * _STEPS_IN_A_WINDOW / size), most - 1)
    starts = [(len(text) - size) * step // steps for step in range(steps + 1)]
    edges = [(_edge(text, start), _edge(text, start + size)) for start in starts]
    weights = rescorer.weigh(text[start:end].strip() for start, end in edges)
    places = words_before(text, words, [(start + end) // 2 for start, end in edges])
    windows = [
        ScoredWindow(*edge, place, rescorer.on_scale(weight))
        for edge, place, weight in zip(edges, places, weights, strict=True)
    ]
    # A vote makes no allowance for a window's shortness, so its side means little.
    turns = turns_in(windows, text) if rescorer.calibrations else []
    return Rolling(windows, window_words, starts[1] > size, turns)


def turns_in(windows: Sequence[ScoredWindow], text: str) -> list[Turn]:
    """The places where the windows change from one side to the other.

    A stretch counts once it outlasts one window, since overlapping windows err together.
    """
    sided = [window for window in windows if abs(window.score) >= _LEANING]
    runs = [list(run) for _, run in groupby(sided, key=lambda window: window.score > 0)]
    stretches = [run for run in runs if len(run) >= _STEPS_IN_A_WINDOW]
    turns = []
    for before, after in pairwise(stretches):
        last, first = before[-1], after[0]
        if (last.score > 0) != (first.score > 0):
            at = word_edge(text, (last.start + last.end + first.start + first.end) // 4)
            quotation = text[at : word_edge(text, at + _QUOTED_CHARACTERS)].strip()
            turns.append(Turn((last.word + first.word) // 2, first.score > 0, quotation))
    return turns


def words_before(text: str, words: int, positions: Sequence[int]) -> list[int]:
    """How many of the text's ``words`` come before each position."""
    starts = word_starts(text)
    return (words * starts.searchsorted(positions) // max(len(starts), 1)).tolist()


def _edge(text: str, position: int) -> int:
    return word_edge(text, position) if 0 < position < len(text) else position
