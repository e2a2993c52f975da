"""Estimates each feature's rate, burstiness and variance, and from these its weight.

Training fits each language's `Background` this way. A reference also gets one when it is first
used, which adapts the model to an unseen domain. That one uses no author labels, because a
reference may contain the very texts that are compared.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.model.background import Background, expected_roots
from samehand.stylometry.model.counts import TOKENS, Counts, sparse_rows
from samehand.stylometry.model.views import FEATURES, HASH_BITS, VIEWS

MAX_VIEW_FEATURES, MIN_DOCUMENT_FREQUENCY = 2500, 3
_TYPICAL_TOKENS, _BATCH_ROWS, _RATE_SMOOTHING = 400, 16, 2e-5


@dataclass(frozen=True, eq=False)
class WeightNetwork:
    """An MLP from a feature's statistics to the logarithm of a factor on its base weight.

    It has no parameter for any particular feature, so it serves every language.
    """

    parameters: Mapping[str, Any]

    def __call__(self, inputs: Any, xp: Any = np) -> Any:
        hidden = xp.tanh(inputs @ self.parameters["first"] + self.parameters["bias"])
        return hidden @ self.parameters["second"]


class FeatureStatistics:
    """The rate, burstiness and variance of the commonest features of some texts.

    Parameters
    ----------
    counts
        A row for each text.
    features, document_frequency
        The sorted candidates for the vocabulary, and how many texts or authors use each.
    shares
        The weight of each text's counts in the rates.
    most
        The size of a view's vocabulary.
    """

    def __init__(
        self,
        counts: Counts,
        features: NDArray[np.integer],
        document_frequency: NDArray[np.integer],
        shares: Floats,
        most: int = MAX_VIEW_FEATURES,
    ) -> None:
        starts = features.searchsorted(np.arange(1, len(VIEWS)) << HASH_BITS)
        views = np.split(np.arange(len(features)), starts)
        best = [view[np.argsort(-document_frequency[view], kind="stable")[:most]] for view in views]
        chosen = np.sort(np.concatenate(best))
        self.counts, self.features = counts, features[chosen].astype("i4")
        self.document_frequency = document_frequency[chosen]
        self.tokens = np.maximum(counts.tallies[:, TOKENS], 1)
        self._listed = self.listed(counts)
        self.rates: Floats = (shares @ self._listed).astype(np.float32)

    @classmethod
    def of(cls, counts: Counts) -> "FeatureStatistics":
        """The statistics of unlabelled texts, such as a reference's passages."""
        features, texts = np.unique(counts.matrix.indices, return_counts=True)
        shares = np.full(len(counts), 1 / max(counts.tallies[:, TOKENS].sum(), 1))
        usual = texts >= MIN_DOCUMENT_FREQUENCY
        return cls(counts, features[usual], texts[usual], shares, MAX_VIEW_FEATURES // 2)

    @cached_property
    def _columns(self) -> NDArray[np.uint16]:
        columns = np.full(FEATURES, len(self.features), np.uint16)
        columns[self.features] = np.arange(len(self.features))
        return columns

    def listed(self, counts: Counts) -> csr_array:
        """Restricts some counts to the vocabulary. Shaped (text, feature)."""
        columns = self._columns.take(counts.matrix.indices)
        kept = np.flatnonzero(columns < len(self.features))
        edges = kept.searchsorted(counts.matrix.indptr)
        return sparse_rows(counts.matrix.data[kept], columns[kept], edges, len(self.features))

    @cached_property
    def view_slices(self) -> list[slice]:
        """Each view's part of the vocabulary."""
        edges = self.features.searchsorted(np.arange(len(VIEWS) + 1) << HASH_BITS).tolist()
        return list(map(slice, edges, edges[1:]))

    @cached_property
    def means(self) -> Floats:
        """The burstiness correction m: the mean root count over that of a Poisson count."""
        seen = (1 / np.sqrt(self.tokens)) @ self._listed.sqrt() / len(self.tokens)
        typical = np.quantile(self.tokens, np.linspace(0.025, 0.975, 20)).astype("f4")[:, None]
        expected = (expected_roots(typical * self.rates) / np.sqrt(typical)).mean(axis=0)
        return (seen / expected).astype(np.float32)

    def deviations(self, counts: Counts) -> Floats:
        """sqrt(c) less what is expected at each text's length, shaped (text, feature)."""
        rows = self.listed(counts).sqrt().toarray()
        for row, tokens in zip(rows, counts.tallies[:, TOKENS], strict=True):
            row -= self.means * expected_roots(tokens * self.rates)
        return rows

    def scaled_deviations(self, rows: slice = slice(None)) -> Floats:
        """The `deviations` of the fitted texts, scaled as if all had the same length."""
        deviations = self.deviations(self.counts[rows])
        deviations /= np.sqrt(self.tokens[rows, None] / _TYPICAL_TOKENS)
        return deviations

    @cached_property
    def variance(self) -> Floats:
        """Of each feature's `scaled_deviations`."""
        starts = range(0, len(self.counts), _BATCH_ROWS)
        parts = (self.scaled_deviations(slice(at, at + _BATCH_ROWS)) for at in starts)
        squares = sum(np.einsum("tf,tf->f", each, each) for each in parts)
        return np.asarray(squares / len(self.counts) + 1e-6)

    @cached_property
    def base_weights(self) -> Floats:
        """std ** -0.5 for each feature, then for each view's out-of-vocabulary features.

        This is halfway between raw and z-scored deviations.
        """
        spread = np.sqrt(self.variance)
        floors = [spread[at].min(initial=0.3) for at in self.view_slices]
        return (np.append(spread, floors) + 0.01).astype(np.float32) ** -0.5

    def inputs(self, more: list[Floats], about: list[float]) -> Floats:
        """A `WeightNetwork`'s input: a row for each feature, then one for each view's rest.

        The columns are the view (one-hot), the log rate, burstiness, variance and document
        frequency, the caller's ``more`` columns, and the constants ``about`` the whole set of
        texts.
        """
        logs = np.log(
            [self.rates * _TYPICAL_TOKENS, self.means, self.variance, self.document_frequency]
        )
        listed = np.column_stack([logs.T * [1 / 3, 2, 1 / 3, 1 / 2] - [0, 0, 0, 1], *more])
        views = np.append(self.features >> HASH_BITS, np.arange(len(VIEWS)))
        columns = np.eye(len(VIEWS), dtype="f4")[views], np.pad(listed, ((0, len(VIEWS)), (0, 0)))
        unlisted = np.arange(len(views)) >= len(self.features)
        return np.column_stack([*columns, np.tile(about, (len(views), 1)), unlisted]).astype("f4")

    def reference_inputs(self, language: Background) -> Floats:
        """A reference's `inputs`, with each feature's weight and rate in the language."""
        usual = language.expected_counts(self.features, 1)
        rest = language.unlisted_weights[self.features >> HASH_BITS]
        more: list[Any] = [
            np.log(language.weights_of(self.features) / rest),
            np.log((self.rates + _RATE_SMOOTHING) / (usual + _RATE_SMOOTHING)) / 2 * (usual > 0),
            usual > 0,
        ]
        size, length = np.log([len(self.counts) / 100, np.median(self.tokens) / _TYPICAL_TOKENS])
        return self.inputs(more, [size, length, language.universal])

    def background(self, factors: Floats | float = 1.0) -> Background:
        """A background with no nuisance directions, weighted by `base_weights` * ``factors``."""
        weights = (self.base_weights * factors).astype("f4")
        listed, unlisted = np.split(weights, [len(self.features)])
        directions, authors = np.empty((0, len(self.features)), "f4"), np.empty(0, np.intp)
        arrays = self.features, self.rates, self.means, listed, unlisted, directions
        return Background(*arrays, authors, np.empty(0), False)


def reference_background(
    counts: Counts, language: Background, network: WeightNetwork
) -> Background:
    """Fits a background on a reference's passages, with the weights that ``network`` gives."""
    statistics = FeatureStatistics.of(counts)
    return statistics.background(np.exp(network(statistics.reference_inputs(language))))
