"""Clusters works and questioned texts by likeness, without regard to who wrote them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from samehand.stylometry.attribution.parts import Counted
from samehand.stylometry.attribution.plan import Plan
from samehand.stylometry.attribution.ranker import Ranker
from samehand.stylometry.attribution.texts import Facts
from samehand.stylometry.features.space import CountRows

MOST_QUESTIONED, _MOST_LEAVES = 20, 70


class Leaf(NamedTuple):
    """A work, an author or a questioned text in the tree."""

    label: str
    author: str
    """Empty for a questioned text."""


class Tree(NamedTuple):
    """A dendrogram, ready to be drawn."""

    leaves: list[Leaf]
    """In the order in which they are drawn."""
    forks: list[list[tuple[float, float]]]
    """Each is a line through points of (distance, place among the leaves)."""


def grow_tree(
    plan: Plan,
    facts: Iterable[Facts],
    parts: Iterable[Counted],
    questioned: Mapping[str, CountRows],
    ranker: Ranker,
) -> Tree:
    """Clusters the candidates' works with the questioned texts.

    A leaf is a work; where works are too many, an author, of those that score best.
    """
    works = {plan.shares[f.key].work: f.work for f in sorted(facts) if f.key in plan.shares}
    space, scores = ranker.space, list(map(ranker.scores, questioned.values()))
    best = np.max(scores, axis=0) if scores else np.zeros(len(plan.authors))
    shown = set(np.argsort(-best, kind="stable")[:_MOST_LEAVES].tolist())
    totals: dict[Leaf, CountRows] = defaultdict(lambda: np.zeros(len(space.rates), np.uint32))
    for part in parts:
        if part.share.author in shown:
            author = plan.authors[part.share.author]
            label = works[part.share.work] if len(works) <= _MOST_LEAVES else author
            totals[Leaf(label, author)] += part.counts
    totals |= {Leaf(id, ""): counts for id, counts in questioned.items()}

    leaves = sorted(totals)
    vectors = space.vectors(np.array([totals[leaf] for leaf in leaves]))
    distances = np.maximum(1 - space.products(vectors, vectors).mean(axis=0), 0)
    links = hierarchy.linkage(squareform(distances, checks=False), "average")
    drawn = hierarchy.dendrogram(links, no_plot=True)
    # SciPy sets its leaves at 5, 15, 25 and so on.
    forks = [
        [(float(distance), (at - 5) / 10) for distance, at in zip(across, down, strict=True)]
        for across, down in zip(drawn["dcoord"], drawn["icoord"], strict=True)
    ]
    return Tree([leaves[index] for index in drawn["leaves"]], forks)
