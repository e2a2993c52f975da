"""Compares all pairs of texts, cuts their tree into authors, and tests the groups' stability."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from scipy.special import expit

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText
from samehand.stylometry.explanation.base_rates import BaseRates
from samehand.stylometry.explanation.concordance import Side
from samehand.stylometry.explanation.habits import shared_habits
from samehand.stylometry.filtering.copies import text_digest
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.scorer import MISMATCHES
from samehand.stylometry.model.views import FAMILIES, PUNCTUATION
from samehand.stylometry.tasks.clustering.texts import Copies, find_copies
from samehand.stylometry.tasks.dendrogram import Dendrogram
from samehand.stylometry.text.splitting import sampled
from samehand.stylometry.verifier.in_process import PairVerifier

Labels = NDArray[np.intp]

WEIGHTS = {
    "constant": 1.33,
    "ratio": 3.87,
    "punctuation": -1.33,
    "subject": 0.33,
    "outside": -2.82,
    "median": 3.87,
    "size": -0.13,
    "separation": -1.32,
}
"""The coefficients of `RatioTree.merge_inputs`, from ``benchmarks/clusters.py --fit``."""
JOIN_ABOVE = 0.7
"""Joining two authors' texts costs over twice as much as splitting one author's."""
_NEIGHBOURS = 8  # A text's neighbours are the texts with its highest ratios.
_HUB_PENALTY = 0.5
_TYPICAL_IMPOSTOR = -0.5  # In log10 LR.
_PER_TENFOLD_TEXTS = 0.3


def _top_mean(ratios: Floats) -> Floats:
    """Returns the mean of the top `_NEIGHBOURS` along the last axis, padded if there are fewer."""
    padding = np.full((*ratios.shape[:-1], _NEIGHBOURS), _TYPICAL_IMPOSTOR, ratios.dtype)
    padded = np.concatenate([ratios, padding], axis=-1)
    return np.asarray(np.partition(padded, -_NEIGHBOURS)[..., -_NEIGHBOURS:].mean(axis=-1))


@dataclass(frozen=True, eq=False)
class RatioTree:
    """Nodes 0 to n - 1 are the texts, and merge f is node n + f. The closest merges come first."""

    merges: list[tuple[int, int]]
    scores: Floats
    """At each merge, the mean margin between its two sides."""

    @classmethod
    def grow(cls, ratios: Floats) -> "RatioTree":
        """Builds the tree by average linkage, from a square matrix of log10 LRs.

        A pair's margin is its ratio less a share of both texts' top ratios. This corrects for hubs:
        texts that are a little like many others.
        """
        if len(ratios) < 2:
            return cls([], np.empty(0))
        best = _top_mean(np.where(np.eye(len(ratios), dtype=bool), -np.inf, ratios))
        margins = ratios - _HUB_PENALTY * np.add.outer(best, best) / 2
        pairs = squareform(margins, checks=False).astype(np.float64)
        rows = linkage(pairs.max() - pairs, "average")
        return cls([(int(row[0]), int(row[1])) for row in rows], pairs.max() - rows[:, 2])

    def __len__(self) -> int:
        return len(self.merges) + 1

    @cached_property
    def texts_under(self) -> list[Labels]:
        """For each node, its texts from left to right."""
        under = list(np.arange(len(self))[:, None])
        for left, right in self.merges:
            under.append(np.concatenate([under[left], under[right]]))
        return under

    def branches(self) -> Iterator[int]:
        """Yields a hash of the set of texts under each merge, to compare merges between trees."""
        return (hash(np.sort(texts).tobytes()) for texts in self.texts_under[len(self) :])

    def merge_inputs(self, ratios: Floats, covariates: Floats) -> Floats:
        """Returns each merge's predictors of a single author, with a column for each of `WEIGHTS`.

        ``ratio`` is the mean log10 LR between the sides. ``punctuation`` and ``subject`` are the
        means of ``covariates``, which is shaped (text, text, 2). ``outside`` is the mean of the
        sides' best ratios with texts outside the merge, which is high among essays on one prompt.
        ``median`` is that of all pairs, up to 0: it is lowest where authors are many and a high
        ratio is most often chance. ``size`` is the log10 of the merge's number of texts.
        ``separation`` is how far the mean ratio within the looser side lies above ``ratio``, at
        this merge or at any below it. It is 0 where a side is one text.
        """
        ratios = ratios * (1 - np.eye(len(self), dtype=ratios.dtype))
        under, sums, rows = self.texts_under, dict(enumerate(ratios)), []
        gaps = [0.0] * len(self)
        median = min(np.median(squareform(ratios, checks=False)), 0) if self.merges else 0
        for node, (left, right) in enumerate(self.merges, len(self)):
            sides = np.stack([sums.pop(left), sums.pop(right)])
            sums[node], means = sides.sum(axis=0), sides / [[len(under[left])], [len(under[right])]]
            ratio = means[0, under[right]].mean()
            between = covariates[under[left][:, None], under[right]].mean(axis=(0, 1))
            outside = _top_mean(np.delete(means, under[node], axis=1)).mean()
            sizes = np.array([len(under[left]), len(under[right])])
            totals = np.array([sides[0, under[left]].sum(), sides[1, under[right]].sum()])
            gap = min(totals / (sizes * (sizes - 1))) - ratio if sizes.min() > 1 else 0
            gaps.append(max(gap, gaps[left], gaps[right]))
            rows.append([1, ratio, *between, outside, median, np.log10(sizes.sum()), gaps[node]])
        return np.reshape(rows, (-1, len(WEIGHTS)))

    def by_author(self, ratios: Floats, covariates: Floats, collection_size: int) -> Labels:
        """Returns each text's group. The texts may be one shard of a larger collection.

        A logistic regression on `merge_inputs` gives the probability that a pair across a merge is
        by one author. A group is everything under a merge where that exceeds `JOIN_ABOVE`. Merges
        within it may look doubtful, since their neighbours are the same author's other texts.
        """
        # The neighbours in other shards are unseen, and among more texts more are alike by chance.
        unseen = WEIGHTS["ratio"] * _PER_TENFOLD_TEXTS * np.log10(collection_size / len(self))
        probabilities = expit(
            self.merge_inputs(ratios, covariates) @ list(WEIGHTS.values()) - unseen
        )
        return self._groups((probabilities > JOIN_ABOVE).tolist())

    def cut(self, clusters: int) -> Labels:
        """Returns each text's group, after cutting the top merges to leave ``clusters`` groups."""
        return self._groups([merge < len(self) - clusters for merge in range(len(self.merges))])

    def _groups(self, joins: Sequence[bool]) -> Labels:
        """Labels each text by the highest merge above it for which ``joins`` is true."""
        labels = np.arange(len(self))
        for node in len(self) + np.flatnonzero(joins):
            labels[self.texts_under[node]] = node
        return np.unique(labels, return_inverse=True)[1]


# --- Grouping, and its stability

_BLOCK_TEXTS = 100
_MAX_DESCRIBED = 100  # Groups that get their habits.
_RESAMPLES = 50
_FEWER_RESAMPLES = 20  # Above `_MANY_TEXTS`.
_MANY_TEXTS = 100
_NOISE = 0.15  # The standard deviation of what a resample adds to each log10 LR.
_MAX_SPLIT = 8  # Sides of a split.
_MIN_SHARE = 0.1  # Of the texts, for a side to count.
_STABLE = 0.85
_SAMPLED_ACROSS = 2000


class Split(NamedTuple):
    """A cut near the tree's root, and the mean stability of the texts' sides."""

    labels: Labels
    stability: float


class Partition(NamedTuple):
    """The tree and groups of some texts, with their stability."""

    tree: RatioTree
    labels: Labels
    stability: Floats
    """For each group, its mean overlap (Jaccard) with the most similar group of a resample."""
    support: Floats
    """For each merge, the share of the resamples whose tree has that branch."""
    splits: list[Split]
    across: Floats
    """The log10 LRs of a sample of the pairs whose texts are in different groups."""

    def dendrogram(self) -> Dendrogram:
        """The tree with its support. Heights are in log10 LR, and the closest merge's is 1."""
        scores = self.tree.scores
        heights = 1 + scores.max(initial=-np.inf) - scores
        return Dendrogram(self.tree.merges, heights.tolist(), self.support.tolist())


class Neighbour(NamedTuple):
    """A text with one of the highest ratios to another."""

    id: str
    log10_lr: float | None
    cosine: float


class Grouping(NamedTuple):
    """The groups of a collection, or of one shard of it. Arrays are in the order of ``ids``."""

    ids: list[str]
    """The texts that are not copies."""
    copies: Copies
    partition: Partition
    neighbours: list[list[Neighbour]]
    cosines: Floats
    habits: dict[int, list[dict[str, Any]]]
    """The habits of the largest groups, by label."""


def group(
    texts: Iterable[CorpusText],
    verifier: PairVerifier,
    *,
    neighbours: int,
    clusters: int | None = None,
    collection_size: int | None = None,
) -> Grouping:
    """Compares all pairs of texts from `own_text`, and groups them.

    Each text's nearest ``neighbours`` are also verified. ``clusters`` fixes the number of groups,
    and `InputError` is raised if there are fewer distinct texts. Give ``collection_size`` if the
    texts are one shard of a larger collection.
    """
    # By content, so that the texts' names change nothing.
    texts = sorted(texts, key=lambda each: (text_digest(each.document.text), each.work))
    copies = find_copies({each.work: each.document.text for each in texts})
    ids = [each.work for each in texts if each.work not in copies.originals]
    documents = [each.document for each in texts if each.work not in copies.originals]
    if clusters and clusters > len(ids):
        raise InputError(f"--clusters {clusters}: there are only {len(ids)} distinct texts")
    contributions, cosines, subjects = all_pairs(
        [each.text for each in documents], verifier.comparer
    )
    found = partition(
        contributions, subjects, collection_size or len(ids), clusters, verifier.judge.settings.seed
    )

    ranked = np.argsort(-contributions.sum(axis=2), kind="stable")[:, : neighbours + 1].tolist()
    nearest = [[b for b in row if b != a][:neighbours] for a, row in enumerate(ranked)]
    pairs = sorted({(min(a, b), max(a, b)) for a, row in enumerate(nearest) for b in row})
    stated = verifier.ratios([([documents[a]], documents[b]) for a, b in pairs])
    ratios = dict(zip(pairs, stated, strict=True))

    def neighbour(a: int, b: int) -> Neighbour:
        return Neighbour(ids[b], ratios[min(a, b), max(a, b)], round(cosines[a, b].item(), 4))

    near = [[neighbour(a, b) for b in row] for a, row in enumerate(nearest)]
    habits, families = {}, verifier.judge.settings.families
    prose = np.array([each.text for each in documents], object)
    described = max(_MAX_DESCRIBED * len(ids) // (collection_size or len(ids)), 1)
    for label in np.argsort(-np.bincount(found.labels), kind="stable")[:described].tolist():
        inside, outside = prose[found.labels == label], prose[found.labels != label]
        habits[label] = group_habits(list(inside), list(outside), verifier.language, families)
    return Grouping(ids, copies, found, near, cosines, habits)


def all_pairs(texts: Sequence[str], comparer: Comparer) -> tuple[Floats, Floats, Floats]:
    """Returns three arrays over all pairs: log10 LR by family, cosine, and shared-subject logit.

    The first two are zero on the diagonal.
    """
    contributions = np.zeros((len(texts), len(texts), len(FAMILIES)), np.float32)
    cosines, subjects = np.zeros((2, len(texts), len(texts)), np.float32)
    spans = [slice(at, at + _BLOCK_TEXTS) for at in range(0, len(texts), _BLOCK_TEXTS)]
    blocks = [(span, comparer.of_texts([[text] for text in texts[span]])) for span in spans]
    for (rows, left), (columns, right) in combinations_with_replacement(blocks, 2):
        found = comparer.compare(left, right)
        # Scale the contributions so that they add up to the bounded ratio.
        total = found.contributions.sum(axis=2)
        scaled = found.contributions * (found.log10_lr / np.where(total, total, 1))[..., None]
        contributions[rows, columns], contributions[columns, rows] = scaled, scaled.swapaxes(0, 1)
        likeness = found.cosines.mean(axis=2)
        cosines[rows, columns], cosines[columns, rows] = likeness, likeness.T
        subject = found.mismatches[..., MISMATCHES.index("subject")]
        subjects[rows, columns], subjects[columns, rows] = subject, subject.T
    itself = np.diag_indices(len(texts))
    contributions[itself], cosines[itself] = 0, 0
    return contributions, cosines, subjects


def pair_covariates(contributions: Floats, subjects: Floats) -> Floats:
    """Returns each pair's punctuation ratio and subject logit, for `RatioTree.merge_inputs`.

    A subject's logit counts only up to where `verify` would warn of it, so that the chapters of one
    book gain nothing by their story.
    """
    return np.dstack([contributions[..., FAMILIES.index(PUNCTUATION)], subjects.clip(max=0)])


def partition(
    contributions: Floats,
    subjects: Floats,
    collection_size: int,
    clusters: int | None = None,
    seed: int = 0,
) -> Partition:
    """Grows and cuts the tree of the ratios that `all_pairs` gave, and of resamples of them."""

    def grouped(ratios: Floats) -> tuple[RatioTree, Labels]:
        tree = RatioTree.grow(ratios)
        return tree, tree.cut(clusters) if clusters else tree.by_author(
            ratios, covariates, collection_size
        )

    rng, ratios = np.random.default_rng(seed), contributions.sum(axis=2)
    covariates = pair_covariates(contributions, subjects)
    tree, labels = grouped(ratios)
    trees, regrouped = zip(*map(grouped, _resamples(contributions, rng)), strict=True)
    stability = np.mean([_best_overlaps(labels, other) for other in regrouped], axis=0)
    branches = list(tree.branches())
    support = np.mean([np.isin(branches, list(other.branches())) for other in trees], axis=0)
    across = ratios[np.triu(labels[:, None] != labels)]
    splits = list(_stable_splits(tree, trees, max(labels.max() + 1, 2)))
    sample = rng.permutation(across)[:_SAMPLED_ACROSS]
    return Partition(tree, labels, stability, support, splits, sample)


def _resamples(contributions: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """Yields the ratios with random family weights (a Bayesian bootstrap), and with noise."""
    turns = _RESAMPLES if len(contributions) <= _MANY_TEXTS else _FEWER_RESAMPLES
    for weights in rng.dirichlet([2] * len(FAMILIES), turns) * len(FAMILIES):
        noise = np.triu(rng.normal(0, _NOISE, contributions.shape[:2]), 1)
        yield contributions @ weights + noise + noise.T


def _stable_splits(tree: RatioTree, resampled: Sequence[RatioTree], groups: int) -> Iterator[Split]:
    """Yields the stable cuts into at most ``groups``, except those that only shed outliers."""
    shown = 1
    for clusters in range(2, min(groups, _MAX_SPLIT) + 1):
        labels = tree.cut(clusters)
        large = np.count_nonzero(np.bincount(labels) >= max(2, _MIN_SHARE * len(tree)))
        if large > shown:
            overlaps = [_best_overlaps(labels, other.cut(clusters)) for other in resampled]
            if (stability := float(np.mean(overlaps, axis=0)[labels].mean())) >= _STABLE:
                shown = int(large)
                yield Split(labels, stability)


def _best_overlaps(labels: Labels, others: Labels) -> Floats:
    """Returns each group's highest Jaccard index with a group of ``others``."""
    both = np.zeros((labels.max() + 1, others.max() + 1))
    np.add.at(both, (labels, others), 1)
    return (both / (both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both)).max(axis=1)


# --- A group's habits

_MAX_SHOWN = 6
# Each side is sampled to this many texts and characters, in evenly spread passages.
_MAX_TEXTS = 20
_CHARACTERS = 15_000
_PASSAGES = 4


def group_habits(
    inside: Sequence[str], outside: Sequence[str], language: str, families: Sequence[str]
) -> list[dict[str, Any]]:
    """Finds habits that set half of a group apart from other texts, and its other half shares.

    Each has its rates per thousand words, ``in_group`` and ``elsewhere``. A single text has no
    habits, nor has a group of all the texts.
    """
    if len(inside) < 2 or not outside:
        return []
    sides = [_side(texts) for texts in (inside[::2], inside[1::2], outside)]
    words = sides[0].words + sides[1].words
    return [
        {
            "feature": habit.label,
            "habit": habit.words,
            "in_group": round(1000 * (habit.uses[0].times + habit.uses[1].times) / words, 1),
            "elsewhere": round(habit.uses[2].rate, 1),
        }
        for habit in shared_habits(sides, BaseRates(language), families, _MAX_SHOWN).agreeing
    ]


def _side(texts: Sequence[str]) -> Side:
    some = texts[:_MAX_TEXTS]
    return Side([("", sampled(text, _CHARACTERS // len(some), _PASSAGES)) for text in some])
