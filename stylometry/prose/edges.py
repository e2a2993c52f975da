"""Widens matched spans to whole passages, including form labels and filled-in blanks."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from samehand.stylometry.prose.alignment import PASSAGE_SCORE
from samehand.stylometry.prose.spans import merged
from samehand.stylometry.prose.words import Span, Words

SENTENCE_END = re.compile(r"[.!?…。！？؟۔।॥։።]")
_LONGEST_BLANK = 10
_LONGEST_LOOSE_END = 4
_MOST_FILLED_IN = 12
# The sentences next to two copies of a passage may begin, or end, alike by chance.
_CHANCE_WORDS = 2


def passages(words: Words, scored: Iterable[tuple[Span, float]]) -> list[Span]:
    """Joins scored matches into passages. A weak match counts only beside a strong one."""
    scored = list(scored)
    strong = sorted(span[0] for span, score in scored if score >= PASSAGE_SCORE)
    found = []
    for start, end in merged((span for span, _ in scored), _LONGEST_BLANK) if strong else ():
        if bisect_left(strong, start) < bisect_left(strong, end):
            found.append((_opening(words, start), _closing(words, end)))
    return merged(found, _LONGEST_LOOSE_END)


def _closing(words: Words, end: int) -> int:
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
    end, limit = start, min(start + _MOST_FILLED_IN, len(words))
    while end < limit and not words.is_plain[end]:
        end += 1
        if _is_boundary(words, end) and words.ends[end - 1] - words.starts[end - 1] > 2:
            return end
    if end == start + _MOST_FILLED_IN:  # A text in capitals gives no sign of where names stop.
        return start
    if start < end < len(words) and words.is_capitalised[end - 1]:
        return end - 1
    return end


def _opening(words: Words, start: int) -> int:
    """Returns a passage's start, which is after any sign-off such as ``Thanks, Jo``."""
    has_capital = words.is_capitalised[start]
    if has_capital and words.is_plain[start + 1] and not words.is_label[start - 1]:
        return start
    for place in range(start, max(start - _MOST_FILLED_IN, 0) - 1, -1):
        if _is_boundary(words, place) or (has_capital and "," in words.gap(place)):
            return place
        if start - place >= _LONGEST_LOOSE_END and words.is_plain[place - 1]:
            break
    ahead = range(start + 1, start + _CHANCE_WORDS + 1)
    return next((place for place in ahead if _is_boundary(words, place)), start)


def _is_boundary(words: Words, index: int) -> bool:
    return index in (0, len(words)) or SENTENCE_END.search(words.gap(index)) is not None
