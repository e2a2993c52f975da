"""Cross-validation folds between which no text is shared."""

import random
from collections.abc import Collection, Hashable, Sequence

import numpy as np

_LARGEST_GROUP = 0.8


def linked_groups(texts: Sequence[Collection[Hashable]]) -> list[list[int]]:
    """Groups the problems that share a text, directly or through other problems."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first_use: dict[Hashable, int] = {}
    links = [(at, first_use.setdefault(text, at)) for at, own in enumerate(texts) for text in own]
    users, firsts = np.array(links, np.int32).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), (users, firsts)), shape=(len(texts), len(texts)))
    groups: dict[int, list[int]] = {}
    for index, label in enumerate(connected_components(graph, directed=False)[1]):
        groups.setdefault(label, []).append(index)
    return list(groups.values())


def grouped_folds(
    texts: Sequence[Collection[Hashable]], truth: Sequence[bool], count: int, seed: int
) -> list[list[int]] | None:
    """Returns up to ``count`` folds of similar size that share no text.

    Returns None if one group dominates, or if a training split would lack a class.
    """
    groups = linked_groups(texts)
    if not groups or max(map(len, groups)) > _LARGEST_GROUP * len(texts):
        return None
    random.Random(seed).shuffle(groups)
    folds: list[list[int]] = [[] for _ in range(min(count, len(groups)))]
    for group in sorted(groups, key=len, reverse=True):
        min(folds, key=len).extend(group)
    sames = truth.count(True)
    for fold in folds:
        held = [truth[index] for index in fold].count(True)
        if held == sames or len(fold) - held == len(truth) - sames:
            return None
    return folds
