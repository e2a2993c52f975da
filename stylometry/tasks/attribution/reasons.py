"""Explains an attribution: the habits that decide it, and a tree of the texts."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.evidence.concordance import Side
from samehand.stylometry.evidence.habits import Habit, shared_habits
from samehand.stylometry.evidence.usage import Usage
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.counts import Counts
from samehand.stylometry.tasks.attribution.candidates import CandidateRoster, Ranking
from samehand.stylometry.tasks.attribution.texts import CleanedText
from samehand.stylometry.text.splitting import sampled

# --- The habits that part a text's first two candidates, and on which side the text falls.
# The ranking weighs thousands of features together, so these only
# show where the candidates differ most plainly, and do not add up to its score.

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


# --- Clusters works and questioned texts by likeness, without regard to who wrote them.

MOST_QUESTIONED, _MOST_LEAVES = 20, 70


class Leaf(NamedTuple):
    """A work, an author or a questioned text in the tree."""

    label: str
    author: str
    """Empty for a questioned text."""


class TextTree(NamedTuple):
    """A dendrogram, ready to be drawn."""

    leaves: list[Leaf]
    """In the order in which they are drawn."""
    forks: list[list[tuple[float, float]]]
    """Each is a line through points of (distance, place among the leaves)."""


def leaves_shown(
    roster: CandidateRoster, rankings: Iterable[Ranking]
) -> dict[tuple[str, str], Leaf]:
    """By `TextSummary.key`, the leaf of each candidate's text that is in the tree.

    A leaf is a work; where works are too many, an author, of those that score best.
    """
    if len(set(roster.works.values())) <= _MOST_LEAVES:
        return {key: Leaf(work, key[0]) for key, work in roster.works.items()}
    matches = sorted((-each.log10_lr, each.author) for some in rankings for each in some.matches)
    best = list(dict.fromkeys(author for _, author in matches)) or list(roster.authors)
    shown = set(best[:_MOST_LEAVES])
    return {key: Leaf(key[0], key[0]) for key in roster.works if key[0] in shown}


def grow_tree(counts: Mapping[Leaf, Counts], comparer: Comparer) -> TextTree:
    """Clusters the leaves by average linkage of their cosine distances."""
    # Here, since they would slow the start of every job.
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    leaves = sorted(counts)
    profiles = comparer.profiles(Counts.stack([counts[leaf] for leaf in leaves]))
    distances = np.maximum(1 - comparer.likeness(profiles, profiles), 0).round(4)
    links = hierarchy.linkage(squareform(distances, checks=False), "average")
    drawn = hierarchy.dendrogram(links, no_plot=True)
    # SciPy sets its leaves at 5, 15, 25 and so on.
    forks = [
        [(float(distance), (at - 5) / 10) for distance, at in zip(across, down, strict=True)]
        for across, down in zip(drawn["dcoord"], drawn["icoord"], strict=True)
    ]
    return TextTree([leaves[index] for index in drawn["leaves"]], forks)
