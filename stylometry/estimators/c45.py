"""Quinlan's C4.5 decision tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from samehand.stylometry.estimators.information import first_best
from samehand.stylometry.estimators.splits import PRUNING_MARGIN, Cases, Split, TrainingSet
from samehand.stylometry.estimators.tree_learner import TreeLearner


@dataclass(slots=True, eq=False)
class Node:
    """A leaf, or a test with a child for each branch. ``counts`` are of its cases, by class."""

    counts: np.ndarray
    split: Split | None = None
    shares: np.ndarray = field(default_factory=lambda: np.empty(0))
    children: list["Node"] = field(default_factory=list)

    def training_errors(self) -> float:
        """The weight of the training cases that this subtree gets wrong."""
        if self.split is None:
            return float(self.counts.sum() - self.counts.max())
        return sum(child.training_errors() for child in self.children)


class C45Classifier(TreeLearner):
    """C4.5, release 8 (Quinlan 1993, 1996).

    Tests are chosen by gain ratio, a nominal feature gets a branch for each category, and the
    tree is pruned by estimated errors, with subtree raising. NaN is a missing value.

    Parameters
    ----------
    confidence : the confidence level of the error estimate; a lower one prunes more.
    min_cases : a test must send this many cases down at least two of its branches.
    nominal : the columns whose numbers stand for unordered categories, or ``"all"``.

    >>> X, y = [[0], [0], [1], [1], [2], [2]], list("aabbaa")
    >>> print(C45Classifier(nominal="all").fit(X, y).describe(["upon"]))
    upon = 0: a (2/0)
    upon = 1: b (2/0)
    upon = 2: a (2/0)
    """

    def _learn(self, training: TrainingSet) -> None:
        cases = Cases.all_of(training.values)
        self.tree_, _ = _prune(training, _grow(training, cases), cases)

    def _probabilities(self, values: np.ndarray) -> np.ndarray:
        result = np.zeros((len(values), len(self.classes_)))
        pending = [(self.tree_, Cases.all_of(values))]
        while pending:
            node, cases = pending.pop()
            staying = np.ones(len(cases.rows))
            if node.split is not None:
                taken = node.split.branches(values, cases.rows, node.shares)
                for child, branch in zip(node.children, taken.T, strict=True):
                    # A branch that no training case took is answered by the node above it.
                    if child.counts.any() and branch.any():
                        pending.append((child, cases.scaled(branch)))
                        staying -= branch
            weights = cases.weights * staying.clip(min=0)
            result[cases.rows] += np.outer(weights, node.counts / node.counts.sum())
        return result

    def _lines(self, names: Sequence[str]) -> list[str]:
        def below(node: Node, indent: str) -> Iterator[str]:
            if node.split is None:
                return
            for branch, child in enumerate(node.children):
                test = indent + node.split.describe(branch, names[node.split.feature])
                leaf = self._describe_leaf(child.counts, node.counts)
                yield test if child.split else f"{test}: {leaf}"
                yield from below(child, indent + "|   ")

        root = self.tree_
        return list(below(root, "")) or [self._describe_leaf(root.counts, root.counts)]


def _grow(training: TrainingSet, cases: Cases) -> Node:
    leaf = Node(training.counts(cases))
    split = training.best_split(cases)
    if split is None:
        return leaf
    subsets, shares = training.divide(cases, split)
    node = Node(leaf.counts, split, shares, [_grow(training, subset) for subset in subsets])
    return node if node.training_errors() < leaf.training_errors() - 1e-3 else leaf


def _prune(training: TrainingSet, node: Node, cases: Cases) -> tuple[Node, float]:
    """The best of the subtree, a leaf and the busiest branch, with its expected errors."""
    leaf = Node(training.counts(cases))
    as_leaf = training.expected_errors(leaf.counts)
    if node.split is None:
        return leaf, as_leaf
    subsets, shares = training.divide(cases, node.split)
    pruned = [_prune(training, *pair) for pair in zip(node.children, subsets, strict=True)]
    children = [child for child, _ in pruned]
    as_tree = sum(errors for _, errors in pruned)
    busiest = children[-1 - first_best(shares[::-1])]  # Of equals, Weka too takes the last.
    as_branch = _expected_errors(training, busiest, cases)
    if as_leaf <= min(as_tree, as_branch) + PRUNING_MARGIN:
        return leaf, as_leaf
    if as_branch <= as_tree + PRUNING_MARGIN:
        return _prune(training, busiest, cases)
    return Node(leaf.counts, node.split, shares, children), as_tree


def _expected_errors(training: TrainingSet, node: Node, cases: Cases) -> float:
    """Of the subtree as it stands, were it to receive ``cases``."""
    if node.split is None:
        return training.expected_errors(training.counts(cases))
    subsets, _ = training.divide(cases, node.split)
    pairs = zip(node.children, subsets, strict=True)
    return sum(_expected_errors(training, child, subset) for child, subset in pairs)
