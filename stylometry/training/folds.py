"""Parts training problems into what is learnt from and what is tried, with nothing in common."""

import random
from collections import defaultdict
from collections.abc import Sequence

Split = tuple[list[int], list[int]]
"""The numbers of the problems to learn from, and of those to try."""
AUTHOR_FOLDS = 5
_FEWEST_AUTHORS = 4


def splits_by_author(authors: Sequence[tuple[str, str]], seed: int) -> tuple[int, list[Split]]:
    """The number of folds, and splits that try each problem once. It has two ``authors``.

    Problems by two authors tie all the authors together, so no set of problems stands apart from
    the rest. Instead the authors are dealt into folds, and a problem is tried by what was learnt
    without the folds of either of its authors.
    """
    names = sorted({name for pair in authors for name in pair})
    if len(names) < _FEWEST_AUTHORS:
        return 0, []
    random.Random(seed).shuffle(names)
    fold_of = {name: number % AUTHOR_FOLDS for number, name in enumerate(names)}
    touched = [frozenset(fold_of[name] for name in pair) for pair in authors]
    tried = defaultdict(list)
    for number, folds in enumerate(touched):
        tried[folds].append(number)
    splits = [
        ([number for number, own in enumerate(touched) if not own & folds], numbers)
        for folds, numbers in tried.items()
    ]
    return min(len(names), AUTHOR_FOLDS), splits


def splits_of(folds: Sequence[Sequence[int]]) -> list[Split]:
    """Each fold is tried by what was learnt from the others."""
    return [([n for other in folds if other is not fold for n in other], [*fold]) for fold in folds]
