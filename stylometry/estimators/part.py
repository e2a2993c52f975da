"""Frank and Witten's PART: a list of rules, each read off a partial C4.5 tree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samehand.stylometry.estimators.information import bits, first_best
from samehand.stylometry.estimators.splits import (
    PRUNING_MARGIN,
    ROUNDING,
    Cases,
    Split,
    TrainingSet,
)
from samehand.stylometry.estimators.tree_learner import TreeLearner


class Condition(NamedTuple):
    """That a row takes one ``branch`` of a test."""

    split: Split
    branch: int
    shares: np.ndarray


class Rule(NamedTuple):
    """Conditions that must all hold, and the class counts of the cases that they cover."""

    conditions: tuple[Condition, ...]
    counts: np.ndarray

    def coverage(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """1 or 0 for each row, or a share where a tested value is missing."""
        covered = np.ones(len(rows))
        for split, branch, shares in self.conditions:
            covered *= split.branches(values, rows, shares)[:, branch]
        return covered


class PARTClassifier(TreeLearner):
    """PART (Frank and Witten, *Generating Accurate Rule Sets Without Global Optimization*, 1998).

    It grows a pruned C4.5 tree only until a subtree survives pruning, makes the biggest leaf a
    rule, sets aside the cases that the rule covers, and starts again. The first rule that
    matches a row decides. The parameters are those of :class:`C45Classifier`.

    >>> X, y = [[value] for value in range(10)], list("aaaaaabbbb")
    >>> print(PARTClassifier().fit(X, y).describe(["upon"]))
    upon <= 5: a (6/0)
    otherwise: b (4/0)
    """

    def _learn(self, training: TrainingSet) -> None:
        self.rules_: list[Rule] = []
        cases = Cases.all_of(training.values)
        while cases.rows.size:
            rule = _best_rule(training, cases)
            self.rules_.append(rule)
            cases = cases.scaled(1 - rule.coverage(training.values, cases.rows))

    def _probabilities(self, values: np.ndarray) -> np.ndarray:
        result = np.zeros((len(values), len(self.classes_)))
        cases = Cases.all_of(values)
        for rule in self.rules_:
            covered = rule.coverage(values, cases.rows)
            result[cases.rows] += np.outer(cases.weights * covered, rule.counts / rule.counts.sum())
            cases = cases.scaled(1 - covered)
        return result

    def _lines(self, names: Sequence[str]) -> list[str]:
        lines = []
        for conditions, counts in self.rules_:
            tests = [
                split.describe(branch, names[split.feature]) for split, branch, _ in conditions
            ]
            premise = " and ".join(tests) or "otherwise"
            lines.append(f"{premise}: {self._describe_leaf(counts, counts)}")
        return lines


def _best_rule(training: TrainingSet, cases: Cases) -> Rule:
    """The path to the partial tree's biggest leaf. It has no condition if the tree is a leaf."""
    leaf = Rule((), training.counts(cases))
    split = training.best_split(cases)
    if split is None:
        return leaf
    subsets, shares = training.divide(cases, split)
    counts = np.array([training.counts(subset) for subset in subsets])
    sizes = counts.sum(axis=1)
    big_enough = np.flatnonzero(sizes >= training.min_cases - ROUNDING).tolist()
    expanded: dict[int, Rule] = {}
    # The purest subsets first: they are the likeliest to end as one leaf, and so a general rule.
    for branch in sorted(big_enough, key=lambda b: round(bits(counts[b]) / sizes[b], 9)):
        expanded[branch] = _best_rule(training, subsets[branch])
        if expanded[branch].conditions:
            break
    else:
        as_tree = sum(map(training.expected_errors, counts))
        if training.expected_errors(leaf.counts) <= as_tree + PRUNING_MARGIN:
            return leaf
    branches = sorted(expanded)
    branch = branches[first_best(np.array([expanded[b].counts.sum() for b in branches]))]
    conditions, leaf_counts = expanded[branch]
    return Rule((Condition(split, branch, shares), *conditions), leaf_counts)
