"""Detects non-prose in a single text, without relying on its line breaks."""

import math
import re
from bisect import bisect_left
from importlib.resources import files

import numpy as np
import regex
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Positions
from samehand.stylometry.filtering.alignment import SENTENCE_END, after_filled_in
from samehand.stylometry.filtering.words import (
    RUN_WORDS,
    TIME_STAMPS,
    Span,
    Words,
    clusters,
    covered,
    high_scoring,
    merge_spans,
    spans_of,
)
from samehand.stylometry.text import tokens as ch
from samehand.stylometry.text.cleaning import single_spaced
from samehand.stylometry.text.hashing import Codes, is_listed
from samehand.stylometry.text.noise import GAP, close_gaps, mark_placeholder
from samehand.stylometry.text.tokens import codes_of, has_long_number

# --- Reference lists without a heading

_YEAR = re.compile(r"(?:1[5-9]|20)\d\d[a-z]?")
_AUTHOR = regex.compile(
    r"""\p{Lu}[\p{L}'-]{1,30}(?:
        ,\ \p{Lu}\.                                  # Smith, J.
      | \ \p{Lu}{1,3}(?=[,.]\s|\ \(\d)               # Smith JA,
      | ,\ \p{Lu}\p{Ll}{1,20}(?:\ \p{Lu}\p{Ll}{0,20})?(?=[.:]\s|,\ (?:and|et)\ |\ \(\d) # Smith, Jo.
    )
    | (?<=[\].]\s|^)(?:\p{Lu}\.\ ?){1,3}\p{Lu}[\p{L}'-]{1,30}(?=,|\ and\ )  # J. Smith,
    """,
    regex.VERBOSE,
)
# Each word's score for being in a reference list. The others outweigh a title's plain words.
_PLAIN_SCORE, _NUMBER_SCORE, _BEFORE_MARK = -0.4, 0.3, 0.3
_YEAR_SCORE, _AUTHOR_SCORE = 1.5, 3
_MIN_LIST_SCORE = 7.0
_LONGEST_CITATION = 45
_LONGEST_TAIL = 25
_MIN_ENTRIES = 2
_MIN_MARKS_PER_WORD = 0.25


def _reference_lists(words: Words) -> list[Span]:
    """Returns the spans that are dense with authors' names, years and punctuation."""
    numbers = words.is_number.nonzero()[0]
    if len(numbers) < _MIN_ENTRIES:
        return []
    sizes = words.ends.take(numbers) - words.starts.take(numbers)
    years = [n for n in numbers[sizes >= 4].tolist() if _YEAR.fullmatch(words.string(n))]
    if len(years) < _MIN_ENTRIES or min(np.diff(years)) > _LONGEST_CITATION:
        return []
    authors = _authors_near(words, years)
    if len(authors) < _MIN_ENTRIES:
        return []
    marked = words.followed_by(".,:;()")
    scores = np.where(words.is_plain, _PLAIN_SCORE, 0) + np.where(marked, _BEFORE_MARK, 0)
    scores[numbers] += _NUMBER_SCORE
    scores[years] += _YEAR_SCORE
    scores[authors] += _AUTHOR_SCORE
    spans = []
    for start, end in high_scoring(scores, _MIN_LIST_SCORE):
        its_authors, its_years = _within(authors, start, end), _within(years, start, end)
        if min(len(its_authors), len(its_years)) < _MIN_ENTRIES:
            continue
        start = its_authors[0]
        if start and words.is_number[start - 1] and len(words.string(start - 1)) < 3:
            start -= 1
        end = _end_of_entry(words, max(its_years[-1], its_authors[-1]), end)
        if marked[start:end].mean() >= _MIN_MARKS_PER_WORD:
            spans.append((start, end))
    return spans


def _within(places: list[int], start: int, end: int) -> list[int]:
    return places[bisect_left(places, start) : bisect_left(places, end)]


def _authors_near(words: Words, years: list[int]) -> list[int]:
    """Returns the positions of names in citation form that come shortly before a year."""
    places = []
    for start, end in merge_spans((max(year - _LONGEST_CITATION, 0), year + 1) for year in years):
        names = _AUTHOR.finditer(words.text, int(words.starts[start]), int(words.ends[end - 1]))
        places += [name.start() for name in names]
    return (words.starts.searchsorted(places, "right") - 1).tolist()


def _end_of_entry(words: Words, last_cue: int, end: int) -> int:
    """Returns the end of the last entry, after any title, publisher and page numbers."""
    end = min(end, last_cue + _LONGEST_TAIL)
    start = end
    for place in range(end + 1, min(last_cue + _LONGEST_TAIL, len(words)) + 1):
        if place == len(words) or SENTENCE_END.search(words.gap(place)):
            if words.is_plain[start:place].mean() < 0.5:
                return place
            if start > last_cue + 2:
                break
            start = place
    return end


# --- Filler: lorem ipsum, keyboard mashing, word lists and repetition

# The words that generators of lorem ipsum draw on. Real Latin has too few of them to match.
_LOREM = codes_of((files(__package__) / "lorem.txt").read_text("utf-8").split())
_IN_LOREM, _NOT_IN_LOREM, _MIN_LOREM = 1.0, -2.0, 14.0

# Every language has more vowels, and fewer consonant clusters, than letters struck at random.
_LETTER_SCORES = np.full(129, -0.72)
_LETTER_SCORES[:65] = 0
_LETTER_SCORES[ch.code_points("bcdghlmnprst")] = 0.24
_LETTER_SCORES[ch.code_points("fjkqvwxz")] = 0.44
_IS_CONSONANT = _LETTER_SCORES > 0
_CLUSTER_CONSONANTS = 4
_WITH_CLUSTER, _WITHOUT_CLUSTER, _MIN_GIBBERISH = 2.0, -0.5, 18.0
_MIN_CLUSTERS, _MAX_CLUSTER_GAP = 6, 40

# A vowel has no bit, a consonant has two, and any other character one, so that bits can be counted.
_BITS = bytes(
    0 if char in "aeiouy?" else 3 if char.isalpha() else 1
    for char in (chr(byte).lower() for byte in range(256))
)
_RUN, _BITS_IF_RANDOM = 6, 71

_WORDS_WITHOUT_GRAMMAR = 60
_GRAMMAR_SCORES = np.array([1.0, -12.0])  # Of any other word, and of a function word.

# A refrain is shorter.
_MIN_REPEATED = 50


def _may_be_filler(words: Words, function_codes: Codes) -> bool:
    """A quick test for every kind of filler except `_repetition`."""
    lorem = is_listed(_LOREM, words.codes).nonzero()[0]
    if len(lorem) > _MIN_LOREM and (lorem[_RUN:] - lorem[:-_RUN]).min() < 2 * _RUN:
        return True
    return _has_few_vowels(words.text) or bool(_word_lists(words, function_codes))


def _has_few_vowels(text: str) -> bool:
    """Whether any window of 48 characters has as few vowels as random letters do."""
    bits = text.encode("ascii", "replace").translate(_BITS)
    totals = np.bitwise_count(np.frombuffer(bits, np.uint64, len(bits) // 8)).cumsum(dtype=np.int32)
    return len(totals) <= _RUN or bool((totals[_RUN:] - totals[:-_RUN]).max() >= _BITS_IF_RANDOM)


def _gibberish(words: Words) -> list[Span]:
    """Returns the spans of Latin letters in which about half the words are unpronounceable."""
    letters = words.tokens.folded.view(np.int64)
    consonants = _IS_CONSONANT.take(letters, mode="clip")
    is_cluster = consonants[_CLUSTER_CONSONANTS - 1 :].copy()
    for offset in range(_CLUSTER_CONSONANTS - 1):
        is_cluster &= consonants[offset : offset + len(is_cluster)]
    places = np.flatnonzero(is_cluster)
    if not clusters(places, _MAX_CLUSTER_GAP, _MIN_CLUSTERS):
        return []
    scores = np.full(len(words), _WITHOUT_CLUSTER)
    scores[words.starts.searchsorted(places, "right") - 1] = _WITH_CLUSTER
    scores += np.add.reduceat(_LETTER_SCORES.take(letters, mode="clip"), words.starts)
    return high_scoring(scores, _MIN_GIBBERISH)


def _word_lists(words: Words, function_codes: Codes) -> list[Span]:
    """Returns the long spans that have almost no function words."""
    if not len(function_codes) or words.first_kinds.max() == ch.UNSPACED:
        return []
    scores = _GRAMMAR_SCORES.take(is_listed(function_codes, words.codes).view(np.uint8))
    scores[words.is_number] = 0  # Else a table would take the last words before it along.
    return high_scoring(scores, _WORDS_WITHOUT_GRAMMAR)


def _repetition(words: Words) -> list[Span]:
    """Returns the long spans that only repeat earlier text."""
    runs = words.runs
    ordered = np.sort(runs)
    if np.count_nonzero(ordered[1:] == ordered[:-1]) < _MIN_REPEATED // 2:
        return []
    again = np.ones(len(runs), bool)
    again[np.unique(runs, return_index=True)[1]] = False
    spans = merge_spans(spans_of(covered(again, RUN_WORDS)), 1)
    return [(start, end) for start, end in spans if end - start >= _MIN_REPEATED]


# --- Form fields and placeholders

_LONGEST_FIELD, _LONGEST_LABEL = 9, 3
_MAX_PLAIN_SHARE = 0.5
_SHORT_FIELD = 4
_SPEECH = re.compile(r"[!?！？\"「]")

_BLANKED = (
    r"(?:(?:your|first|last|full|my|insert|recipient|company|tu|su)(?:'s)?[ _])?"
    r"(?:name|nombre|redacted|removed|anonymi[sz]ed|person|location|date|address|url|email)"
)
# Each pattern is tried only on a text that has its cue.
_PLACEHOLDERS = {
    "*": re.compile(
        r"\*(?:[A-Za-z]{2,20}(?:_[A-Za-z]{2,20}){0,2}_(?i:name|date)|[A-Z]{2,20}_[A-Z]{2,20}"
        r"|NAME|AGE|CITY|STATE|PLACE|UNIVERSITY|NUMBER)\*"
    ),
    "[": re.compile(rf"\[(?:[A-Z][A-Z_]{{2,30}}(?:[ _-]?\d{{1,3}})?|(?i:{_BLANKED}))\]"),
    "<": re.compile(rf"<(?:#|[A-Z][A-Z_]{{2,30}}\d{{0,3}}|(?i:{_BLANKED}))>"),
    "{{": re.compile(r"\{\{ ?\w{1,30} ?\}\}"),
    "@": re.compile(r"@(?:PERSON|CAPS|LOCATION|ORGANIZATION|DATE|NUM|MONTH|TIME|CITY)\d{1,3}\b"),
    "XXXX": re.compile(r"\bX{4,40}\b"),
    "____": re.compile(r"_{4,}"),
    "█": re.compile("█+"),
    "urlLink": re.compile(r"\burlLink\b"),
}
# Seven digits or more, as in a telephone number, an id or a date.
_LONG_NUMBER = re.compile(r"[+\d](?<![0-9A-Za-z_].)(?<!\d[.,].)(?:[ ./-]?\d){6,40}+(?![A-Za-z_])")


def without_placeholders(text: str) -> tuple[str, list[str]]:
    """Removes placeholders such as ``[NAME]``. Returns the text and the placeholders."""
    found: list[str] = []
    for cue, pattern in _PLACEHOLDERS.items():
        if cue[-1] in text and cue in text:
            found += pattern.findall(text)
            text = pattern.sub(GAP, text)
    if found:
        text = single_spaced(close_gaps(text))
    return text, found


def without_long_numbers(text: str) -> tuple[str, list[str]]:
    """Removes long numbers and the placeholder ``NUMBER``. Returns the text and them."""
    found = _LONG_NUMBER.findall(text) if has_long_number(text) else []
    if found:
        text = _LONG_NUMBER.sub(GAP, text)
    if "U" in text and "NUMBER" in text:
        text, count = mark_placeholder("NUMBER", text)
        found += ["NUMBER"] * count
    return (single_spaced(close_gaps(text)) if found else text), found


def _may_have_fields(words: Words) -> bool:
    """Whether two labels stand close together, with a number or with a third."""
    labels = words.is_label.nonzero()[0].tolist()
    return any(
        second - first <= _LONGEST_FIELD
        and (
            third - second <= _LONGEST_FIELD
            or words.is_number[max(first - _LONGEST_LABEL, 0) : second + 2 * _LONGEST_FIELD].any()
        )
        for first, second, third in zip(labels, labels[1:], [*labels[2:], math.inf], strict=False)
    )


def _form_fields(words: Words) -> list[Span]:
    """Returns runs of ``Label: value``. Labels that recur are a dialogue's speakers, and stay."""
    spans = []
    for labels in clusters(np.flatnonzero(words.is_label), _LONGEST_FIELD, 2):
        start = _label_start(words, int(labels[0]))
        end = after_filled_in(words, int(labels[-1]) + 1)
        if _is_form(words, labels, start, end):
            spans.append((start, end))
    return spans


def _is_form(words: Words, labels: Positions, start: int, end: int) -> bool:
    if 4 * len(set(words.codes[labels].tolist())) < 3 * len(labels):
        return False
    speech_marks = _SPEECH.findall(words.text, words.starts[start], words.ends[end - 1])
    if len(speech_marks) > len(labels) // 3:
        return False
    plain = np.count_nonzero(words.is_plain[start:end] & ~words.is_label[start:end]) / (end - start)
    has_number = words.is_number[start:end].any()
    if len(labels) == 2:
        return bool(has_number and plain == 0)
    are_short = end - start <= _SHORT_FIELD * len(labels)
    if has_number:
        return bool(plain <= _MAX_PLAIN_SHARE or are_short)
    has_names = np.count_nonzero(words.is_capitalised[start:end]) >= len(labels)
    return bool(has_names and plain <= _MAX_PLAIN_SHARE / 2)


def _label_start(words: Words, label: int) -> int:
    """Returns the first word of a label, which may have several, as in ``Date of birth``."""
    for start in range(label, max(label - _LONGEST_LABEL, -1), -1):
        if start == 0 or words.gap(start) != " ":
            return start
    return label


# --- Code, tables and logs

# Each word's score for not being prose. A span is removed if its scores add up to _MIN_SCORE.
_PLAIN, _CAPITALISED, _LISTED_NAME, _NUMBER, _KEYWORD = -1.0, -0.15, 0.45, 1.1, 2.0
_WORD_SCORES = np.array([_PLAIN, _CAPITALISED, _LISTED_NAME, _NUMBER])
_MAX_FOR_MARKS = 4.5
_MIN_SCORE = 13.0


def _by_character(weights: dict[str, float]) -> NDArray[np.float64]:
    table = np.zeros(129)
    for marks, weight in weights.items():
        table[ch.code_points(marks)] = weight
    return table


_MARK_ANYWHERE = _by_character({"={}": 3.5, "|\\": 1.5, "[]<>;": 0.7, "+#@$%&": 0.4})
_MARK_BETWEEN_LETTERS = _by_character({"_([": 4.0, ".": 2.0, "/:": 1.2})
_COUNTS = (_MARK_ANYWHERE + _MARK_BETWEEN_LETTERS) > 0
# After an equals sign, these make an emoticon.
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
_MIN_STAMPS, _LONGEST_ENTRY, _LONGEST_STAMP = 4, 40, 5
_NUMBERS_IN_LOG = 0.12


def _may_have_timestamps(words: Words) -> bool:
    """Whether the text has as many times of day as a log or a chat would."""
    return ":" in words.text and len(_TIME.findall(words.text)) >= _MIN_STAMPS


def _logs_and_timestamps(words: Words) -> tuple[list[Span], list[Span]]:
    """Returns the spans of logs, and those of the timestamps and speakers' names in a chat."""
    found = [time.start() for time in _TIME.finditer(words.text)]
    if len(found) < _MIN_STAMPS:
        return [], []
    logs, stamps = [], []
    times = np.unique(words.starts.searchsorted(found, "right") - 1)
    for some in clusters(times, _LONGEST_ENTRY, _MIN_STAMPS):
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


def _code_and_tables(words: Words, ignored: list[Span]) -> list[Span]:
    """Returns the spans of mostly numbers, symbols and names, ignoring ``passed_over``."""
    is_listed_name = words.is_capitalised & words.followed_by(",;")
    # Each word is of one of these kinds, numbered as in _WORD_SCORES.
    kinds = words.is_capitalised.view(np.uint8) + is_listed_name
    kinds += 3 * words.is_number.view(np.uint8)
    scores = _WORD_SCORES.take(kinds)
    marks = _mark_scores(words)
    scores += marks
    if marks.sum() > _MIN_SCORE:
        scores[is_listed(_KEYWORDS, words.codes)] += _KEYWORD
        in_capitals = words.tokens.kinds.take(words.ends - 1) == ch.UPPER
        if 3 * np.count_nonzero(in_capitals) < 2 * len(words):
            scores[in_capitals & is_listed(_SQL_KEYWORDS, words.codes)] += 2 * _KEYWORD
    for start, end in ignored:
        scores[start:end] = 0
    return high_scoring(scores, _MIN_SCORE)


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
    return np.minimum(np.bincount(owners, scores, len(words)), _MAX_FOR_MARKS)


# --- All the detectors

WORD_LISTS = "word lists"


def may_hold_non_prose(words: Words, function_codes: Codes) -> bool:
    """A quick test that most prose fails. It also works on several texts joined."""
    return len(words) > 0 and bool(
        _may_have_timestamps(words)
        or _reference_lists(words)
        or _may_have_fields(words)
        or _code_and_tables(words, [])
        or _may_be_filler(words, function_codes)
    )


def not_prose(words: Words, function_codes: Codes) -> dict[str, list[Span]]:
    """Returns the spans of non-prose by kind. Where two overlap, the first kind wins."""
    if not len(words):
        return {}
    logs, stamps = _logs_and_timestamps(words)
    lorem_scores = np.where(is_listed(_LOREM, words.codes), _IN_LOREM, _NOT_IN_LOREM)
    return {
        "logs": logs,
        TIME_STAMPS: stamps,
        "reference lists": _reference_lists(words),
        "form fields": _form_fields(words),
        "code, tables or lists": _code_and_tables(words, stamps),
        "filler": [*high_scoring(lorem_scores, _MIN_LOREM), *_gibberish(words)],
        "repetition": _repetition(words),
        WORD_LISTS: _word_lists(words, function_codes),
    }
