"""Clusters works and questioned texts by likeness, without regard to who wrote them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from samehand.stylometry.attribution.candidates import CandidateRoster, Ranking
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.counts import Counts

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
