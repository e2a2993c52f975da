"""Detects reference lists that have no heading."""

import re
from bisect import bisect_left

import numpy as np
import regex

from samehand.stylometry.prose.edges import SENTENCE_END
from samehand.stylometry.prose.spans import high_scoring, merged
from samehand.stylometry.prose.words import Span, Words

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
# What each word says for a list of references. A title's plain words are made up for by the rest.
_PLAIN, _CAPITALISED, _NUMBER, _BEFORE_MARK, _YEAR_SCORE, _AUTHOR_SCORE = -0.4, 0, 0.3, 0.3, 1.5, 3
_LEAST_SCORE = 7.0
_LONGEST_ENTRY = 45
_LONGEST_TAIL = 25
_FEWEST_ENTRIES = 2
_FEWEST_MARKS_A_WORD = 0.25


def reference_lists(words: Words) -> list[Span]:
    """Returns the spans that are dense with authors' names, years and punctuation."""
    numbers = words.is_number.nonzero()[0]
    if len(numbers) < _FEWEST_ENTRIES:
        return []
    sizes = words.ends.take(numbers) - words.starts.take(numbers)
    years = [n for n in numbers[sizes >= 4].tolist() if _YEAR.fullmatch(words.string(n))]
    if len(years) < _FEWEST_ENTRIES or min(np.diff(years)) > _LONGEST_ENTRY:
        return []
    authors = _authors_near(words, years)
    if len(authors) < _FEWEST_ENTRIES:
        return []
    marked = words.followed_by(".,:;()")
    scores = np.where(words.is_plain, _PLAIN, _CAPITALISED) + np.where(marked, _BEFORE_MARK, 0)
    scores[numbers] += _NUMBER
    scores[years] += _YEAR_SCORE
    scores[authors] += _AUTHOR_SCORE
    spans = []
    for start, end in high_scoring(scores, _LEAST_SCORE):
        its_authors, its_years = _within(authors, start, end), _within(years, start, end)
        if min(len(its_authors), len(its_years)) < _FEWEST_ENTRIES:
            continue
        start = its_authors[0]
        if start and words.is_number[start - 1] and len(words.string(start - 1)) < 3:
            start -= 1
        end = _end_of_entry(words, max(its_years[-1], its_authors[-1]), end)
        if marked[start:end].mean() >= _FEWEST_MARKS_A_WORD:
            spans.append((start, end))
    return spans


def _within(places: list[int], start: int, end: int) -> list[int]:
    return places[bisect_left(places, start) : bisect_left(places, end)]


def _authors_near(words: Words, years: list[int]) -> list[int]:
    """Returns the positions of names in citation form that come shortly before a year."""
    places = []
    for start, end in merged((max(year - _LONGEST_ENTRY, 0), year + 1) for year in years):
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
