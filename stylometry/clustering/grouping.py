"""Groups texts that are few enough to compare in all pairs, and tries how firm the groups are."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from samehand.stylometry.clustering.copies import Copies, find_copies
from samehand.stylometry.clustering.cutting import cut
from samehand.stylometry.clustering.likeness import Matrix, block_products, likeness_from
from samehand.stylometry.clustering.members import Member
from samehand.stylometry.clustering.tree import Floats, Labels, Tree
from samehand.stylometry.core.errors import InputError

MOST_DRAWN = 100
_MOST_DRAWN_OF_A_GROUP = 10
_RESAMPLES, _FEWER_RESAMPLES, _MANY_TEXTS = 100, 20, 300


class Drawn(NamedTuple):
    """The texts that the page draws, with the cosines between them."""

    texts: list[int]
    cosines: Matrix


class Grouping(NamedTuple):
    """The groups of a collection, or of one part of a large one. Texts go by place in ``ids``."""

    ids: list[str]
    """Without the copies."""
    copies: Copies
    labels: Labels
    stability: Floats
    """For each group, its mean overlap (Jaccard) with the most similar group of a resample."""
    tree: Tree
    support: Floats
    """For each fork, the share of the resamples whose tree has that branch."""
    neighbours: list[list[tuple[int, float]]]
    """For each text, the most alike others with their cosines."""
    drawn: Drawn


def group(
    members: Iterable[Member],
    *,
    neighbours: int,
    clusters: int | None = None,
    among: int | None = None,
    seed: int = 0,
) -> Grouping:
    """``among`` is the size of the whole collection, if ``members`` are only a part of it."""
    # By content, so that the texts' names change nothing.
    members = sorted(members, key=lambda each: (each.digest, each.id))
    copies = find_copies(members)
    members = [each for each in members if each.id not in copies.originals]
    if clusters and clusters > len(members):
        raise InputError(f"--clusters {clusters}: there are only {len(members)} distinct texts")
    among = among or len(members)
    products = block_products([each.vector for each in members])
    likeness = likeness_from(products.sum(axis=0))
    tree = Tree.grow(likeness.scores)
    labels = cut(tree, likeness, among, clusters)
    stability, support = _resampled(products, tree, labels, among, clusters, seed)

    nearest = []
    for text, scores in enumerate(likeness.scores):
        best = np.argsort(-scores, kind="stable")[: neighbours + 1].tolist()
        found = [(other, float(likeness.cosines[text, other])) for other in best if other != text]
        nearest.append(found[:neighbours])
    shown = _to_draw(labels)
    drawn = Drawn(shown, likeness.cosines[np.ix_(shown, shown)])
    ids = [each.id for each in members]
    return Grouping(ids, copies, labels, stability, tree, support, nearest, drawn)


def _resampled(
    products: Matrix, tree: Tree, labels: Labels, among: int, clusters: int | None, seed: int
) -> tuple[Floats, Floats]:
    """Draws the blocks of features with replacement, and groups the texts again each time."""
    chance, blocks = np.random.default_rng(seed), len(products)
    turns = _RESAMPLES if len(tree) <= _MANY_TEXTS else _FEWER_RESAMPLES
    branches, overlaps, found = list(tree.branches()), [], []
    for weights in chance.multinomial(blocks, [1 / blocks] * blocks, turns).astype(np.float32):
        likeness = likeness_from(np.tensordot(weights, products, 1))
        other = Tree.grow(likeness.scores)
        overlaps.append(_best_overlaps(labels, cut(other, likeness, among, clusters)))
        its_branches = set(other.branches())
        found.append([branch in its_branches for branch in branches])
    return np.mean(overlaps, axis=0), np.mean(found, axis=0)


def _best_overlaps(labels: Labels, others: Labels) -> Floats:
    both = np.zeros((labels.max() + 1, others.max() + 1))
    np.add.at(both, (labels, others), 1)
    return (both / (both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both)).max(axis=1)


def _to_draw(labels: Labels) -> list[int]:
    """All the texts if they are few, and else some from each of the largest groups."""
    sizes = np.bincount(labels)
    most = max(_MOST_DRAWN_OF_A_GROUP, MOST_DRAWN // len(sizes))
    if len(labels) <= MOST_DRAWN:
        return list(range(len(labels)))
    largest = np.argsort(-sizes, kind="stable")[:MOST_DRAWN]
    chosen = np.concatenate([np.flatnonzero(labels == each)[:most] for each in largest])
    return list(chosen[:MOST_DRAWN].tolist())
