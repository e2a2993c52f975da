"""The habits that part a text's first two candidates, and on which side the text falls.

The ranking weighs thousands of features together, so these only
show where the candidates differ most plainly, and do not add up to its score.
"""

import heapq
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.attribution.texts import Text
from samehand.stylometry.evidence.choosing import Habit, strongest
from samehand.stylometry.evidence.concordance import Side
from samehand.stylometry.evidence.tallies import Kind, Tally, gaps
from samehand.stylometry.features.counting import count, most_frequent, table
from samehand.stylometry.features.views import VIEWS, views_of
from samehand.stylometry.text.chunking import sampled
from samehand.stylometry.text.languages import function_codes
from samehand.stylometry.text.tokens import Tokens

MOST_TEXTS = 50
"""A run gives reasons for so many questioned texts. `explain` gives them for any."""
_WORKS, _CHARACTERS, _STRETCHES = 20, 40_000, 8
_FOR_FIRST, _FOR_SECOND = 6, 3
# The candidates differ by so many standard deviations, and the text's count is at least e times
# as likely at the one's rate as at the other's.
_APART, _LEAST_LEAN = 2.0, 1.0
# Added to each count, so that a habit which one candidate never shows is not impossible for them.
_UNSEEN = 0.5


class Excerpt(NamedTuple):
    """As much of a candidate's text as is compared. Sorts by content."""

    digest: int
    work: str
    text: str


class Reasons(NamedTuple):
    """Each habit has three uses: the text's, the first candidate's and the second's."""

    for_first: list[Habit]
    for_second: list[Habit]

    def rows(self, first: str, second: str) -> list[dict[str, Any]]:
        """As ``reasons`` in ``attributions.jsonl``. The arguments are the candidates' names."""
        return [
            _row(habit, author)
            for author, habits in zip((first, second), self, strict=True)
            for habit in habits
        ]


def excerpt_of(text: Text) -> Excerpt:
    """A candidate's text, or passages from all over a long one."""
    return Excerpt(text.facts.digest, text.facts.work, sampled(text.text, _CHARACTERS, _STRETCHES))


def standing_for(excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    """What stands for one candidate: equal shares of up to twenty of their texts."""
    chosen = list({each.digest: each for each in heapq.nsmallest(_WORKS, excerpts)}.values())
    share = _CHARACTERS // max(len(chosen), 1)
    return [each._replace(text=sampled(each.text, share, _STRETCHES // 2)) for each in chosen]


def reasons_for(
    text: Text, candidates: Sequence[Sequence[Excerpt]], families: tuple[str, ...]
) -> Reasons:
    """``candidates`` has what `standing_for` gave for the first and for the second."""
    named = [[("", sampled(text.text, _CHARACTERS, _STRETCHES))]]
    named += [sorted((each.work, each.text) for each in own) for own in candidates]
    known = (Tokens(each.text) for own in candidates for each in own)
    function = function_codes(text.facts.language, known)
    sides = [Side(texts, function) for texts in named]
    tallies = [_tally(name, sides) for name in views_of(families)]
    return Reasons(
        strongest(tallies, sides, 1, _FOR_FIRST), strongest(tallies, sides, -1, _FOR_SECOND)
    )


def _tally(name: str, sides: list[Side]) -> Tally:
    """A feature leans by the log ratio of two Poisson likelihoods of the text's count."""
    view = VIEWS[name]
    found = [view.find(side.reading) for side in sides]
    counted = [count(each.codes) for each in found]
    features = most_frequent(counted[1:], view.top)
    counts, totals = table(counted, features), np.array([[len(each.codes)] for each in found])
    first, second = (counts[1:] + _UNSEEN) / (totals[1:] + 1) * (totals[0] + 1)
    lean = counts[0] * np.log(first / second) - (first - second)
    worth = (gaps(counts[1:], totals[1:]) >= _APART) & (np.abs(lean) >= _LEAST_LEAN)
    kind, keys = Kind(name, view.title, view.family), [each.codes for each in found]
    return Tally(kind, found, [*keys], features, np.where(worth, lean, 0))


def _row(habit: Habit, author: str) -> dict[str, Any]:
    rates = (round(use.rate, 2) for use in habit.uses)
    return {
        "habit": habit.words,
        "favours": author,
        "per_thousand_words": dict(zip(("text", "first", "second"), rates, strict=True)),
        "example": next(list(use.example) for use in habit.uses if use.example),
    }
