"""Groups texts that are few enough to compare in all pairs, and tries how stable the groups are."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.clustering.habits import group_habits
from samehand.stylometry.clustering.texts import Copies, find_copies
from samehand.stylometry.clustering.tree import Labels, RatioTree
from samehand.stylometry.core.dendrogram import Dendrogram
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText
from samehand.stylometry.features.fingerprints import text_digest
from samehand.stylometry.model.background import Floats
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.scorer import DOUBTS
from samehand.stylometry.model.views import FAMILIES, PUNCTUATION
from samehand.stylometry.verifier.pairs import PairVerifier

_BLOCK_TEXTS, _MOST_DESCRIBED = 100, 100
_RESAMPLES, _FEWER_RESAMPLES, _MANY_TEXTS = 50, 20, 100
_NOISE = 0.15
"""The standard deviation of what a resample adds to each log10 LR."""
_MOST_SPLIT, _LEAST_SHARE, _STABLE = 8, 0.1, 0.85
_SAMPLED_ACROSS = 2000


class Split(NamedTuple):
    """A cut near the tree's root, and the mean stability of the texts' sides."""

    labels: Labels
    stability: float


class Partition(NamedTuple):
    """What the ratios say of some texts."""

    tree: RatioTree
    labels: Labels
    stability: Floats
    """For each group, its mean overlap (Jaccard) with the most similar group of a resample."""
    support: Floats
    """For each fork, the share of the resamples whose tree has that branch."""
    splits: list[Split]
    across: Floats
    """The log10 LRs of a sample of the pairs whose texts are in different groups."""

    def dendrogram(self) -> Dendrogram:
        """The tree with its support. Heights are in log10 LR, and the closest fork's is 1."""
        scores = self.tree.scores
        heights = 1 + scores.max(initial=-np.inf) - scores
        return Dendrogram(self.tree.forks, heights.tolist(), self.support.tolist())


class Neighbour(NamedTuple):
    """A text with one of the highest ratios to another."""

    id: str
    log10_lr: float | None
    cosine: float


class Grouping(NamedTuple):
    """The groups of a collection, or of one shard of a large one. Texts go by place in ``ids``."""

    ids: list[str]
    """Without the copies."""
    copies: Copies
    partition: Partition
    neighbours: list[list[Neighbour]]
    cosines: Floats
    habits: dict[int, list[dict[str, Any]]]
    """Of the largest groups, by their labels."""


def group(
    texts: Iterable[CorpusText],
    verifier: PairVerifier,
    *,
    neighbours: int,
    clusters: int | None = None,
    among: int | None = None,
) -> Grouping:
    """Compares all pairs of some texts, and groups them.

    Parameters
    ----------
    texts
        As `own_text` gave them.
    verifier
        For their language.
    neighbours
        How many of each text's nearest others to verify.
    clusters
        The number of groups, if the user gave it.
    among
        The size of the whole collection, if the texts are a shard of it.

    Raises
    ------
    InputError
        If there are fewer distinct texts than ``clusters``.
    """
    # By content, so that the texts' names change nothing.
    texts = sorted(texts, key=lambda each: (text_digest(each.document.text), each.work))
    copies = find_copies({each.work: each.document.text for each in texts})
    ids = [each.work for each in texts if each.work not in copies.originals]
    documents = [each.document for each in texts if each.work not in copies.originals]
    if clusters and clusters > len(ids):
        raise InputError(f"--clusters {clusters}: there are only {len(ids)} distinct texts")
    shares, cosines, subjects = all_pairs([each.text for each in documents], verifier.comparer)
    found = partition(shares, subjects, among or len(ids), clusters, verifier.judge.settings.seed)

    ranked = np.argsort(-shares.sum(axis=2), kind="stable")[:, : neighbours + 1].tolist()
    nearest = [[b for b in row if b != a][:neighbours] for a, row in enumerate(ranked)]
    pairs = sorted({(min(a, b), max(a, b)) for a, row in enumerate(nearest) for b in row})
    stated = verifier.ratios([([documents[a]], documents[b]) for a, b in pairs])
    ratios = dict(zip(pairs, stated, strict=True))
    near = [
        [
            Neighbour(ids[b], ratios[min(a, b), max(a, b)], round(cosines[a, b].item(), 4))
            for b in row
        ]
        for a, row in enumerate(nearest)
    ]
    habits, prose = {}, np.array([each.text for each in documents], object)
    described = max(_MOST_DESCRIBED * len(ids) // (among or len(ids)), 1)
    for label in np.argsort(-np.bincount(found.labels), kind="stable")[:described].tolist():
        inside, outside = (
            prose[(found.labels == label) == side].tolist() for side in (True, False)
        )
        habits[label] = group_habits(
            inside, outside, verifier.language, verifier.judge.settings.families
        )
    return Grouping(ids, copies, found, near, cosines, habits)


def all_pairs(texts: Sequence[str], comparer: Comparer) -> tuple[Floats, Floats, Floats]:
    """Of every pair: each family's share of its log10 LR, its cosine, and its logit of one subject.

    The first two are zero on the diagonal.
    """
    shares = np.zeros((len(texts), len(texts), len(FAMILIES)), np.float32)
    cosines, subjects = np.zeros((2, len(texts), len(texts)), np.float32)
    spans = [slice(at, at + _BLOCK_TEXTS) for at in range(0, len(texts), _BLOCK_TEXTS)]
    blocks = [(span, comparer.of_texts([[text] for text in texts[span]])) for span in spans]
    for (rows, left), (columns, right) in combinations_with_replacement(blocks, 2):
        found = comparer.compare(left, right)
        # A high ratio is bent towards its bound, and its shares with it.
        total = found.shares.sum(axis=2)
        bent = found.shares * (found.log10_lr / np.where(total, total, 1))[..., None]
        shares[rows, columns], shares[columns, rows] = bent, bent.swapaxes(0, 1)
        likeness = found.likeness.mean(axis=2)
        cosines[rows, columns], cosines[columns, rows] = likeness, likeness.T
        subject = found.doubts[..., DOUBTS.index("subject")]
        subjects[rows, columns], subjects[columns, rows] = subject, subject.T
    itself = np.diag_indices(len(texts))
    shares[itself], cosines[itself] = 0, 0
    return shares, cosines, subjects


def traits_of(shares: Floats, subjects: Floats) -> Floats:
    """What `RatioTree.fork_inputs` reads beside the ratios.

    A subject's logit counts only up to where `verify` would warn of it, so that the chapters of one
    book gain nothing by their story.
    """
    return np.dstack([shares[..., FAMILIES.index(PUNCTUATION)], subjects.clip(max=0)])


def partition(
    shares: Floats, subjects: Floats, among: int, clusters: int | None = None, seed: int = 0
) -> Partition:
    """Grows and cuts the tree of the ratios that `all_pairs` gave, and of resamples of them."""

    def grouped(ratios: Floats) -> tuple[RatioTree, Labels]:
        tree = RatioTree.grow(ratios)
        return tree, tree.cut(clusters) if clusters else tree.hands(ratios, traits, among)

    chance, ratios = np.random.default_rng(seed), shares.sum(axis=2)
    traits = traits_of(shares, subjects)
    tree, labels = grouped(ratios)
    trees, regrouped = zip(*map(grouped, _resamples(shares, chance)), strict=True)
    stability = np.mean([_best_overlaps(labels, other) for other in regrouped], axis=0)
    branches = list(tree.branches())
    support = np.mean([np.isin(branches, list(other.branches())) for other in trees], axis=0)
    across = ratios[np.triu(labels[:, None] != labels)]
    splits = list(_stable_splits(tree, trees, max(labels.max() + 1, 2)))
    sample = chance.permutation(across)[:_SAMPLED_ACROSS]
    return Partition(tree, labels, stability, support, splits, sample)


def _resamples(shares: Floats, chance: np.random.Generator) -> Iterator[Floats]:
    """The ratios with the families weighed at random (a Bayesian bootstrap), and with noise."""
    turns = _RESAMPLES if len(shares) <= _MANY_TEXTS else _FEWER_RESAMPLES
    for weights in chance.dirichlet([2] * len(FAMILIES), turns) * len(FAMILIES):
        noise = np.triu(chance.normal(0, _NOISE, shares.shape[:2]), 1)
        yield shares @ weights + noise + noise.T


def _stable_splits(tree: RatioTree, resampled: Sequence[RatioTree], groups: int) -> Iterator[Split]:
    """Cuts into ``groups`` at most. One that only takes off a few odd texts is no new split."""
    shown = 1
    for clusters in range(2, min(groups, _MOST_SPLIT) + 1):
        labels = tree.cut(clusters)
        large = np.count_nonzero(np.bincount(labels) >= max(2, _LEAST_SHARE * len(tree)))
        if large > shown:
            overlaps = [_best_overlaps(labels, other.cut(clusters)) for other in resampled]
            if (stability := float(np.mean(overlaps, axis=0)[labels].mean())) >= _STABLE:
                shown = int(large)
                yield Split(labels, stability)


def _best_overlaps(labels: Labels, others: Labels) -> Floats:
    both = np.zeros((labels.max() + 1, others.max() + 1))
    np.add.at(both, (labels, others), 1)
    return (both / (both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both)).max(axis=1)
