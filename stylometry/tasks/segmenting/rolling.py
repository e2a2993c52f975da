"""Rolling attribution (Eder 2016): a moving window is weighed against some candidates."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.filtering.copies import COPIED_SHARE, ShingleIndex, fingerprint
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.counts import encode
from samehand.stylometry.tasks.segmenting.change_points import WordIndex, equal_runs
from samehand.stylometry.text.tokens import Tokens

Span = tuple[int, int]
"""A first word, and the word after the last."""

MAX_CANDIDATES = 50
_SHORTEST_WINDOW, _USUAL_WINDOW = 100, 2000  # In words.
_STEPS_IN_A_WINDOW = 4
_USUAL_WINDOWS, _MAX_WINDOWS = 500, 5000
_SCORE_BATCH = 100
# In log10 LR: a change of author needs evidence of 3 to 1.
_CHANGE_PENALTY = 0.5


@dataclass(frozen=True)
class Windows:
    """A window's length and step in words; None fits it to the text. Raises `InputError`."""

    size: int | None = None
    step: int | None = None

    def __post_init__(self) -> None:
        options = ("--window", self.size, _SHORTEST_WINDOW), ("--step", self.step, 1)
        for flag, value, least in options:
            if value is not None and not (isinstance(value, int) and value >= least):
                raise InputError(f"{flag}: expected a whole number from {least} up, got {value!r}")
        if (self.step or 0) > (self.size or _USUAL_WINDOW):
            raise InputError("--step: is longer than --window, so some words would not be read")

    def fitted(self, length: int) -> tuple[int, int]:
        """The size and the step for a text of so many words."""
        size = self.size or max(min(round(length / 8, -2), _USUAL_WINDOW), 500, self.step or 0)
        step = self.step or min(max(size / _STEPS_IN_A_WINDOW, length / _USUAL_WINDOWS), size)
        if (length - size) / step > _MAX_WINDOWS:
            raise InputError(f"would have over {_MAX_WINDOWS:,} windows; raise --step and --window")
        return int(size), int(step)

    def along(self, layout: WordIndex) -> list[Span]:
        """Windows from the first word to the last. Each starts and ends with a sentence."""
        length = int(layout.lengths[-1])
        size, step = self.fitted(length)
        last, at_breaks = max(length - size, 0), layout.lengths[layout.breaks]
        marks = np.array([*range(0, last, step), last])
        starts = layout.breaks[at_breaks.searchsorted(marks, "right") - 1]
        ends = layout.breaks[at_breaks.searchsorted(np.minimum(marks + size, length))]
        starts[0], ends[-1] = 0, layout.words
        return list(dict.fromkeys(zip(starts.tolist(), ends.tolist(), strict=True)))


class CandidatePools:
    """Scores passages against each candidate's pooled texts.

    ``texts`` has each candidate's own prose by work. A work that contains a passage is left out of
    its author's pool for that passage, and noted in ``left_out``. So a novel can be scored against
    some of its own chapters. The ratios follow the order of ``names``.
    """

    def __init__(self, texts: Mapping[str, Mapping[str, str]], comparer: Comparer) -> None:
        self.names, self._comparer = sorted(texts), comparer
        self.left_out: set[str] = set()
        works = [(name, *work) for name in self.names for work in sorted(texts[name].items())]
        authors, self._works, prose = zip(*works, strict=True)
        self._is_by = np.array(self.names)[:, None] == np.array(authors)
        self._counts, self._own = encode(prose), comparer.own_passages(prose)
        self._index = ShingleIndex.of([fingerprint(Tokens(text)) for text in prose])

    def weigh(self, passages: Sequence[str]) -> Floats:
        """The log10 LRs, shaped (passage, candidate). NaN where either side has no text."""
        ratios = np.full((len(passages), len(self.names)), np.nan)
        by_pools: dict[bytes, list[int]] = {}
        for row, passage in enumerate(passages):
            if passage:
                is_free = self._index.shares(fingerprint(Tokens(passage))) < COPIED_SHARE
                by_pools.setdefault(is_free.tobytes(), []).append(row)
        for key, rows in by_pools.items():
            is_free = np.frombuffer(key, bool)
            self.left_out.update(self._works[at] for at in np.flatnonzero(~is_free))
            with_text = np.flatnonzero((self._is_by & is_free).any(axis=1))
            if not len(with_text):
                continue
            pools = [np.flatnonzero(self._is_by[at] & is_free).tolist() for at in with_text]
            own = np.array([self._own[self._is_by[at]].any(axis=0) for at in with_text])
            known = self._comparer.profiles(self._counts.pool(pools), own)
            for start in range(0, len(rows), _SCORE_BATCH):
                some = rows[start : start + _SCORE_BATCH]
                asked = self._comparer.of_texts([[passages[row]] for row in some])
                found = self._comparer.compare(asked, known)
                ratios[np.ix_(np.array(some), with_text)] = found.log10_lr
        return ratios


def stretches_by_author(
    windows: Sequence[Span], ratios: Floats, sharpest: Callable[[int, int], int | None]
) -> list[Span]:
    """Cuts a text where the leading candidate changes for long enough.

    This is the Viterbi path: the most evidence, less a penalty for each change.
    "None of them" is one more candidate, with the ratio 1. Windows overlap, so each one's log10 LR
    counts by the share of its words that are new. ``sharpest`` then places each join, between the
    first and the last word that it is given.
    """
    starts, ends = np.array(windows).T
    steps = np.gradient(ends) if len(windows) > 1 else ends
    with_none = np.pad(np.nan_to_num(ratios), ((0, 0), (0, 1)))
    runs, edges = equal_runs(_viterbi(with_none * (steps / (ends - starts))[:, None])), [0]
    for first, end in runs[1:]:
        reach, middle = (ends[first] - starts[first]) // 4, (starts[first] + ends[end - 1]) // 2
        around = max(starts[first - 1] - reach, edges[-1]), min(ends[first] + reach, middle + reach)
        if around[0] < around[1] and (join := sharpest(*map(int, around))):
            edges.append(join)
    return list(pairwise([*edges, int(ends[-1])]))


def _viterbi(evidence: Floats) -> list[int]:
    totals, came_from = np.zeros(evidence.shape[1]), []
    for row in evidence:
        changing = totals.max() - _CHANGE_PENALTY
        came_from.append(np.where(totals >= changing, range(len(totals)), totals.argmax()))
        totals = np.maximum(totals, changing) + row
    path = [int(totals.argmax())]
    for earlier in came_from[:0:-1]:
        path.append(int(earlier[path[-1]]))
    return path[::-1]
