"""Splits a large collection into shards, so that similar texts land in the same one.

Each batch of texts is searched against each other batch, and only the best few links of a text are
kept. So memory grows with the number of texts, and not with its square.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from samehand.stylometry.core.records import CorpusText
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.counts import Counts, encode

BATCH_TEXTS = 1000
SHARD_TEXTS = 300
SHORTLIST = 8  # The links kept for each text.
Link = tuple[float, str]
"""The cosine with another text, and that text's id."""


class CountedBatch(NamedTuple):
    """The counts of some texts, a row each."""

    number: int
    ids: list[str]
    counts: Counts

    @classmethod
    def of(cls, number: int, texts: Iterable[CorpusText]) -> "CountedBatch":
        """Encodes the texts, sorted by content."""
        ordered = sorted((each.document.text, each.work) for each in texts)
        return cls(number, [id for _, id in ordered], encode([text for text, _ in ordered]))


def links_from(
    batch: CountedBatch, batches: Iterable[CountedBatch], comparer: Comparer
) -> Iterator[tuple[str, Link]]:
    """Yields texts' best links, both ways, between ``batch`` and each batch up to it."""
    profiles = comparer.profiles(batch.counts)
    for other in batches:
        if other.number == batch.number:
            cosines = comparer.mean_cosines(profiles, profiles)
            np.fill_diagonal(cosines, -np.inf)
            yield from _best_links(batch, batch, cosines)
        elif other.number < batch.number:
            cosines = comparer.mean_cosines(comparer.profiles(other.counts), profiles)
            yield from _best_links(other, batch, cosines)
            yield from _best_links(batch, other, cosines.T)


def _best_links(
    rows: CountedBatch, columns: CountedBatch, cosines: np.ndarray
) -> Iterator[tuple[str, Link]]:
    for id, row in zip(rows.ids, cosines, strict=True):
        yield from ((id, (float(row[at]), columns.ids[at])) for at in np.argsort(-row)[:SHORTLIST])


def assign_shards(shortlists: Iterable[tuple[str, list[Link]]]) -> dict[str, int]:
    """Assigns each text to a shard, given its links with the best first.

    Links are followed while a shard has room: every text's best one, and then the strongest.
    """
    links = sorted(
        (rank > 0, -cosine, text, other)
        for text, shortlist in shortlists
        for rank, (cosine, other) in enumerate(shortlist)
    )
    linked = DisjointSet(text for _, _, text, _ in links)
    for _, _, text, other in links:
        if linked.subset_size(text) + linked.subset_size(other) <= SHARD_TEXTS:
            linked.merge(text, other)
    sizes: list[int] = []
    shards: dict[str, int] = {}
    for texts in sorted(linked.subsets(), key=len, reverse=True):
        with_room = (at for at, size in enumerate(sizes) if size + len(texts) <= SHARD_TEXTS)
        shard = next(with_room, len(sizes))
        if shard == len(sizes):
            sizes.append(0)
        sizes[shard] += len(texts)
        shards |= dict.fromkeys(texts, shard)
    return shards
