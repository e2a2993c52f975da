"""Local alignment of two copies of a passage, allowing filled-in blanks and light rewording.

As in BLAST, a few words that match exactly make a seed. Each seed is extended both ways for as long
as matching words outweigh the gaps between them.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Positions
from samehand.stylometry.filtering.words import NUMBER, Span, Words, merge_spans
from samehand.stylometry.text.hashing import Codes, ngrams

_SEED_WORDS = 4
PASSAGE_SCORE = 11.0
"""About as many agreeing words make a passage. A stock phrase is shorter."""
_FRAGMENT_SCORE = 5.0
"""A match this good counts only beside a passage."""
BLANK = np.uint64(0)
"""The code of a word that agrees with none."""

_LONGEST_GAP = 20
_GAP_COST, _GAP_COST_PER_WORD = 0.5, 0.25
# A gap that holds only names and numbers is what a form would have.
_BLANK_COST, _LONGEST_NAME = 0.2, 6
_X_DROP = 4.0
# An "of the" that happens to follow both copies is no part of them.
_GAIN_BEYOND_CHANCE = 1.0
# Any two numbers agree, which says little. Two labels that agree say much.
_NUMBER_SCORE, _LABEL_SCORE = 0.3, 2.5
_NEARBY = np.arange(10)
_MIN_NEARBY = _MAX_REPEATS_TRIED = 3
_AROUND_SEED = np.array([_SEED_WORDS + _NEARBY, -1 - _NEARBY])
_MIN_AROUND_SEED = 6
_LONG_RUN = 16
_SEEDS_AT_ONCE = 4096
_LONG_MATCH_SCORE = 500
# Room for 134 million words. Seeds that collide in the bits left over fail to extend.
_POSITION_MASK = np.uint64((1 << 27) - 1)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_MULTIPLIERS = np.cumprod(np.full(_SEED_WORDS, np.uint64(0xD6E8FEB86659FD93)))


class Match(NamedTuple):
    """An aligned passage: its span in each of two sequences, and its alignment score."""

    here: Span
    there: Span
    score: float


class WordSequence:
    """The word hashes of several texts, with padding between so that no match spans two."""

    def __init__(self, texts: Sequence[Codes], words: Sequence[Words] = ()) -> None:
        margin = _LONGEST_GAP + 1
        self.offsets = np.cumsum([margin, *(len(text) + margin for text in texts)])
        self.codes = np.zeros(self.offsets[-1], np.uint64)
        for offset, text in zip(self.offsets, texts, strict=False):
            self.codes[offset : offset + len(text)] = text
        self._words = words

    @classmethod
    def of(cls, texts: Sequence[Words]) -> "WordSequence":
        """Builds a sequence that also knows which words are labels, names and numbers."""
        return cls([text.codes for text in texts], texts)

    def match_scores(self) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """Returns each word's match score, and the running count of plain words."""
        scores = np.where(self.codes == NUMBER, np.float32(_NUMBER_SCORE), np.float32(1))
        plain = np.ones(len(self.codes), bool)
        for offset, text in zip(self.offsets, self._words, strict=False):
            scores[offset : offset + len(text)][text.is_label] = _LABEL_SCORE
            if 2 * np.count_nonzero(text.is_plain) > len(text):  # Else capitals mark no names.
                plain[offset : offset + len(text)] = text.is_plain
        return scores, plain.cumsum(dtype=np.int32)

    def seeds(self) -> tuple[Codes, Positions]:
        """Returns the sorted hashes of all n-grams of `_SEED_WORDS` words, and their positions."""
        filled = self.codes != BLANK
        whole = filled[: 1 - _SEED_WORDS].copy()
        for offset in range(1, _SEED_WORDS):
            whole &= filled[offset : offset + len(whole)]
        worded = self.codes != NUMBER
        places = np.flatnonzero(whole & (worded[1:-2] | worded[2:-1]))  # Tables would all agree.
        # With its place in its low bits, a plain sort does the work of a slower stable one.
        keys = ngrams(self.codes, _SEED_WORDS).take(places) * _MULTIPLIER & ~_POSITION_MASK
        keys |= places.view(np.uint64)
        keys.sort()
        return keys & ~_POSITION_MASK, (keys & _POSITION_MASK).view(np.intp)

    def text_at(self, places: Positions | int) -> Positions:
        """Returns the index of the text that each position is in."""
        return self.offsets.searchsorted(places, "right") - 1

    def within_text(self, span: Span) -> tuple[int, Span]:
        """Returns the index of a span's text, and the span relative to that text."""
        text = int(self.text_at(span[0]))
        offset = int(self.offsets[text])
        return text, (span[0] - offset, span[1] - offset)


def matches(
    here: WordSequence, there: WordSequence, places: Positions, others: Positions
) -> list[Match]:
    """Extends seeds, at ``places`` in ``here`` and ``others`` in ``there``, to matches."""
    seeds = sorted(_seeds_worth_extending(here, there, places, others)) if len(places) else []
    if not seeds:
        return []
    aligner = _Aligner(here, there)
    found: list[Match] = []
    open_matches: list[Match] = []
    for place, other in seeds:
        open_matches = [match for match in open_matches if match.here[1] > place]
        if any(_covers(match, other) for match in open_matches):
            continue
        floor = max((m.here[1] for m in found[-1:] if m.here[1] <= place), default=0)
        match = aligner.extend(place, other, floor)
        if match.score >= _FRAGMENT_SCORE:
            found.append(match)
            open_matches.append(match)
    return found


def may_repeat(codes: Codes, edges: Positions) -> bool:
    """A quick test of whether any passage may occur twice in these words.

    ``edges`` are where each text but the first begins. Within one text, only a long passage counts.
    """
    count = len(codes) + 1 - _SEED_WORDS
    if count < 2:
        return False
    keys = codes[:count] * _MULTIPLIERS[0]
    for offset in range(1, _SEED_WORDS):
        keys += codes[offset : offset + count] * _MULTIPLIERS[offset]
    # With each run's place in its low bits, as in `WordSequence.seeds`.
    keys &= ~_POSITION_MASK
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    again = ((keys[1:] ^ keys[:-1]) <= _POSITION_MASK).nonzero()[0]
    if not len(again):
        return False
    here, there = ((keys.take(at) & _POSITION_MASK).view(np.intp) for at in (again, again + 1))
    if len(there) > _LONG_RUN:
        ordered = np.sort(there)
        if (ordered[_LONG_RUN:] - ordered[:-_LONG_RUN]).min() <= 3 * _LONG_RUN:
            return True
    apart = edges.searchsorted(here, "right") != edges.searchsorted(there, "right")
    if not apart.any() or len(again) > _SEEDS_AT_ONCE:
        return bool(apart.any())
    near = codes.take(here[apart, None, None] + _AROUND_SEED, mode="clip")
    other = codes.take(there[apart, None, None] + _AROUND_SEED, mode="clip")
    agreeing = (near[:, :, :, None] == other[:, :, None, :]).any(axis=3)
    return bool(agreeing.sum(axis=(1, 2)).max() >= _MIN_AROUND_SEED)


def _covers(match: Match, other: int) -> bool:
    """Whether an earlier match covers a seed. This keeps time linear on repetitive text."""
    return match.there[0] <= other < match.there[1] or match.score > _LONG_MATCH_SCORE


def _seeds_worth_extending(
    here: WordSequence, there: WordSequence, places: Positions, others: Positions
) -> Iterator[tuple[int, int]]:
    """Yields the first seed of each exact match that has more matching words nearby."""
    keys = np.sort((others - places + len(here.codes)) * len(here.codes) + places)
    keys = keys[np.diff(keys, prepend=-2) > 1]
    shifts, places = np.divmod(keys, len(here.codes))
    others = places + shifts - len(here.codes)
    for start in range(0, len(places), _SEEDS_AT_ONCE):
        batch = slice(start, start + _SEEDS_AT_ONCE)
        mine, theirs = places[batch], others[batch]
        agreeing = np.zeros(len(mine), np.intp)
        for steps in _AROUND_SEED:
            near = here.codes.take(mine[:, None] + steps)
            equal = near[:, :, None] == there.codes.take(theirs[:, None] + steps)[:, None, :]
            agreeing += (equal.any(axis=2) & (near != BLANK)).sum(axis=1)
        chosen = agreeing >= _MIN_NEARBY
        yield from zip(mine[chosen].tolist(), theirs[chosen].tolist(), strict=True)


class _Aligner:
    def __init__(self, here: WordSequence, there: WordSequence) -> None:
        self._here, self._there = here.codes.data, there.codes.data
        self._scores, self._plain_so_far = (array.data for array in here.match_scores())

    def extend(self, place: int, other: int, floor: int) -> Match:
        """Extends a seed both ways, and backwards no further than ``floor``."""
        after, end, other_end = self._extended(place, other, 1, len(self._here))
        before, start, other_start = self._extended(place - 1, other - 1, -1, floor - 1)
        return Match((start + 1, end), (other_start + 1, other_end), before + after)

    def _extended(self, place: int, other: int, step: int, limit: int) -> tuple[float, int, int]:
        """Extends in one direction, and returns the best score and where it was reached."""
        here, there, scores = self._here, self._there, self._scores
        score, margin, best = 0.0, 0.0, (0.0, place, other)
        while True:
            while here[place] == there[other] and here[place] and place != limit:
                score += scores[place]
                place += step
                other += step
            if score > best[0] + margin:
                best = score, place, other
            margin = _GAIN_BEYOND_CHANCE
            jump = self._next_match(place, other, step)
            if jump is None or score < best[0] - _X_DROP:
                return best
            score -= self._gap_cost(place, step, *jump)
            place, other = place + step * jump[0], other + step * jump[1]
            if (place - limit) * step >= 0:
                return best

    def _next_match(self, place: int, other: int, step: int) -> tuple[int, int] | None:
        """Returns how many words to skip on each side to reach the best match nearby."""
        here, there = self._here, self._there
        skips: dict[int, list[int]] = {}
        for skip in range(_LONGEST_GAP):
            if code := there[other + step * skip]:
                skips.setdefault(code, []).append(skip)
        best, best_gain = None, -_X_DROP
        for skip in range(_LONGEST_GAP):
            mine = place + step * skip
            for other_skip in skips.get(here[mine], [])[:_MAX_REPEATS_TRIED]:
                theirs = other + step * other_skip
                gain = -self._gap_cost(place, step, skip, other_skip)
                for ahead in range(0, step * _SEED_WORDS, step):
                    if here[mine + ahead] != there[theirs + ahead] or not here[mine + ahead]:
                        break
                    gain += self._scores[mine + ahead]
                if gain > best_gain:
                    best, best_gain = (skip, other_skip), gain
        return best

    def _gap_cost(self, place: int, step: int, skipped: int, other_skipped: int) -> float:
        before = place - 1 if step > 0 else place - skipped
        is_filled_in = self._plain_so_far[before] == self._plain_so_far[before + skipped]
        if is_filled_in and skipped and other_skipped <= _LONGEST_NAME:
            return _BLANK_COST
        return _GAP_COST + _GAP_COST_PER_WORD * max(skipped, other_skipped)


# --- Widening matches to whole passages

SENTENCE_END = re.compile(r"[.!?…。！？؟۔।॥։።]")
_LONGEST_BLANK = 10
_LONGEST_LOOSE_END = 4
_MAX_FILLED_IN = 12
# The sentences next to two copies of a passage may begin, or end, alike by chance.
_CHANCE_WORDS = 2


def passages(words: Words, scored: Iterable[tuple[Span, float]]) -> list[Span]:
    """Joins scored matches into passages. A weak match counts only beside a strong one."""
    scored = list(scored)
    strong = sorted(span[0] for span, score in scored if score >= PASSAGE_SCORE)
    found = []
    for start, end in merge_spans((span for span, _ in scored), _LONGEST_BLANK) if strong else ():
        if bisect_left(strong, start) < bisect_left(strong, end):
            found.append((_passage_start(words, start), _passage_end(words, end)))
    return merge_spans(found, _LONGEST_LOOSE_END)


def _passage_end(words: Words, end: int) -> int:
    """Returns a passage's end: the end of its sentence if near, or of a filled-in value."""
    if _is_boundary(words, end):
        # One more field may follow, but a lone "Susan:" is the author's greeting.
        field_end = after_filled_in(words, end)
        return field_end if words.is_label[end : max(field_end - 1, end)].any() else end
    for place in range(end + 1, min(end + _LONGEST_LOOSE_END, len(words)) + 1):
        if _is_boundary(words, place):
            return place
    for place in range(end - 1, end - _CHANCE_WORDS - 1, -1):
        if _is_boundary(words, place) and not words.is_label[place:end].any():
            return place
    return after_filled_in(words, end)


def after_filled_in(words: Words, start: int) -> int:
    """Skips the names and numbers at ``start``, up to a capital that opens a sentence."""
    end, limit = start, min(start + _MAX_FILLED_IN, len(words))
    while end < limit and not words.is_plain[end]:
        end += 1
        if _is_boundary(words, end) and words.ends[end - 1] - words.starts[end - 1] > 2:
            return end
    if end == start + _MAX_FILLED_IN:  # A text in capitals gives no sign of where names stop.
        return start
    if start < end < len(words) and words.is_capitalised[end - 1]:
        return end - 1
    return end


def _passage_start(words: Words, start: int) -> int:
    """Returns a passage's start, which is after any sign-off such as ``Thanks, Jo``."""
    has_capital = words.is_capitalised[start]
    if has_capital and words.is_plain[start + 1] and not words.is_label[start - 1]:
        return start
    for place in range(start, max(start - _MAX_FILLED_IN, 0) - 1, -1):
        if _is_boundary(words, place) or (has_capital and "," in words.gap(place)):
            return place
        if start - place >= _LONGEST_LOOSE_END and words.is_plain[place - 1]:
            break
    ahead = range(start + 1, start + _CHANCE_WORDS + 1)
    return next((place for place in ahead if _is_boundary(words, place)), start)


def _is_boundary(words: Words, index: int) -> bool:
    return index in (0, len(words)) or SENTENCE_END.search(words.gap(index)) is not None
