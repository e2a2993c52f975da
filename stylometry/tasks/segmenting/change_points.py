"""Finds a text's change points, and which of the pieces between them share an author."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.model.background import Floats
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.counts import encode
from samehand.stylometry.text.hashing import Positions
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.splitting import sentence_starts
from samehand.stylometry.text.tokens import Tokens, word_starts

# --- Cuts a document at sentence and paragraph ends into units, between which a hand may change.

_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n")
# Text that runs on for so many words without a stop is cut all the same.
_LONGEST_SENTENCE = 200


class Layout(NamedTuple):
    """A document as it was read. Its words are those of `word_starts`, counted from 0."""

    text: str
    starts: Positions
    """The character at which each word starts, and then the text's length."""
    lengths: Positions
    """How much lies before each word, and then in all. This is a count of words too, but of the
    verifier's, so that it also measures a script that has no spaces."""
    breaks: Positions
    """The words before which the text may be cut."""

    @property
    def words(self) -> int:
        """How many words it has."""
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


def layout_of(text: str, code: str) -> Layout:
    """``code`` is the text's language, whose abbreviations end no sentence."""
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
    return Layout(text, starts, lengths, np.unique(np.concatenate([ends, *forced])))


# --- Proposes the places where a text changes, in hand or only in subject.
# Names and subjects are welcome here: where the hand changes they mostly change too, and they show
# the place far more sharply than habits do. The method is kernel change-point detection: the pieces
# are those whose units are most alike by the model's cosine, at a price for each cut.

SHORTEST_PIECE = 300
"""Words. Less says too little of a hand."""
MOST_PIECES = 30
_UNIT_WORDS, _MOST_UNITS = 30, 600
_PRICE = 3.5


def change_points(layout: Layout, comparer: Comparer, clean: Callable[[str], str]) -> list[int]:
    """The words at which the pieces start, and then the number of words."""
    edges = layout.units(max(_UNIT_WORDS, layout.lengths[-1] / _MOST_UNITS), 0, layout.words)
    gains, price = _gains(_likeness(layout, edges, comparer, clean), layout.lengths[edges]), _PRICE
    while len(cuts := _best_cuts(gains, price)) > MOST_PIECES + 1:
        price *= 1.3
    return list(edges[cuts].tolist())


def sharpest_change(
    layout: Layout, start: int, end: int, comparer: Comparer, clean: Callable[[str], str]
) -> int | None:
    """The word at which some words are best cut in two; None if they are too few."""
    length = layout.lengths[end] - layout.lengths[start]
    edges = layout.units(max(_UNIT_WORDS, length / _MOST_UNITS), start, end)
    if len(edges) < 3:
        return None
    likeness = _likeness(layout, edges, comparer, clean)
    gains = _gains(likeness, layout.lengths[edges], shortest=0)
    return int(edges[1 + (gains[0, 1:-1] + gains[1:-1, -1]).argmax()])


def _likeness(
    layout: Layout, edges: Positions, comparer: Comparer, clean: Callable[[str], str]
) -> Floats:
    units = comparer.profiles(encode([clean(layout.between(*span)) for span in pairwise(edges)]))
    likeness = _standardised(comparer.likeness(units, units).astype(float))
    # Units that touch are alike in any text, and would make every few sentences a piece.
    touching = np.eye(len(units), k=1, dtype=bool)
    likeness[touching | touching.T] = 0
    return _standardised(likeness)


def _standardised(likeness: Floats) -> Floats:
    """In standard deviations from what is usual for both units."""
    np.fill_diagonal(likeness, 0)
    means = likeness.sum(axis=0) / max(len(likeness) - 1, 1)
    centred = likeness - means - means[:, None] + means.mean()
    np.fill_diagonal(centred, 0)
    return centred / (centred.std() + 1e-9)


def _gains(likeness: Floats, lengths: Positions, shortest: int = SHORTEST_PIECE) -> Floats:
    """At [a, b], how well the units from a up to b hold together; -inf if they are too short."""
    sums = np.pad(likeness.cumsum(axis=0).cumsum(axis=1), (1, 0))
    inside = sums.diagonal() + sums.diagonal()[:, None] - 2 * sums
    sizes = np.arange(len(sums)) - np.arange(len(sums))[:, None]
    allowed = lengths - lengths[:, None] >= shortest
    allowed[0, -1] = True
    return np.where(allowed, inside / np.maximum(sizes, 1), -np.inf)


def _best_cuts(gains: Floats, price: float) -> list[int]:
    best, previous = np.zeros(len(gains)), np.zeros(len(gains), np.intp)
    for end in range(1, len(gains)):
        totals = best[:end] + gains[:end, end] - price
        previous[end], best[end] = totals.argmax(), totals.max()
    cuts = [len(gains) - 1]
    while cuts[-1]:
        cuts.append(int(previous[cuts[-1]]))
    return cuts[::-1]


# --- Decides which pieces of a text share a hand, from the verifier's log10 likelihood ratios.

# All in log10 LR. ``benchmarks/segments.py --fitted`` chose them. Pieces of one text share its
# kind and edition, so strangers' ratios are higher than between texts.
NEUTRAL, SEVERAL_BELOW = 0.5, -0.5
# Of the text's own strongest evidence of two hands, the share that tells any further two apart.
_APART_SHARE = 0.3
# Any author has an odd page, so a split's ratio is weighed by its smaller side's length.
_USUAL_WORDS, _MOST_WORDS, _LENGTH_POWER = 1000, 1250, 2.5
# What a change between the known hand and another must earn.
_PRICE_OF_A_CHANGE = 0.4

Between = Callable[[Sequence[Sequence[int]]], Floats]
"""The square matrix of ratios between some groups of pieces, each pooled into one text. They
are taken before the model bounds them, since those bounds allow for a change of genre."""
ToKnown = Callable[[Sequence[tuple[int, int]]], list[float]]
"""The ratios against the known texts of some stretches, each given as in `runs_of`."""


def hands_among(pieces: Sequence[int], between: Between, words: Floats) -> list[int]:
    """The hand of each of these pieces, numbered as they appear. ``words`` has all the lengths.

    The two groups with the highest ratio are pooled and compared anew, until one is left. If some
    step went against clear evidence, there are several hands. They are the groups as they were
    before the first step that went against a good share of that evidence. The text so sets its own
    scale, which matters where the model does not know the language's neutral point.
    """
    groups, steps = [[piece] for piece in pieces], []
    while len(groups) > 1:
        ratios = np.where(np.tri(len(groups), dtype=bool), -np.inf, between(groups))
        first, second = np.unravel_index(ratios.argmax(), ratios.shape)
        smaller = min(words[groups[first]].sum(), words[groups[second]].sum(), _MOST_WORDS)
        evidence = (ratios.max() - NEUTRAL) * (smaller / _USUAL_WORDS) ** _LENGTH_POWER
        hands = {piece: hand for hand, group in enumerate(groups) for piece in group}
        steps.append((evidence, [hands[piece] for piece in pieces]))
        groups[first] += groups.pop(second)
    strongest = min((evidence for evidence, _ in steps), default=0)
    if strongest >= SEVERAL_BELOW:
        return [0] * len(pieces)
    return next(before for evidence, before in steps if evidence <= _APART_SHARE * strongest)


def known_pieces(ratios: Sequence[float], to_next: Sequence[float]) -> list[bool]:
    """Which pieces are the known author's, from each one's ratio against the known texts.

    It is the reading with the most evidence, less a price for each change (Viterbi's algorithm).
    A change is cheaper where a piece's ratio ``to_next`` says that the two differ.
    """
    readings: dict[bool, tuple[float, list[bool]]] = {False: (0, []), True: (0, [])}
    for ratio, to_previous in zip(ratios, [0, *to_next], strict=True):
        following, price = {}, max(_PRICE_OF_A_CHANGE + min(to_previous, 0), 0)
        for is_known in (False, True):
            staying, (total, path) = readings[is_known], readings[not is_known]
            total, path = max(staying, (total - price, path))
            following[is_known] = (total + (ratio if is_known else 0), [*path, is_known])
        readings = following
    return max(readings.values())[1]


def hands_beside_known(to_known: ToKnown, between: Between, words: Floats) -> list[int]:
    """Hand 0 is the known author, and the other pieces' hands are numbered from 1.

    Short pieces may each lean one way and yet, read together, the other. The longer text is the
    better evidence, so a stretch of several pieces goes to the side that it favours as a whole.
    """
    singly = to_known([(at, at + 1) for at in range(len(words))])
    to_next = between([[at] for at in range(len(words))]).diagonal(1).tolist()
    is_known = np.array(known_pieces(singly, to_next))
    # Each pass only grows one side, so it ends. The known author's comes last, and so no stretch
    # that favours them is called another hand.
    for side in (False, True):
        while True:
            hands = _numbered(is_known, between, words)
            doubted = [(a, b) for a, b in runs_of(hands) if is_known[a] != side]
            leaning = zip(doubted, to_known(doubted), strict=True)
            moved = [span for span, ratio in leaning if (ratio > 0 if side else ratio < 0)]
            if not moved:
                break
            for start, end in moved:
                is_known[start:end] = side
    return hands


def runs_of(hands: Sequence[object]) -> list[tuple[int, int]]:
    """The first piece of each stretch in one hand, and the piece after its last."""
    changes = (at for at in range(1, len(hands)) if hands[at] != hands[at - 1])
    return list(pairwise([0, *changes, len(hands)]))


def _numbered(is_known: NDArray[np.bool_], between: Between, words: Floats) -> list[int]:
    others = np.flatnonzero(~is_known)
    hands = np.zeros(len(is_known), int)
    hands[others] = 1 + np.array(hands_among(others.tolist(), between, words), int)
    return list(hands.tolist())
