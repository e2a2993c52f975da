"""Lines up two copies of a passage that differ by filled-in blanks or light rewording.

As in BLAST, a few words that agree exactly make a seed, and each seed is extended both ways for
as long as agreeing words outweigh the gaps between them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from samehand.stylometry.prose.words import NUMBER, Flags, Span
from samehand.stylometry.text.hashing import Codes, Positions, ngrams

SEED_WORDS = 4
PASSAGE_SCORE = 12.0
"""About as many agreeing words make a passage. A stock phrase is shorter."""
FRAGMENT_SCORE = 5.0
"""A match this good counts only beside a passage."""
BLANK = np.uint64(0)
"""The code of a word that agrees with none."""

_LONGEST_GAP = 20
_GAP_COST, _GAP_COST_A_WORD = 0.75, 0.25
_GIVE_UP_BELOW_BEST = 4.0
# An "of the" that happens to follow both copies is no part of them.
_GAIN_BEYOND_CHANCE = 1.0
# Any two numbers agree, which says little. Two labels that agree say much.
_NUMBER_WORTH, _LABEL_WORTH = 0.3, 2.5
_GLANCE = np.arange(8)
_FEWEST_AT_A_GLANCE = 3
_SEEDS_AT_ONCE = 4096
_LONG_MATCH_SCORE = 500
# Room for 134 million words. Seeds that collide in the bits left over fail to extend.
_PLACE_BITS = np.uint64((1 << 27) - 1)
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


class Match(NamedTuple):
    """Where a passage stands in each of two rows, and how well the copies agree."""

    here: Span
    there: Span
    score: float


class Row:
    """Several texts' word codes end to end, so far apart that no match runs from one to another."""

    def __init__(self, texts: Sequence[Codes], labels: Sequence[Flags] = ()) -> None:
        margin = _LONGEST_GAP + 1
        self.offsets = np.cumsum([margin, *(len(text) + margin for text in texts)])
        self.codes = np.zeros(self.offsets[-1], np.uint64)
        self.is_label = np.zeros(len(self.codes), bool)
        for offset, text in zip(self.offsets, texts, strict=False):
            self.codes[offset : offset + len(text)] = text
        for offset, flags in zip(self.offsets, labels, strict=False):
            self.is_label[offset : offset + len(flags)] = flags

    def seeds(self) -> tuple[Codes, Positions]:
        """The code of each run of `SEED_WORDS` words, and where it begins, in order of both."""
        filled = self.codes != BLANK
        whole = filled[: 1 - SEED_WORDS].copy()
        for offset in range(1, SEED_WORDS):
            whole &= filled[offset : offset + len(whole)]
        places = np.flatnonzero(whole)
        # With its place in its low bits, a plain sort does the work of a slower stable one.
        keys = ngrams(self.codes, SEED_WORDS).take(places) * _SPREAD & ~_PLACE_BITS
        keys |= places.view(np.uint64)
        keys.sort()
        return keys & ~_PLACE_BITS, (keys & _PLACE_BITS).view(np.intp)

    def text_at(self, places: Positions | int) -> Positions:
        """Which text each place is in."""
        return self.offsets.searchsorted(places, "right") - 1

    def within_text(self, span: Span) -> tuple[int, Span]:
        """Which text a span is in, and where in that text."""
        text = int(self.text_at(span[0]))
        offset = int(self.offsets[text])
        return text, (span[0] - offset, span[1] - offset)


def matches(here: Row, there: Row, places: Positions, others: Positions) -> list[Match]:
    """The matches that grow from seeds at ``places`` in one row and ``others`` in the other."""
    found: list[Match] = []
    if not len(places):
        return found
    seeds = sorted(_promising(here, there, places, others))
    if not seeds:
        return found
    aligner = _Aligner(here, there)
    open_matches: list[Match] = []
    for place, other in seeds:
        open_matches = [match for match in open_matches if match.here[1] > place]
        if any(_accounts_for(match, other) for match in open_matches):
            continue
        floor = max((m.here[1] for m in found[-1:] if m.here[1] <= place), default=0)
        match = aligner.grown(place, other, floor)
        if match.score >= FRAGMENT_SCORE:
            found.append(match)
            open_matches.append(match)
    return found


def _accounts_for(match: Match, other: int) -> bool:
    """A long match stands for all seeds inside it, which keeps repetitive text linear."""
    return match.there[0] <= other < match.there[1] or match.score > _LONG_MATCH_SCORE


def _promising(
    here: Row, there: Row, places: Positions, others: Positions
) -> Iterator[tuple[int, int]]:
    """The first seed of each exact run, unless a glance shows that nothing around it agrees."""
    keys = np.sort((others - places + len(here.codes)) * len(here.codes) + places)
    keys = keys[np.diff(keys, prepend=-2) > 1]
    shifts, places = np.divmod(keys, len(here.codes))
    others = places + shifts - len(here.codes)
    for start in range(0, len(places), _SEEDS_AT_ONCE):
        mine, theirs = (
            places[start : start + _SEEDS_AT_ONCE],
            others[start : start + _SEEDS_AT_ONCE],
        )
        agreeing = np.zeros(len(mine), np.intp)
        for steps in (SEED_WORDS + _GLANCE, -1 - _GLANCE):
            near = here.codes.take(mine[:, None] + steps)
            equal = near[:, :, None] == there.codes.take(theirs[:, None] + steps)[:, None, :]
            agreeing += (equal.any(axis=2) & (near != BLANK)).sum(axis=1)
        chosen = agreeing >= _FEWEST_AT_A_GLANCE
        yield from zip(mine[chosen].tolist(), theirs[chosen].tolist(), strict=True)


class _Aligner:
    def __init__(self, here: Row, there: Row) -> None:
        self._here, self._there = here.codes.data, there.codes.data
        worth = np.where(here.codes == NUMBER, _NUMBER_WORTH, 1.0)
        worth[here.is_label] = _LABEL_WORTH
        self._worth = worth.data

    def grown(self, place: int, other: int, floor: int) -> Match:
        """The best match around a seed. It reaches back no further than ``floor``."""
        after, end, other_end = self._extended(place, other, 1, len(self._here))
        before, start, other_start = self._extended(place - 1, other - 1, -1, floor - 1)
        return Match((start + 1, end), (other_start + 1, other_end), before + after)

    def _extended(self, place: int, other: int, step: int, limit: int) -> tuple[float, int, int]:
        """The best score in one direction, and the first places beyond the words that earn it."""
        here, there, worth = self._here, self._there, self._worth
        score, margin, best = 0.0, 0.0, (0.0, place, other)
        while True:
            while here[place] == there[other] and here[place] and place != limit:
                score += worth[place]
                place += step
                other += step
            if score > best[0] + margin:
                best = score, place, other
            margin = _GAIN_BEYOND_CHANCE
            jump = self._next_agreement(place, other, step)
            if jump is None or score < best[0] - _GIVE_UP_BELOW_BEST:
                return best
            score -= _gap_cost(*jump)
            place, other = place + step * jump[0], other + step * jump[1]
            if (place - limit) * step >= 0:
                return best

    def _next_agreement(self, place: int, other: int, step: int) -> tuple[int, int] | None:
        """How many words to skip on each side to reach the most rewarding agreement nearby."""
        here, there = self._here, self._there
        skips: dict[int, list[int]] = {}
        for skip in range(_LONGEST_GAP):
            if code := there[other + step * skip]:
                skips.setdefault(code, []).append(skip)
        best, best_gain = None, -_GIVE_UP_BELOW_BEST
        for skip in range(_LONGEST_GAP):
            mine = place + step * skip
            for other_skip in skips.get(here[mine], ()):
                theirs = other + step * other_skip
                gain = -_gap_cost(skip, other_skip)
                for ahead in range(0, step * SEED_WORDS, step):
                    if here[mine + ahead] != there[theirs + ahead] or not here[mine + ahead]:
                        break
                    gain += self._worth[mine + ahead]
                if gain > best_gain:
                    best, best_gain = (skip, other_skip), gain
        return best


def _gap_cost(skipped: int, other_skipped: int) -> float:
    return _GAP_COST + _GAP_COST_A_WORD * max(skipped, other_skipped)
