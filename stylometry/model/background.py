"""What is usual in a language, and the residual that is left of a text without it.

With c a feature's count, n the text's tokens and r the feature's usual rate, a text's deviation is

    x = w (sqrt(c) - m n r / sqrt(n r + 1))

where m corrects for bursts and w is the feature's learnt weight. A feature outside the vocabulary
has r = 0 and its view's weight. Each view of x is scaled to length 1. With D the directions in
which kinds of writing, and one author's texts, differ, the residual is

    x - D' (D D' + ridge I)^-1 D x

That vector is dense, so it is never formed. It is a sparse part s less a mixture a of a few basis
rows B: the expected roots at some lengths, and D. Two residuals then have the product

    s . t - a . f(t) - b . f(s),  where f(s) = B s - B B' a / 2.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from samehand.stylometry.model.counts import TOKENS, Counts, sparse_rows
from samehand.stylometry.model.views import FAMILY_MEANS, FEATURES, HASH_BITS, IN_FAMILY, VIEWS

Floats = NDArray[np.floating]

MOST_TOKENS = 40_960
"""A longer side is sampled: more text would fill the hash space and add no evidence."""
_KNOTS = MOST_TOKENS / 2.0 ** np.arange(11, -1, -1)
"""The lengths at which the expected roots are worked out. Between them they are interpolated."""
_RIDGE, _NEARLY_A_TIE = 0.02, 0.1
# Added to a view's squared length, so that a view with two or three occurrences stays short.
_SMOOTHING = 1.0


def expected_roots(expected: Floats) -> Floats:
    """About the mean of sqrt(c), for a Poisson count c with this expected value."""
    return expected / np.sqrt(expected + 1)


def by_view(matrix: csr_array) -> NDArray[np.int32]:
    """Where each (row, view) starts among a matrix's entries, then where the last one ends."""
    firsts, spans = np.arange(len(VIEWS)) << HASH_BITS, pairwise(matrix.indptr.tolist())
    starts = [
        start + matrix.indices[start:end].searchsorted(firsts.astype(np.int32))
        for start, end in spans
    ]
    return np.append(starts, matrix.nnz).astype(np.int32)


def view_sums(values: Floats, edges: NDArray[np.int32]) -> Floats:
    """The sum of a matrix's entries in each (row, view), given its `by_view` edges."""
    sums, filled = np.zeros(len(edges) - 1), np.flatnonzero(np.diff(edges))
    sums[filled] = np.add.reduceat(values, edges[filled], dtype=np.float32)
    return sums.reshape(-1, len(VIEWS))


class Mixture(NamedTuple):
    """Vectors of unit length by view, as ``scale * s - a B``, shaped (row, view, ...)."""

    scale: Floats
    weights: Floats
    """a, in the module's equations."""
    projections: Floats
    """f."""


class Residuals(NamedTuple):
    """Texts against a background."""

    weights: NDArray[np.float32]
    """w, for each entry of the counts."""
    roots: NDArray[np.float32]
    """w sqrt(c), likewise."""
    plain: Mixture
    """The deviations."""
    net: Mixture
    """The residuals."""
    strength: Floats
    """The deviation's squared length over what chance alone would give, by (row, view)."""
    kept: Floats
    """The share of the deviation's squared length that the residual keeps."""
    place: Floats
    """The deviation's cosine with each direction, times a constant."""
    fit: Floats
    """How a text fits each kind, shaped (row, kind, 9): by family, its cosine with the kind's mean,
    the logarithm of its strength, and its share of occurrences outside the vocabulary."""


@dataclass(frozen=True, eq=False)
class Background:
    """Aggregates over many authors of a language, of all languages, or of a reference."""

    features: NDArray[np.int32]
    """The vocabulary: the sorted columns that several authors used."""
    rates: Floats
    means: Floats
    weights: Floats
    unlisted_weights: Floats
    """By view."""
    directions: Floats
    """Shaped (direction, feature). The means of the kinds of writing come first."""
    authors: NDArray[np.integer]
    """Of each kind."""
    usual_fit: Floats
    """`Residuals.fit` of each kind's own texts, as an intercept and a slope on the log of their
    tokens. Shaped (kind, 2, 9)."""
    universal: bool
    """Whether it is for any language, and so knows little but marks and capitals."""

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The background as it is stored, with a byte for each entry of the directions."""
        stored = {each.name: np.asarray(getattr(self, each.name)) for each in fields(self)}
        steps = np.abs(self.directions).max(axis=1, keepdims=True, initial=1e-12) / 127
        stored["directions"] = np.rint(self.directions / steps).astype(np.int8)
        return stored | {"direction_steps": steps.astype(np.float32)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Background":
        """The background that `arrays` stored."""
        values: dict[str, Any] = {each.name: arrays[each.name] for each in fields(cls)}
        values["directions"] = values["directions"] * arrays["direction_steps"]
        values["universal"] = bool(values["universal"])
        return cls(**values)

    @cached_property
    def _lookup(self) -> NDArray[np.uint16]:
        """Each feature's row in `basis`. A view's unlisted features share one, after the rest."""
        unlisted = len(self.features) + np.arange(len(VIEWS), dtype=np.uint16)
        lookup = np.repeat(unlisted, FEATURES // len(VIEWS))
        lookup[self.features] = np.arange(len(self.features))
        return lookup

    @cached_property
    def _all_weights(self) -> NDArray[np.float32]:
        return np.append(self.weights, self.unlisted_weights).astype(np.float32)

    @cached_property
    def basis(self) -> NDArray[np.float32]:
        """B, transposed. The expected roots are divided by the root of their length."""
        lengths = _KNOTS[:, None]
        roots = expected_roots(lengths * self.rates) / np.sqrt(lengths) * self.means * self.weights
        basis = np.vstack([roots, self.directions]).T.astype(np.float32)
        return np.ascontiguousarray(np.pad(basis, ((0, len(VIEWS)), (0, 0))))

    @cached_property
    def _gram(self) -> Floats:
        """B B' within each view."""
        edges = self.features.searchsorted(np.arange(len(VIEWS) + 1) << HASH_BITS)
        parts = np.split(self.basis[: edges[-1]].astype(np.float64), edges[1:-1])
        return np.stack([part.T @ part for part in parts])

    def rows_of(self, features: NDArray[np.integer]) -> NDArray[np.uint16]:
        """Each feature's place in the vocabulary, or a place beyond its end."""
        return self._lookup.take(features)

    def weights_of(self, features: NDArray[np.integer]) -> NDArray[np.float32]:
        """w, for any features."""
        return self._all_weights.take(self.rows_of(features))

    def expected_counts(self, features: NDArray[np.integer], tokens: float) -> Floats:
        """How often these features usually occur in so many tokens; 0 outside the vocabulary."""
        return np.pad(self.rates, (0, len(VIEWS)))[self._lookup[features]] * tokens

    def residuals(
        self, counts: Counts, edges: NDArray[np.int32], views: NDArray[np.bool_]
    ) -> Residuals:
        """The deviations and residuals of some counts, whose `by_view` edges are given.

        Only the chosen ``views`` are read; the others come out as zeros.
        """
        rows = self._lookup.take(counts.matrix.indices)
        weights = self._all_weights.take(rows)
        roots = np.sqrt(counts.matrix.data) * weights
        sparse = sparse_rows(roots, rows, edges, len(self.basis))
        shape = len(counts), len(VIEWS), self.basis.shape[1]
        projected = (sparse @ self.basis).reshape(shape).astype(np.float64)
        squares = view_sums(roots * roots, edges)

        knots = slice(len(_KNOTS))
        expected = _knot_weights(counts.tallies[:, TOKENS])[:, None, :]
        deviation = projected - _times(expected, self._gram[:, knots])
        halfway = (projected[..., knots] + deviation[..., knots]) / 2
        lengths = squares - 2 * (expected * halfway).sum(axis=2)
        scale = views / np.sqrt(lengths + _SMOOTHING)
        plain = Mixture(scale, expected * scale[..., None], halfway * scale[..., None])

        directions = slice(len(_KNOTS), None)
        along = np.einsum("rv,rvd->rd", scale, deviation[..., directions])
        gram = self._gram[views][:, directions, directions].sum(axis=0)
        removed = np.linalg.solve(gram + _RIDGE * np.eye(len(gram)), along.T).T
        mixed = np.concatenate([plain.weights, removed[:, None, :] * views[:, None]], axis=2)
        projections = projected * scale[..., None] - _times(mixed, self._gram) / 2
        kept = squares * scale**2 - 2 * np.einsum("rvd,rvd->rv", mixed, projections)
        again = views / np.sqrt(kept + _SMOOTHING / (lengths + _SMOOTHING))
        net = Mixture(scale * again, mixed * again[..., None], projections * again[..., None])

        # The variance of sqrt(c) falls to a quarter as c grows.
        noise = view_sums(weights * weights * (0.25 + 0.5 / counts.matrix.data), edges)
        strength = (lengths + _SMOOTHING) / (noise + _SMOOTHING)
        places = deviation[..., directions] * scale[..., None]
        sizes = self._gram[:, directions, directions].diagonal(axis1=1, axis2=2)
        place = along / np.sqrt(sizes.sum(axis=0) + _RIDGE)
        kinds = slice(len(self.authors))
        nearness = IN_FAMILY @ places[..., kinds] / np.sqrt(IN_FAMILY @ sizes[:, kinds] + _RIDGE)
        totals = view_sums(counts.matrix.data, edges) @ IN_FAMILY.T + 1
        unlisted = view_sums(counts.matrix.data * (rows >= len(self.features)), edges)
        own = np.hstack([np.log(strength) @ FAMILY_MEANS, unlisted @ IN_FAMILY.T / totals])
        fit = np.concatenate([nearness, np.repeat(own[..., None], kinds.stop, axis=2)], axis=1)
        return Residuals(weights, roots, plain, net, strength, kept, place, fit.transpose(0, 2, 1))

    def familiarity(self, fit: Floats, tokens: Floats) -> tuple[Floats, Floats]:
        """How far texts are from what is usual in their nearest kind, with the logarithm of its
        authors; and how much each kind counts as the nearest."""
        usual = self.usual_fit[:, 0] + self.usual_fit[:, 1] * np.log1p(tokens)[:, None, None]
        # Kinds that nearly tie share a text, so that one word cannot tip a ratio.
        nearest = softmax(fit[..., :3].sum(axis=2) / _NEARLY_A_TIE, axis=1)
        gaps = np.einsum("rk,rkf->rf", nearest, fit - usual)
        return np.column_stack([gaps, nearest @ np.log(self.authors)]), nearest


def softmax(values: Floats, axis: int) -> Floats:
    """Weights that add up to 1. SciPy's own would add a tenth of a second to every start."""
    weights = np.exp(values - values.max(axis=axis, keepdims=True))
    return weights / weights.sum(axis=axis, keepdims=True)


def _times(mixtures: Floats, gram: Floats) -> Floats:
    """Each view's mixtures times that view's matrix, shaped (row, view, ...)."""
    return np.matmul(mixtures.transpose(1, 0, 2), gram).transpose(1, 0, 2)


def _knot_weights(tokens: Floats) -> Floats:
    """The mixture of the basis's first rows that gives the expected roots at each length."""
    lengths = tokens.astype(np.float64)
    place = np.interp(np.log(np.maximum(lengths, 1)), np.log(_KNOTS), np.arange(len(_KNOTS)))
    nearness = np.maximum(1 - np.abs(place[:, None] - np.arange(len(_KNOTS))), 0)
    return nearness * np.sqrt(lengths)[:, None]
