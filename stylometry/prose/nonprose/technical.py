"""Detects code, tables of numbers, logs and address lists, which have few plain words."""

import re

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.prose.spans import clusters, high_scoring
from samehand.stylometry.prose.words import Span, Words
from samehand.stylometry.text import characters as ch
from samehand.stylometry.text.hashing import is_listed
from samehand.stylometry.text.tokens import codes_of

# What each word says against prose. A stretch goes when its words add up to _LEAST_SCORE.
_PLAIN, _CAPITALISED, _LISTED_NAME, _NUMBER, _KEYWORD = -1.0, -0.15, 0.45, 1.1, 2.0
_WORD_SCORES = np.array([_PLAIN, _CAPITALISED, _LISTED_NAME, _NUMBER])
_MOST_FOR_MARKS = 4.5
_LEAST_SCORE = 13.0


def _by_character(weights: dict[str, float]) -> NDArray[np.float64]:
    table = np.zeros(129)
    for marks, weight in weights.items():
        table[ch.code_points(marks)] = weight
    return table


_MARK_ANYWHERE = _by_character({"={}": 3.5, "|\\": 1.5, "[]<>;": 0.7, "+#@$%&": 0.4})
_MARK_BETWEEN_LETTERS = _by_character({"_([": 4.0, ".": 2.0, "/:": 1.2})
_COUNTS = (_MARK_ANYWHERE + _MARK_BETWEEN_LETTERS) > 0
# Of these, an equals sign makes a face.
_MOUTHS = ch.code_points(")(]/DPp=")
_KEYWORDS = codes_of([
    "def", "elif", "const", "var", "int", "void", "bool", "str", "args", "kwargs", "println",
    "printf", "func", "fn", "struct", "typedef", "varchar", "null", "nullptr", "async", "await",
    "lambda", "sudo", "px", "return", "import", "self",
])  # fmt: skip
_SQL_KEYWORDS = codes_of([
    "select", "from", "where", "join", "group", "order", "insert", "into", "values", "update",
    "set", "delete", "create", "table", "having", "limit", "primary", "key", "inner", "left",
    "desc", "count",
])  # fmt: skip

_LOG_LEVEL = re.compile(r"\b(?:INFO|WARN|WARNING|ERROR|DEBUG|TRACE|FATAL|NOTICE|GET|POST)\b")
_TIME = re.compile(r":\d\d(?<=\d:\d\d)")
_FEWEST_STAMPS, _LONGEST_ENTRY, _LONGEST_STAMP = 4, 40, 5
_NUMBERS_IN_LOG = 0.12


def may_be_stamped(words: Words) -> bool:
    """Whether the text has as many times of day as a log or a chat would."""
    return ":" in words.text and len(_TIME.findall(words.text)) >= _FEWEST_STAMPS


def stamped(words: Words) -> tuple[list[Span], list[Span]]:
    """Returns the spans of logs, and those of the timestamps and speakers' names in a chat."""
    found = [time.start() for time in _TIME.finditer(words.text)]
    if len(found) < _FEWEST_STAMPS:
        return [], []
    logs, stamps = [], []
    times = np.unique(words.starts.searchsorted(found, "right") - 1)
    for some in clusters(times, _LONGEST_ENTRY, _FEWEST_STAMPS):
        heads = [_stamp_at(words, time) for time in some.tolist()]
        start, last = heads[0][0], heads[-1][1]
        levels = _LOG_LEVEL.findall(words.text, words.starts[start], words.ends[last - 1])
        in_heads = sum(np.count_nonzero(words.is_number[a:b]) for a, b in heads)
        numbers = np.count_nonzero(words.is_number[start:last]) - in_heads
        have_seconds = all(words.string(time).count(":") > 1 for time in some)
        if 2 * len(levels) >= len(some) or (
            have_seconds and numbers >= _NUMBERS_IN_LOG * (last - start - in_heads)
        ):
            logs.append((start, min(int(some[-1] + np.diff(some).min()), len(words))))
        elif have_seconds or 2 * sum(_is_stamp(words, head) for head in heads) > len(some):
            stamps += heads
    return logs, stamps


def _stamp_at(words: Words, time: int) -> Span:
    start = time
    while start > max(time - 3, 0) and words.is_number[start - 1]:
        start -= 1
    speakers = np.flatnonzero(words.is_label[time : time + _LONGEST_STAMP])
    return start, time + 1 + (int(speakers[0]) if len(speakers) else 0)


def _is_stamp(words: Words, head: Span) -> bool:
    """Whether a time opens a line of chat, and is not one that a sentence mentions."""
    return bool(words.is_label[head[1] - 1]) or "]" in words.gap(head[1])


def code_and_tables(words: Words, passed_over: list[Span]) -> list[Span]:
    """Returns the spans of mostly numbers, symbols and names, ignoring ``passed_over``."""
    is_listed_name = words.is_capitalised & words.followed_by(",;")
    # Each word is of one of these kinds, numbered as in _WORD_SCORES.
    kinds = (
        words.is_capitalised.view(np.uint8) + is_listed_name + 3 * words.is_number.view(np.uint8)
    )
    scores = _WORD_SCORES.take(kinds)
    marks = _mark_scores(words)
    scores += marks
    if marks.sum() > _LEAST_SCORE:
        scores[is_listed(_KEYWORDS, words.codes)] += _KEYWORD
        in_capitals = words.tokens.kinds.take(words.ends - 1) == ch.UPPER
        if 3 * np.count_nonzero(in_capitals) < 2 * len(words):
            scores[in_capitals & is_listed(_SQL_KEYWORDS, words.codes)] += 2 * _KEYWORD
    for start, end in passed_over:
        scores[start:end] = 0
    return high_scoring(scores, _LEAST_SCORE)


def _mark_scores(words: Words) -> NDArray[np.float64]:
    """Scores the punctuation after each word as evidence of non-prose."""
    tokens = words.tokens
    marks = tokens.points.take(tokens.starts)
    counted = _COUNTS.take(marks, mode="clip").nonzero()[0]
    places, marks = tokens.starts.take(counted), marks.take(counted)
    following = tokens.points.take(places + 1, mode="clip")
    scores = _MARK_ANYWHERE.take(marks, mode="clip")
    if "=" in words.text:
        scores[(marks == ord("=")) & np.isin(following, _MOUTHS)] = 0
    before = tokens.kinds.take(places - 1, mode="clip")
    after = tokens.kinds.take(places + 1, mode="clip")
    glued = (before >= ch.DIGIT) & (before != ch.UNSPACED)
    glued &= (after == ch.LOWER) | (marks != ord(".")) & (after != ch.SPACE)
    scores += np.where(glued, _MARK_BETWEEN_LETTERS.take(marks, mode="clip"), 0)
    owners = np.maximum(words.starts.searchsorted(places) - 1, 0)
    return np.minimum(np.bincount(owners, scores, len(words)), _MOST_FOR_MARKS)
