"""Deals a large collection into parts, so that texts which are alike land in the same one.

Each batch of texts is searched against each other batch, and only the best few links of a text are
kept. Memory so grows with the number of texts, and not with its square.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from samehand.stylometry.clustering.likeness import Matrix
from samehand.stylometry.clustering.members import Member
from samehand.stylometry.clustering.vectors import Packed

PART_TEXTS = 1000
_SHORTLIST = 8


class Batch(NamedTuple):
    """The vectors of some texts, a row each."""

    ids: list[str]
    vectors: Packed

    @classmethod
    def of(cls, members: Iterable[Member]) -> "Batch":
        """In an order that depends on their content."""
        ordered = sorted(members, key=lambda each: (each.digest, each.id))
        return cls([each.id for each in ordered], np.array([each.vector for each in ordered]))


class Link(NamedTuple):
    """From a text to one on its shortlist."""

    is_second_best: bool
    """Or worse. Every text's best link is followed before any other."""
    distance: float
    text: str
    other: str


def batch_number(member: Member, texts: int) -> int:
    """Spreads a collection of so many ``texts`` over batches of about a part's size."""
    return member.digest % (texts // PART_TEXTS + 1)


def mean_vector(sums: Sequence[tuple[int, Matrix]]) -> Matrix:
    """From each batch's number of texts and the sum of its vectors."""
    total = np.sum([vector for _, vector in sums], axis=0, dtype=np.float64)
    return np.asarray(total / max(sum(size for size, _ in sums), 1), np.float32)


def links_from(batch: Batch, batches: Iterable[Batch], mean: Matrix) -> list[Link]:
    """The shortlist of each text of ``batch``, among the texts of all the ``batches``."""
    from sklearn.neighbors import NearestNeighbors

    asked = batch.vectors - mean
    best: list[list[tuple[float, str]]] = [[] for _ in batch.ids]
    for other in batches:
        search = NearestNeighbors(metric="cosine").fit(other.vectors - mean)
        distances, places = search.kneighbors(asked, min(_SHORTLIST + 1, len(other.ids)))
        for id, kept, far, at in zip(batch.ids, best, distances, places, strict=True):
            found = zip(far.tolist(), (other.ids[place] for place in at), strict=True)
            kept[:] = sorted([*kept, *(each for each in found if each[1] != id)])[:_SHORTLIST]
    return [
        Link(rank > 0, distance, id, other_id)
        for id, kept in zip(batch.ids, best, strict=True)
        for rank, (distance, other_id) in enumerate(kept)
    ]


def deal(links: Iterable[Link]) -> Iterator[tuple[str, int]]:
    """Each text's part. Links are followed from the strongest down, while a part has room."""
    linked = DisjointSet()
    for _, _, text, other in sorted(links):
        linked.add(text)
        linked.add(other)
        if linked.subset_size(text) + linked.subset_size(other) <= PART_TEXTS:
            linked.merge(text, other)
    sizes: list[int] = []
    for texts in sorted(linked.subsets(), key=len, reverse=True):
        with_room = (part for part, size in enumerate(sizes) if size + len(texts) <= PART_TEXTS)
        part = next(with_room, len(sizes))
        if part == len(sizes):
            sizes.append(0)
        sizes[part] += len(texts)
        yield from ((text, part) for text in texts)
