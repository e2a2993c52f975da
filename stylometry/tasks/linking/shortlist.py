"""A short vector for each account, and the search for its nearest neighbours.

The vector is the model's residual, hashed into `COLUMNS` columns. Plain feature hashing would drown
the frequent features, which recur in a writer's texts, under the many rare ones, which do not. So
each feature is weighted by its expected rate, and the commonest get a column each.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import log10
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from samehand.stylometry.core.references import Reference
from samehand.stylometry.model.cohort import ResidualVectors
from samehand.stylometry.model.comparer import REFERENCE_KEY, Comparer, reference_counts
from samehand.stylometry.model.counts import TOKENS, encode
from samehand.stylometry.model.views import FEATURES, HASH_BITS, VIEWS
from samehand.stylometry.text.hashing import mix

COLUMNS = 2048
NEIGHBOURS = 40
SHORTLISTED = 8
"""The most pairs that one account proposes. The neighbours after these are taken as impostors."""
Vectors = NDArray[np.int8]

# A feature that occurs once in so many tokens keeps half of its squared weight.
_HALF_WEIGHT_TOKENS = 2000
_MIN_PASSAGES = 3
# A unit vector's columns are about 1/45 each, so this spreads them over a byte.
_VECTOR_NORM = 1000

_IMPOSTORS = 5
_MIN_FOR_SPREAD = 20  # With fewer neighbours, the usual margin is assumed.
_USUAL_MARGIN = 1.5
_MIN_SPREAD = 0.005 * _VECTOR_NORM**2
_ALL_SHORTLISTED = 50  # Up to this many accounts, no margin is required.
_MARGIN_PER_TENFOLD = 0.65

_RERANKED = 200
_POSITION_BITS = 40
_CODE_BATCH = 32_768
_RANK_BATCH = 64


class _FeatureHasher:
    """Makes the vectors of one language. They stay comparable when the reference changes."""

    def __init__(self, language: str, reference: Reference | None, families: Sequence[str]) -> None:
        self._comparer = comparer = Comparer(language, reference, families)
        background, rates = comparer.background, np.zeros(FEATURES, np.float32)
        if comparer.reference:  # It knows the words of a language that the model has not met.
            arrays = comparer.reference.fitted[REFERENCE_KEY]
            rates[:] = np.bincount(arrays["features"], arrays["times"], FEATURES)
            rates *= np.bincount(arrays["features"], minlength=FEATURES) >= _MIN_PASSAGES
            rates /= arrays["tallies"][:, TOKENS].sum()
        rates[background.features] = background.rates
        features = np.flatnonzero(rates)
        hashes = mix(features.astype(np.uint64))
        columns = np.zeros(FEATURES, np.int32)
        columns[features] = hashes % np.uint64(COLUMNS)
        by_rate = background.features[np.argsort(-background.rates, kind="stable")]
        columns[by_rate] = np.arange(len(by_rate)) % COLUMNS
        self._columns, self._weights = columns, np.zeros(FEATURES, np.float32)
        expected = rates[features] * _HALF_WEIGHT_TOKENS
        signs = np.where(hashes >> np.uint64(63), -1, 1)
        self._weights[features] = signs * np.sqrt(expected / (expected + 1))

        # A residual is a sparse vector minus a low-rank projection, in each view.
        listed = background.features
        places = (listed >> HASH_BITS) * COLUMNS + columns[listed], np.arange(len(listed))
        fold = csr_array((self._weights[listed], places), (len(VIEWS) * COLUMNS, len(listed)))
        basis = (fold @ background.basis[: len(listed)]).reshape(len(VIEWS), COLUMNS, -1)
        self._basis = basis.transpose(0, 2, 1).reshape(-1, COLUMNS)
        self._centre: Any = 0
        if comparer.reference:
            passages = comparer.profiles(reference_counts(comparer.reference))
            self._centre = self._hashed(passages.weighted).mean(0)

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """Returns a row of bytes for each text. All rows have about the same norm."""
        hashed = self._hashed(self._comparer.profiles(encode(texts)).weighted) - self._centre
        lengths = np.linalg.norm(hashed, axis=1, keepdims=True) + 1e-9
        return np.rint(hashed * _VECTOR_NORM / lengths).clip(-127, 127).astype(np.int8)

    def _hashed(self, residuals: ResidualVectors) -> NDArray[np.floating]:
        edges = residuals.edges[:: len(VIEWS)]
        entries = residuals.scaled * self._weights[residuals.features]
        shape = len(edges) - 1, COLUMNS
        sparse = csr_array((entries, self._columns[residuals.features], edges), shape)
        return sparse.toarray() - residuals.low_rank.weights.reshape(shape[0], -1) @ self._basis


hasher_for = lru_cache(maxsize=4)(_FeatureHasher)


class Neighbours(NamedTuple):
    """An account's nearest others, the nearest first, with their vectors' dot products."""

    account: str
    others: list[str]
    similarities: list[float]
    searched: int
    """The number of accounts among which they were found."""

    def similarity_to(self, other: str) -> float | None:
        """The dot product with ``other``; None if that is not among the neighbours."""
        return self.similarities[self.others.index(other)] if other in self.others else None

    @property
    def impostors(self) -> list[str]:
        """A few neighbours that are near, but not so near as to be the writer's other accounts."""
        first = min(SHORTLISTED, (len(self.others) + 1) // 2)
        return self.others[first : first + _IMPOSTORS]

    def margin(self, similarity: float) -> float:
        """How far a similarity is above that of `impostors`, in units of the neighbours' spread.

        The top impostor's margin hardly depends on the size of the index.
        """
        if len(self.others) < _MIN_FOR_SPREAD:
            return _USUAL_MARGIN
        near = fmean(self.similarities[SHORTLISTED : SHORTLISTED + _IMPOSTORS])
        far = fmean(self.similarities[-_IMPOSTORS:])
        return (similarity - near) / max(near - far, _MIN_SPREAD)

    def shortlist(self) -> list[str]:
        """The neighbours that stand out enough for the model to score them.

        The more accounts were searched, the further a pair must stand out to be linked.
        """
        least = _MARGIN_PER_TENFOLD * log10(self.searched / _ALL_SHORTLISTED)
        closest = zip(self.others[:SHORTLISTED], self.similarities, strict=False)
        return [other for other, similarity in closest if self.margin(similarity) >= least]


def binary_codes(vectors: Vectors) -> NDArray[np.uint8]:
    """The signs of each vector after a Hadamard rotation, eight to a byte.

    The Hamming distance between two codes estimates the angle between their vectors.
    """
    from scipy.linalg import hadamard

    rotated = hadamard(32, np.float32) @ vectors.reshape(-1, 32, 64) @ hadamard(64, np.float32)
    return np.packbits(rotated.reshape(-1, COLUMNS) > 0, axis=1)


def nearest(
    accounts: Sequence[str],
    vectors: Vectors,
    codes: Iterable[NDArray[np.uint8]],
    blocks: Iterable[tuple[Sequence[str], Vectors]],
) -> Iterator[Neighbours]:
    """Finds each account's `NEIGHBOURS` nearest others in a collection that is read block by block.

    Faiss finds the closest binary codes, which are then ranked by their vectors. All the arithmetic
    is in whole numbers, so every machine finds the same.

    ``accounts`` and ``vectors`` are the queries. ``codes`` has the collection's `binary_codes`, and
    ``blocks`` its names and vectors in the same order.
    """
    found = _closest_codes(binary_codes(vectors), codes)
    order = np.argsort(found, axis=None)
    positions, start = found.ravel()[order], 0
    names, products = np.empty(found.shape, object), np.empty(found.shape, np.float32)
    for others, block in blocks:
        hits = order[slice(*positions.searchsorted([start, start + len(others)]))]
        rows, queries = found.flat[hits] - start, hits // found.shape[1]
        names.flat[hits] = np.array(others, object)[rows]
        for at in range(0, len(hits), _RANK_BATCH):
            some = slice(at, at + _RANK_BATCH)
            sides = vectors[queries[some]].astype(np.float32), block[rows[some]].astype(np.float32)
            products.flat[hits[some]] = np.vecdot(*sides)
        start += len(others)
    for account, own_names, own_products in zip(accounts, names, products, strict=True):
        best = np.argsort(-own_products, kind="stable")
        best = best[own_names[best] != account][:NEIGHBOURS]
        yield Neighbours(account, own_names[best].tolist(), own_products[best].tolist(), start)


def _closest_codes(
    queries: NDArray[np.uint8], codes: Iterable[NDArray[np.uint8]]
) -> NDArray[np.int64]:
    """For each query, the positions in the collection of the `_RERANKED` closest codes."""
    import faiss

    faiss.omp_set_num_threads(1)  # Beam runs a worker for each core.
    best, start = np.zeros((len(queries), 0), np.int64), 0
    for block in _joined_blocks(codes):
        distances, rows = faiss.knn_hamming(queries, block, min(_RERANKED, len(block)))
        # One number holds the distance and then the position, so that sorting breaks ties.
        keys = distances.astype(np.int64) << _POSITION_BITS | rows + start
        best = np.sort(np.hstack([best, keys]), axis=1)[:, :_RERANKED]
        start += len(block)
    return best & (1 << _POSITION_BITS) - 1


def _joined_blocks(blocks: Iterable[NDArray[np.uint8]]) -> Iterator[NDArray[np.uint8]]:
    """Joins small blocks, since each search of one has a fixed cost for every query."""
    held: list[NDArray[np.uint8]] = []
    for block in blocks:
        held.append(block)
        if sum(map(len, held)) >= _CODE_BATCH:
            yield np.vstack(held)
            held = []
    if held:
        yield np.vstack(held)
