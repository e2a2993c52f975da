"""The C4.5 decision tree and the PART rule learner."""

from abc import ABCMeta, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from samehand.stylometry.estimators.splits import (
    PRUNING_MARGIN,
    TOLERANCE,
    Cases,
    TrainingSet,
    TreeSplit,
    argmax_first,
    total_entropy,
)

_NUMBERS_OR_NAN = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class TreeLearner(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """The base of the classifiers that grow C4.5 trees."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "confidence": [Interval(Real, 0, 0.5, closed="right")],
        "min_cases": [Interval(Integral, 1, None, closed="left")],
        "nominal": [StrOptions({"all"}), "array-like", None],
    }

    def __init__(
        self,
        *,
        confidence: float = 0.25,
        min_cases: int = 2,
        nominal: Literal["all"] | Sequence[int] | None = None,
    ) -> None:
        self.confidence = confidence
        self.min_cases = min_cases
        self.nominal = nominal

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learns from the rows ``X`` and their classes ``y``."""
        self._validate_params()
        values, labels = validate_data(self, X, y, **_NUMBERS_OR_NAN)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        training = TrainingSet(
            values,
            classes,
            nominal=self._nominal_mask(),
            min_cases=self.min_cases,
            confidence=self.confidence,
        )
        self._learn(training)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each row's probability of each class in ``classes_``."""
        check_is_fitted(self)
        return self._probabilities(validate_data(self, X, reset=False, **_NUMBERS_OR_NAN))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Each row's likeliest class."""
        winners = argmax_first(self.predict_proba(X).T)
        return self.classes_[winners]

    def describe(self, feature_names: Sequence[str] | None = None) -> str:
        """The fitted model as text. Each leaf shows its class and (cases/errors) in training."""
        check_is_fitted(self)
        if feature_names is None:
            numbered = [f"x{feature}" for feature in range(self.n_features_in_)]
            feature_names = getattr(self, "feature_names_in_", numbered)
        return "\n".join(self._lines(feature_names))

    def _nominal_mask(self) -> np.ndarray:
        mask = np.full(self.n_features_in_, isinstance(self.nominal, str))
        if self.nominal is not None and not isinstance(self.nominal, str):
            try:
                mask[list(self.nominal)] = True
            except IndexError:
                raise ValueError(
                    f"nominal must list columns from 0 to {len(mask) - 1}, got {self.nominal!r}"
                ) from None
        return mask

    def _describe_leaf(self, counts: np.ndarray, fallback: np.ndarray) -> str:
        winner = self.classes_[argmax_first(counts if counts.any() else fallback)]
        return f"{winner} ({counts.sum():g}/{counts.sum() - counts.max():g})"

    @abstractmethod
    def _learn(self, training: TrainingSet) -> None: ...

    @abstractmethod
    def _probabilities(self, values: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _lines(self, names: Sequence[str]) -> list[str]: ...

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


@dataclass(slots=True, eq=False)
class Node:
    """A leaf, or a test with a child for each branch. ``counts`` are of its cases, by class."""

    counts: np.ndarray
    split: TreeSplit | None = None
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

    Examples
    --------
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
                    # A branch without training cases uses its parent's distribution.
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
    """The best of the subtree, a leaf and the largest branch, with its expected errors."""
    leaf = Node(training.counts(cases))
    as_leaf = training.expected_errors(leaf.counts)
    if node.split is None:
        return leaf, as_leaf
    subsets, shares = training.divide(cases, node.split)
    pruned = [_prune(training, *pair) for pair in zip(node.children, subsets, strict=True)]
    children = [child for child, _ in pruned]
    as_tree = sum(errors for _, errors in pruned)
    largest = children[-1 - argmax_first(shares[::-1])]  # Of equals, Weka too takes the last.
    as_branch = _expected_errors(training, largest, cases)
    if as_leaf <= min(as_tree, as_branch) + PRUNING_MARGIN:
        return leaf, as_leaf
    if as_branch <= as_tree + PRUNING_MARGIN:
        return _prune(training, largest, cases)
    return Node(leaf.counts, node.split, shares, children), as_tree


def _expected_errors(training: TrainingSet, node: Node, cases: Cases) -> float:
    """Returns the subtree's estimated errors if it received ``cases``."""
    if node.split is None:
        return training.expected_errors(training.counts(cases))
    subsets, _ = training.divide(cases, node.split)
    pairs = zip(node.children, subsets, strict=True)
    return sum(_expected_errors(training, child, subset) for child, subset in pairs)


class RuleCondition(NamedTuple):
    """That a row takes one ``branch`` of a test."""

    split: TreeSplit
    branch: int
    shares: np.ndarray


class DecisionRule(NamedTuple):
    """Conditions that must all hold, and the class counts of the cases that they cover."""

    conditions: tuple[RuleCondition, ...]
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
        self.rules_: list[DecisionRule] = []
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


def _best_rule(training: TrainingSet, cases: Cases) -> DecisionRule:
    """The path to the partial tree's biggest leaf. It has no condition if the tree is a leaf."""
    leaf = DecisionRule((), training.counts(cases))
    split = training.best_split(cases)
    if split is None:
        return leaf
    subsets, shares = training.divide(cases, split)
    counts = np.array([training.counts(subset) for subset in subsets])
    sizes = counts.sum(axis=1)
    big_enough = np.flatnonzero(sizes >= training.min_cases - TOLERANCE).tolist()
    expanded: dict[int, DecisionRule] = {}
    # The purest subsets first: they are the likeliest to end as one leaf, and so a general rule.
    for branch in sorted(big_enough, key=lambda b: round(total_entropy(counts[b]) / sizes[b], 9)):
        expanded[branch] = _best_rule(training, subsets[branch])
        if expanded[branch].conditions:
            break
    else:
        as_tree = sum(map(training.expected_errors, counts))
        if training.expected_errors(leaf.counts) <= as_tree + PRUNING_MARGIN:
            return leaf
    branches = sorted(expanded)
    branch = branches[argmax_first(np.array([expanded[b].counts.sum() for b in branches]))]
    conditions, leaf_counts = expanded[branch]
    return DecisionRule((RuleCondition(split, branch, shares), *conditions), leaf_counts)
