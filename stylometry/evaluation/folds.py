"""Cross-validation folds that share no text, or no author."""

import random
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

import numpy as np

Split = tuple[list[int], list[int]]
"""The indices of the training problems, and of the test problems."""
_AUTHOR_FOLDS = 5
_MIN_AUTHORS = 4

# No folds are made if one group has more than this share of the problems.
_LARGEST_GROUP = 0.8


def linked_groups(texts: Sequence[Collection[Hashable]]) -> list[list[int]]:
    """Returns the connected components of items that share a text, as lists of indices."""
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


def splits_by_author(authors: Sequence[tuple[str, str]], seed: int) -> tuple[int, list[Split]]:
    """Returns the number of folds, and splits that test each problem once.

    ``authors`` has each problem's two authors. Different-author problems connect all the authors,
    so the problems cannot be partitioned. The authors are partitioned instead, and a problem is
    tested after training without the folds of either of its authors.
    """
    names = sorted({name for pair in authors for name in pair})
    if len(names) < _MIN_AUTHORS:
        return 0, []
    random.Random(seed).shuffle(names)
    fold_of = {name: number % _AUTHOR_FOLDS for number, name in enumerate(names)}
    touched = [frozenset(fold_of[name] for name in pair) for pair in authors]
    by_folds = defaultdict(list)
    for number, folds in enumerate(touched):
        by_folds[folds].append(number)
    splits = [
        ([number for number, own in enumerate(touched) if not own & folds], numbers)
        for folds, numbers in by_folds.items()
    ]
    return min(len(names), _AUTHOR_FOLDS), splits


def splits_from_folds(folds: Sequence[Sequence[int]]) -> list[Split]:
    """Returns a split for each fold, which tests on it and trains on the others."""
    return [([n for other in folds if other is not fold for n in other], [*fold]) for fold in folds]
