"""A short vector for each account, and the search for its nearest neighbours.

The vector is the model's residual, folded into `COLUMNS`. Folding at random would drown the
frequent features, which recur in a writer's texts, under the many rare ones, which do not. So a
feature is weighed by how often it is expected, and the commonest each get a column of their own.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from samehand.stylometry.core.references import Reference
from samehand.stylometry.model.cohort import Weighted
from samehand.stylometry.model.comparer import KEY, Comparer, reference_counts
from samehand.stylometry.model.counts import TOKENS, encode
from samehand.stylometry.model.views import FEATURES, HASH_BITS, VIEWS
from samehand.stylometry.text.hashing import mix

COLUMNS = 2048
NEIGHBOURS = 5
"""How many each account shortlists."""
Vectors = NDArray[np.int8]

# A feature that occurs once in so many tokens keeps half of its squared weight.
_HALF_WEIGHT_TOKENS = 2000
_FEWEST_PASSAGES = 3
# A unit vector's columns are about 1/45 each, so this spreads them over a byte.
_LENGTH = 1000


class Folding:
    """Makes the vectors of one language. They stay comparable when the reference changes."""

    def __init__(self, language: str, reference: Reference | None, families: Sequence[str]) -> None:
        self._comparer = comparer = Comparer(language, reference, families)
        background, rates = comparer.background, np.zeros(FEATURES, np.float32)
        if comparer.reference:  # It knows the words of a language that the model has not met.
            arrays = comparer.reference.fitted[KEY]
            rates[:] = np.bincount(arrays["features"], arrays["times"], FEATURES)
            rates *= np.bincount(arrays["features"], minlength=FEATURES) >= _FEWEST_PASSAGES
            rates /= arrays["tallies"][:, TOKENS].sum()
        rates[background.features] = background.rates
        features = np.flatnonzero(rates)
        lots = mix(features.astype(np.uint64))
        columns = np.zeros(FEATURES, np.int32)
        columns[features] = lots % np.uint64(COLUMNS)
        by_rate = background.features[np.argsort(-background.rates, kind="stable")]
        columns[by_rate] = np.arange(len(by_rate)) % COLUMNS
        self._columns, self._weights = columns, np.zeros(FEATURES, np.float32)
        expected = rates[features] * _HALF_WEIGHT_TOKENS
        signs = np.where(lots >> np.uint64(63), -1, 1)
        self._weights[features] = signs * np.sqrt(expected / (expected + 1))

        # A residual is a sparse part less a mixture of the background's basis, view by view.
        listed = background.features
        places = (listed >> HASH_BITS) * COLUMNS + columns[listed], np.arange(len(listed))
        fold = csr_array((self._weights[listed], places), (len(VIEWS) * COLUMNS, len(listed)))
        basis = (fold @ background.basis[: len(listed)]).reshape(len(VIEWS), COLUMNS, -1)
        self._basis = basis.transpose(0, 2, 1).reshape(-1, COLUMNS)
        self._centre: Any = 0
        if comparer.reference:
            passages = comparer.profiles(reference_counts(comparer.reference))
            self._centre = self._folded(passages.weighted).mean(0)

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """A row of bytes for each text. All rows have about the same length."""
        folded = self._folded(self._comparer.profiles(encode(texts)).weighted) - self._centre
        lengths = np.linalg.norm(folded, axis=1, keepdims=True) + 1e-9
        return np.rint(folded * _LENGTH / lengths).clip(-127, 127).astype(np.int8)

    def _folded(self, residuals: Weighted) -> NDArray[np.floating]:
        edges = residuals.edges[:: len(VIEWS)]
        entries = residuals.scaled * self._weights[residuals.features]
        shape = len(edges) - 1, COLUMNS
        sparse = csr_array((entries, self._columns[residuals.features], edges), shape)
        return sparse.toarray() - residuals.net.weights.reshape(shape[0], -1) @ self._basis


folding_for = lru_cache(maxsize=4)(Folding)


def nearest(
    accounts: Sequence[str], vectors: Vectors, blocks: Iterable[tuple[Sequence[str], Vectors]]
) -> list[list[str]]:
    """Each account's `NEIGHBOURS` nearest others among ``blocks``, which are held one at a time.

    The search is exact and in whole numbers, so every machine finds the same.
    """
    from usearch.index import MetricKind, search

    wanted = NEIGHBOURS + 1  # An account finds itself too.
    distances, names = np.zeros((len(accounts), 0)), np.zeros((len(accounts), 0), object)
    for others, block in blocks:
        count = min(wanted, len(others))
        found = search(block, vectors, count, MetricKind.L2sq, exact=True, threads=1)
        distances = np.hstack([distances, found.distances.reshape(-1, count)])
        names = np.hstack([names, np.array(others, object)[found.keys.reshape(-1, count)]])
        best = np.argsort(distances, kind="stable")[:, :wanted]
        distances, names = (np.take_along_axis(each, best, 1) for each in (distances, names))
    rows = zip(accounts, names.tolist(), strict=True)
    return [[name for name in row if name != own][:NEIGHBOURS] for own, row in rows]
