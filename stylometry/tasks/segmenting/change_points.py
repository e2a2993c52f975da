"""Finds a text's change points, and decides which of the pieces between them share an author.

The method is kernel change-point detection over units of a few sentences, with the model's cosine
as the kernel and a penalty for each cut. It also responds to names and subjects, which mostly
change with the author and mark the place far more sharply than habits do.
"""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Floats, Positions
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.counts import encode
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.splitting import sentence_starts
from samehand.stylometry.text.tokens import Tokens, word_starts

_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n")
# Text that runs on for so many words without a stop is cut all the same.
_LONGEST_SENTENCE = 200


class WordIndex(NamedTuple):
    """A document's word offsets and allowed cuts. Words are those of `word_starts`, from 0."""

    text: str
    starts: Positions
    """The character at which each word starts, and then the text's length."""
    lengths: Positions
    """The verifier's word count before each word, and then in all. Unlike a word's number, this
    also measures a script without spaces."""
    breaks: Positions
    """The words before which the text may be cut."""

    @property
    def words(self) -> int:
        return len(self.starts) - 1

    def between(self, start: int, end: int) -> str:
        """The words from ``start`` up to ``end``, as they were laid out."""
        return self.text[self.starts[start] : self.starts[end]]

    def units(self, size: float, start: int, end: int) -> Positions:
        """Edges from ``start`` to ``end`` inclusive: the first break after every ``size`` words."""
        inside = self.breaks[(self.breaks > start) & (self.breaks < end)]
        marks = np.arange(self.lengths[start] + size, self.lengths[end], size)
        following = self.lengths[inside].searchsorted(marks)
        return np.unique([start, *inside[following[following < len(inside)]], end])


def layout_of(text: str, code: str) -> WordIndex:
    """Finds a text's words, and its sentence and paragraph breaks. ``code`` is its language."""
    starts = np.append(word_starts(text), len(text))
    tokens = Tokens(text)
    before = tokens.starts[tokens.words].searchsorted(starts)
    lengths = before * tokens.word_count // max(len(tokens.words), 1)

    first_words = tokens.starts[sentence_starts(tokens, language(code).abbreviation_codes)]
    sentences = starts.searchsorted(first_words, "right") - 1
    paragraphs = starts.searchsorted([found.end() for found in _PARAGRAPH_END.finditer(text)])
    ends = np.unique([0, *sentences, *paragraphs, len(starts) - 1]).astype(np.intp)
    forced = [
        np.arange(ends[at], ends[at + 1], _LONGEST_SENTENCE // 8)
        for at in np.flatnonzero(np.diff(ends) > _LONGEST_SENTENCE)
    ]
    return WordIndex(text, starts, lengths, np.unique(np.concatenate([ends, *forced])))


# --- Change points

SHORTEST_PIECE = 300
"""In words. A shorter piece says too little about its author."""
MAX_PIECES = 30
_UNIT_WORDS = 30
_MAX_UNITS = 600
_CUT_PENALTY = 3.5


def change_points(layout: WordIndex, comparer: Comparer, clean: Callable[[str], str]) -> list[int]:
    """Returns the word at which each piece starts, and then the number of words."""
    edges = layout.units(max(_UNIT_WORDS, layout.lengths[-1] / _MAX_UNITS), 0, layout.words)
    gains = _gains(_unit_similarities(layout, edges, comparer, clean), layout.lengths[edges])
    penalty = _CUT_PENALTY
    while len(cuts := _best_cuts(gains, penalty)) > MAX_PIECES + 1:
        penalty *= 1.3
    return list(edges[cuts].tolist())


def sharpest_change(
    layout: WordIndex, start: int, end: int, comparer: Comparer, clean: Callable[[str], str]
) -> int | None:
    """Returns the best change point between ``start`` and ``end``; None if they are too close."""
    length = layout.lengths[end] - layout.lengths[start]
    edges = layout.units(max(_UNIT_WORDS, length / _MAX_UNITS), start, end)
    if len(edges) < 3:
        return None
    similarities = _unit_similarities(layout, edges, comparer, clean)
    gains = _gains(similarities, layout.lengths[edges], shortest=0)
    return int(edges[1 + (gains[0, 1:-1] + gains[1:-1, -1]).argmax()])


def _unit_similarities(
    layout: WordIndex, edges: Positions, comparer: Comparer, clean: Callable[[str], str]
) -> Floats:
    units = comparer.profiles(encode([clean(layout.between(*span)) for span in pairwise(edges)]))
    similarities = _standardised(comparer.mean_cosines(units, units).astype(float))
    # Units that touch are alike in any text, and would make every few sentences a piece.
    touching = np.eye(len(units), k=1, dtype=bool)
    similarities[touching | touching.T] = 0
    return _standardised(similarities)


def _standardised(similarities: Floats) -> Floats:
    """Double-centres the similarities and scales them to unit variance, ignoring the diagonal."""
    np.fill_diagonal(similarities, 0)
    means = similarities.sum(axis=0) / max(len(similarities) - 1, 1)
    centred = similarities - means - means[:, None] + means.mean()
    np.fill_diagonal(centred, 0)
    return centred / (centred.std() + 1e-9)


def _gains(similarities: Floats, lengths: Positions, shortest: int = SHORTEST_PIECE) -> Floats:
    """Returns at [a, b] the cohesion of the units from a up to b; -inf if they are too short."""
    sums = np.pad(similarities.cumsum(axis=0).cumsum(axis=1), (1, 0))
    inside = sums.diagonal() + sums.diagonal()[:, None] - 2 * sums
    sizes = np.arange(len(sums)) - np.arange(len(sums))[:, None]
    allowed = lengths - lengths[:, None] >= shortest
    allowed[0, -1] = True
    return np.where(allowed, inside / np.maximum(sizes, 1), -np.inf)


def _best_cuts(gains: Floats, penalty: float) -> list[int]:
    """Returns the cuts with the highest total gain less penalties, by dynamic programming."""
    best, previous = np.zeros(len(gains)), np.zeros(len(gains), np.intp)
    for end in range(1, len(gains)):
        totals = best[:end] + gains[:end, end] - penalty
        previous[end], best[end] = totals.argmax(), totals.max()
    cuts = [len(gains) - 1]
    while cuts[-1]:
        cuts.append(int(previous[cuts[-1]]))
    return cuts[::-1]


# --- Which pieces share an author

# All in log10 LR. ``benchmarks/segments.py --fitted`` chose them. Pieces of one text share its
# kind and edition, so strangers' ratios are higher than between texts.
NEUTRAL, SEVERAL_BELOW = 0.5, -0.5
# Merging stops at this fraction of the text's strongest evidence of a change.
_APART_SHARE = 0.3
# Short segments are noisy, so a split's ratio is weighed by its smaller side's length.
_USUAL_WORDS, _MAX_WORDS = 1000, 1250
_LENGTH_POWER = 2.5
# For each change between the known author and another.
_CHANGE_PENALTY = 0.4

_GroupRatios = Callable[[Sequence[Sequence[int]]], Floats]
"""Returns the square matrix of ratios between groups of pieces, each pooled into one text. The
ratios are unbounded, since the model's bounds allow for a change of genre."""
_RatiosToKnown = Callable[[Sequence[tuple[int, int]]], list[float]]
"""The ratios against the known texts of some stretches, each given as in `equal_runs`."""


def cluster_pieces(pieces: Sequence[int], between: _GroupRatios, words: Floats) -> list[int]:
    """Returns each piece's author, numbered as they appear. ``words`` has all pieces' lengths.

    This is agglomerative clustering: the two groups with the highest ratio are pooled and compared
    anew, until one is left. If some merge went against clear evidence, there are several authors:
    the groups before the first merge that went against `_APART_SHARE` of that evidence. So the text
    sets its own scale, which matters if the model does not know the language's neutral point.
    """
    groups, steps = [[piece] for piece in pieces], []
    while len(groups) > 1:
        ratios = np.where(np.tri(len(groups), dtype=bool), -np.inf, between(groups))
        first, second = np.unravel_index(ratios.argmax(), ratios.shape)
        smaller = min(words[groups[first]].sum(), words[groups[second]].sum(), _MAX_WORDS)
        evidence = (ratios.max() - NEUTRAL) * (smaller / _USUAL_WORDS) ** _LENGTH_POWER
        authors = {piece: author for author, group in enumerate(groups) for piece in group}
        steps.append((evidence, [authors[piece] for piece in pieces]))
        groups[first] += groups.pop(second)
    strongest = min((evidence for evidence, _ in steps), default=0)
    if strongest >= SEVERAL_BELOW:
        return [0] * len(pieces)
    return next(before for evidence, before in steps if evidence <= _APART_SHARE * strongest)


def known_pieces(ratios: Sequence[float], to_next: Sequence[float]) -> list[bool]:
    """Which pieces are the known author's, from each one's ratio against the known texts.

    This is the Viterbi path: the most evidence, less a penalty for each change.
    A change is cheaper where a piece's ratio ``to_next`` says that the two differ.
    """
    paths: dict[bool, tuple[float, list[bool]]] = {False: (0, []), True: (0, [])}
    for ratio, to_previous in zip(ratios, [0, *to_next], strict=True):
        following, penalty = {}, max(_CHANGE_PENALTY + min(to_previous, 0), 0)
        for is_known in (False, True):
            staying, (total, path) = paths[is_known], paths[not is_known]
            total, path = max(staying, (total - penalty, path))
            following[is_known] = (total + (ratio if is_known else 0), [*path, is_known])
        paths = following
    return max(paths.values())[1]


def authors_given_known(
    to_known: _RatiosToKnown, between: _GroupRatios, words: Floats
) -> list[int]:
    """Returns each piece's author: 0 for the known one, and the others numbered from 1.

    Short pieces may each lean one way and yet, read together, the other. The longer text is the
    better evidence, so a stretch of several pieces goes to the side that it favours as a whole.
    """
    singly = to_known([(at, at + 1) for at in range(len(words))])
    to_next = between([[at] for at in range(len(words))]).diagonal(1).tolist()
    is_known = np.array(known_pieces(singly, to_next))
    # Each pass only grows one side, so it ends. The known author's comes last, and so no stretch
    # that favours them goes to another author.
    for side in (False, True):
        while True:
            authors = _author_numbers(is_known, between, words)
            doubted = [(a, b) for a, b in equal_runs(authors) if is_known[a] != side]
            leaning = zip(doubted, to_known(doubted), strict=True)
            moved = [span for span, ratio in leaning if (ratio > 0 if side else ratio < 0)]
            if not moved:
                break
            for start, end in moved:
                is_known[start:end] = side
    return authors


def equal_runs(values: Sequence[object]) -> list[tuple[int, int]]:
    """Returns the start and end of each run of equal values."""
    changes = (at for at in range(1, len(values)) if values[at] != values[at - 1])
    return list(pairwise([0, *changes, len(values)]))


def _author_numbers(is_known: NDArray[np.bool_], between: _GroupRatios, words: Floats) -> list[int]:
    others = np.flatnonzero(~is_known)
    authors = np.zeros(len(is_known), int)
    authors[others] = 1 + np.array(cluster_pieces(others.tolist(), between, words), int)
    return list(authors.tolist())
