"""The habits that part a text's first two candidates, and on which side the text falls.

The ranking weighs thousands of features together, so these only
show where the candidates differ most plainly, and do not add up to its score.
"""

import heapq
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from samehand.stylometry.attribution.texts import CleanedText
from samehand.stylometry.evidence.concordance import Side
from samehand.stylometry.evidence.habits import Habit, shared_habits
from samehand.stylometry.evidence.usage import Usage
from samehand.stylometry.text.chunking import sampled

MOST_TEXTS = 50
"""A run gives reasons for so many questioned texts. `explain` gives them for any."""
_WORKS, _CHARACTERS, _STRETCHES = 20, 40_000, 8
_FOR_FIRST, _FOR_SECOND = 6, 3


class CandidateExcerpt(NamedTuple):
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


def excerpt_of(text: CleanedText) -> CandidateExcerpt:
    """A candidate's text, or passages from all over a long one."""
    return CandidateExcerpt(
        text.facts.digest, text.facts.work, sampled(text.text, _CHARACTERS, _STRETCHES)
    )


def standing_for(excerpts: Iterable[CandidateExcerpt]) -> list[CandidateExcerpt]:
    """What stands for one candidate: equal shares of up to twenty of their texts."""
    chosen = list({each.digest: each for each in heapq.nsmallest(_WORKS, excerpts)}.values())
    share = _CHARACTERS // max(len(chosen), 1)
    return [each._replace(text=sampled(each.text, share, _STRETCHES // 2)) for each in chosen]


def reasons_for(
    text: CleanedText, candidates: Sequence[Sequence[CandidateExcerpt]], families: tuple[str, ...]
) -> Reasons:
    """``candidates`` has what `standing_for` gave for the first and for the second."""
    named = [[("", sampled(text.text, _CHARACTERS, _STRETCHES))]]
    named += [sorted((each.work, each.text) for each in own) for own in candidates]
    sides = [Side(texts) for texts in named]
    habits = shared_habits(sides, Usage(text.facts.language), families, _FOR_FIRST)
    return Reasons(habits.agreeing, habits.differing[:_FOR_SECOND])


def _row(habit: Habit, author: str) -> dict[str, Any]:
    rates = (round(use.rate, 2) for use in habit.uses)
    return {
        "habit": habit.words,
        "favours": author,
        "per_thousand_words": dict(zip(("text", "first", "second"), rates, strict=True)),
        "example": next(list(use.example) for use in habit.uses if use.example),
    }
