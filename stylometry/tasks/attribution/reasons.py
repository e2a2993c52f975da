"""Explains an attribution: the habits that separate the top two candidates, and a tree of texts.

The habits only show where the candidates differ most plainly. They do not add up to the score,
which weighs thousands of features.
"""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.explanation.base_rates import BaseRates
from samehand.stylometry.explanation.concordance import Side
from samehand.stylometry.explanation.habits import Habit, shared_habits
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.counts import Counts
from samehand.stylometry.tasks.attribution.candidates import CandidateRoster, Ranking
from samehand.stylometry.tasks.attribution.texts import CleanedText
from samehand.stylometry.text.splitting import sampled

MAX_TEXTS = 50
"""The number of questioned texts for which a run gives reasons."""
# A candidate is represented by this many works and characters, in evenly spread passages.
_WORKS = 20
_CHARACTERS = 40_000
_PASSAGES = 8
_FOR_FIRST, _FOR_SECOND = 6, 3  # The habits shown in favour of each.


class CandidateExcerpt(NamedTuple):
    """A sample of one of a candidate's texts. It sorts by content."""

    digest: int
    work: str
    text: str


class Reasons(NamedTuple):
    """The habits that favour each candidate, with uses for the text, the first and the second."""

    for_first: list[Habit]
    for_second: list[Habit]

    def rows(self, first: str, second: str) -> list[dict[str, Any]]:
        """Returns the ``reasons`` of ``attributions.jsonl``, given the two candidates' names."""
        return [
            _habit_row(habit, author)
            for author, habits in zip((first, second), self, strict=True)
            for habit in habits
        ]


def excerpt_of(text: CleanedText) -> CandidateExcerpt:
    excerpt = sampled(text.text, _CHARACTERS, _PASSAGES)
    return CandidateExcerpt(text.facts.digest, text.facts.work, excerpt)


def sample_excerpts(excerpts: Iterable[CandidateExcerpt]) -> list[CandidateExcerpt]:
    """Samples a candidate's texts: equal shares of up to `_WORKS` of them."""
    chosen = list({each.digest: each for each in heapq.nsmallest(_WORKS, excerpts)}.values())
    share = _CHARACTERS // max(len(chosen), 1)
    return [each._replace(text=sampled(each.text, share, _PASSAGES // 2)) for each in chosen]


def reasons_for(
    text: CleanedText, candidates: Sequence[Sequence[CandidateExcerpt]], families: tuple[str, ...]
) -> Reasons:
    """Finds the habits. ``candidates`` has the `sample_excerpts` of the first and of the second."""
    named = [[("", sampled(text.text, _CHARACTERS, _PASSAGES))]]
    named += [sorted((each.work, each.text) for each in own) for own in candidates]
    sides = [Side(texts) for texts in named]
    habits = shared_habits(sides, BaseRates(text.facts.language), families, _FOR_FIRST)
    return Reasons(habits.agreeing, habits.differing[:_FOR_SECOND])


def _habit_row(habit: Habit, author: str) -> dict[str, Any]:
    rates = (round(use.rate, 2) for use in habit.uses)
    return {
        "habit": habit.words,
        "favours": author,
        "per_thousand_words": dict(zip(("text", "first", "second"), rates, strict=True)),
        "example": next(list(use.example) for use in habit.uses if use.example),
    }


# --- The tree

MAX_QUESTIONED = 20
_MAX_LEAVES = 70


class Leaf(NamedTuple):
    """A work, an author or a questioned text in the tree."""

    label: str
    author: str
    """Empty for a questioned text."""


class TextTree(NamedTuple):
    """A dendrogram, ready to be drawn."""

    leaves: list[Leaf]
    """In the order in which they are drawn."""
    merges: list[list[tuple[float, float]]]
    """Each is a line through points of (distance, place among the leaves)."""


def leaves_shown(
    roster: CandidateRoster, rankings: Iterable[Ranking]
) -> dict[tuple[str, str], Leaf]:
    """Returns the leaf of each candidate's text that is in the tree, by `TextSummary.key`.

    A leaf is a work. If there are too many works, the leaves are the best-scoring authors.
    """
    if len(set(roster.works.values())) <= _MAX_LEAVES:
        return {key: Leaf(work, key[0]) for key, work in roster.works.items()}
    matches = sorted((-each.log10_lr, each.author) for some in rankings for each in some.matches)
    best = list(dict.fromkeys(author for _, author in matches)) or list(roster.authors)
    shown = set(best[:_MAX_LEAVES])
    return {key: Leaf(key[0], key[0]) for key in roster.works if key[0] in shown}


def grow_tree(counts: Mapping[Leaf, Counts], comparer: Comparer) -> TextTree:
    """Clusters the leaves by average linkage of their cosine distances."""
    # Here, since they would slow the start of every job.
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    leaves = sorted(counts)
    profiles = comparer.profiles(Counts.stack([counts[leaf] for leaf in leaves]))
    distances = np.maximum(1 - comparer.mean_cosines(profiles, profiles), 0).round(4)
    links = hierarchy.linkage(squareform(distances, checks=False), "average")
    drawn = hierarchy.dendrogram(links, no_plot=True)
    # SciPy sets its leaves at 5, 15, 25 and so on.
    merges = [
        [(float(distance), (at - 5) / 10) for distance, at in zip(across, down, strict=True)]
        for across, down in zip(drawn["dcoord"], drawn["icoord"], strict=True)
    ]
    return TextTree([leaves[index] for index in drawn["leaves"]], merges)
