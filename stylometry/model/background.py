"""A language's background model, and the residual vectors of texts under it.

Let c be a feature's count, n the text's length in tokens and r the feature's rate in the
background. The square root stabilises the variance of a Poisson count, so a text's *deviation* is

    x = w (sqrt(c) - m n r / sqrt(n r + 1))

where m corrects for burstiness and w is the feature's learnt weight. An out-of-vocabulary feature
has r = 0 and its view's default weight. Each view of x is scaled to unit length.

The rows of D are nuisance directions: the mean of each domain (a genre from one source), and the
principal components of within-author variation, which is mostly topic. As in nuisance attribute
projection (Solomonoff et al. 2005), the *residual* is what a ridge regression on D leaves:

    x - D' (D D' + ridge I)^-1 D x

That vector is dense, so it is never formed. It is kept as s - a B, where s is sparse and B is a
small basis: the expected root counts at a few lengths, then D. For a second residual t - b B, the
dot product is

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

from samehand.stylometry.core.arrays import Floats, softmax
from samehand.stylometry.model.counts import TOKENS, Counts, sparse_rows
from samehand.stylometry.model.views import FAMILY_MEANS, FEATURES, HASH_BITS, IN_FAMILY, VIEWS

MAX_TOKENS = 40_960
"""Longer texts are subsampled: more would fill the hash space and add no evidence."""
_KNOTS = MAX_TOKENS / 2.0 ** np.arange(11, -1, -1)
"""The lengths at which the expected root counts are computed, for linear interpolation."""
RIDGE = 0.02
_DOMAIN_TEMPERATURE = 0.1
# Added to a view's squared length, so that a view with two or three occurrences stays short.
_SMOOTHING = 1.0


def expected_roots(expected: Floats) -> Floats:
    """Approximates the mean of sqrt(c), for a Poisson count c with this expected value."""
    return expected / np.sqrt(expected + 1)


def view_edges(matrix: csr_array) -> NDArray[np.int32]:
    """Like ``matrix.indptr``, but with an offset for each (row, view) and not for each row."""
    firsts, spans = np.arange(len(VIEWS)) << HASH_BITS, pairwise(matrix.indptr.tolist())
    starts = [
        start + matrix.indices[start:end].searchsorted(firsts.astype(np.int32))
        for start, end in spans
    ]
    return np.append(starts, matrix.nnz).astype(np.int32)


def view_sums(values: Floats, edges: NDArray[np.int32]) -> Floats:
    """The sum of a matrix's entries in each (row, view), given its `view_edges`."""
    sums, filled = np.zeros(len(edges) - 1), np.flatnonzero(np.diff(edges))
    sums[filled] = np.add.reduceat(values, edges[filled], dtype=np.float32)
    return sums.reshape(-1, len(VIEWS))


class LowRankForm(NamedTuple):
    """Vectors of unit length in each view, as ``scale * s - a B``. Shaped (row, view, ...)."""

    scale: Floats
    weights: Floats
    """a, in the module's equations."""
    projections: Floats
    """f."""


class Residuals(NamedTuple):
    """Some texts as vectors under one background, with statistics of each text."""

    weights: NDArray[np.float32]
    """w, for each stored entry of the count matrix."""
    roots: NDArray[np.float32]
    """w sqrt(c), for the same entries."""
    deviation: LowRankForm
    residual: LowRankForm
    signal_to_noise: Floats
    """The deviation's squared length over that expected from sampling noise, by (row, view)."""
    retained: Floats
    """The fraction of the deviation's squared length that is left in the residual."""
    coordinates: Floats
    """The deviation's cosine with each nuisance direction, times a constant."""
    domain_fit: Floats
    """Shaped (row, domain, 9). For each of the three families: the cosine with the domain's mean,
    the log signal-to-noise ratio, and the out-of-vocabulary rate."""


@dataclass(frozen=True, eq=False)
class Background:
    """Feature statistics over many authors: of one language, of all languages or of a reference.

    The fields' names are those of the stored arrays.
    """

    features: NDArray[np.int32]
    """The vocabulary: the sorted columns that several authors used."""
    rates: Floats
    """r, in the module's equations."""
    means: Floats
    """m."""
    weights: Floats
    """w."""
    unlisted_weights: Floats
    """w for each view's out-of-vocabulary features."""
    directions: Floats
    """D, shaped (direction, feature). The domains' means come first."""
    authors: NDArray[np.integer]
    """The number of authors in each domain."""
    usual_fit: Floats
    """The regression of `Residuals.domain_fit` on log length, among each domain's own texts.
    Shaped (domain, intercept and slope, 9)."""
    universal: bool
    """Whether it serves any language, and so covers only punctuation and capitalisation."""

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Returns the arrays to store, with the directions quantised to 8 bits."""
        stored = {each.name: np.asarray(getattr(self, each.name)) for each in fields(self)}
        steps = np.abs(self.directions).max(axis=1, keepdims=True, initial=1e-12) / 127
        stored["directions"] = np.rint(self.directions / steps).astype(np.int8)
        return stored | {"direction_steps": steps.astype(np.float32)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Background":
        values: dict[str, Any] = {each.name: arrays[each.name] for each in fields(cls)}
        values["directions"] = values["directions"] * arrays["direction_steps"]
        values["universal"] = bool(values["universal"])
        return cls(**values)

    @cached_property
    def _lookup(self) -> NDArray[np.uint16]:
        """Each feature's row in `basis`. A view's out-of-vocabulary features share a last row."""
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
        """Each feature's index in the vocabulary, or an index beyond its end if it is not in it."""
        return self._lookup.take(features)

    def weights_of(self, features: NDArray[np.integer]) -> NDArray[np.float32]:
        """w, for any features."""
        return self._all_weights.take(self.rows_of(features))

    def expected_counts(self, features: NDArray[np.integer], tokens: float) -> Floats:
        """The features' expected counts in so many tokens; 0 outside the vocabulary."""
        return np.pad(self.rates, (0, len(VIEWS)))[self._lookup[features]] * tokens

    def residuals(
        self, counts: Counts, edges: NDArray[np.int32], views: NDArray[np.bool_]
    ) -> Residuals:
        """Computes the deviations and residuals of some texts, by the module's equations.

        ``edges`` are the counts' `view_edges`. Views outside the mask ``views`` come out as zeros.
        """
        rows = self.rows_of(counts.matrix.indices)
        weights = self._all_weights.take(rows)
        roots = np.sqrt(counts.matrix.data) * weights
        sparse = sparse_rows(roots, rows, edges, len(self.basis))
        shape = len(counts), len(VIEWS), self.basis.shape[1]
        b_s = (sparse @ self.basis).reshape(shape).astype(np.float64)
        squares = view_sums(roots * roots, edges)

        # The deviation: subtract the expected root counts, and scale each view to unit length.
        knots = slice(len(_KNOTS))
        expected = _interpolation_weights(counts.tallies[:, TOKENS])[:, None, :]
        b_x = b_s - _matmul_by_view(expected, self._gram[:, knots])
        f_s = (b_s[..., knots] + b_x[..., knots]) / 2
        lengths = squares - 2 * (expected * f_s).sum(axis=2)
        scale = views / np.sqrt(lengths + _SMOOTHING)
        deviation = LowRankForm(scale, expected * scale[..., None], f_s * scale[..., None])

        # The residual: regress on the nuisance directions, and scale to unit length again.
        directions = slice(len(_KNOTS), None)
        d_x = np.einsum("rv,rvd->rd", scale, b_x[..., directions])
        gram = self._gram[views][:, directions, directions].sum(axis=0)
        removed = np.linalg.solve(gram + RIDGE * np.eye(len(gram)), d_x.T).T
        a = np.concatenate([deviation.weights, removed[:, None, :] * views[:, None]], axis=2)
        f_s = b_s * scale[..., None] - _matmul_by_view(a, self._gram) / 2
        retained = squares * scale**2 - 2 * np.einsum("rvd,rvd->rv", a, f_s)
        rescale = views / np.sqrt(retained + _SMOOTHING / (lengths + _SMOOTHING))
        residual = LowRankForm(scale * rescale, a * rescale[..., None], f_s * rescale[..., None])

        # The variance of sqrt(c) falls to a quarter as c grows.
        noise = view_sums(weights * weights * (0.25 + 0.5 / counts.matrix.data), edges)
        snr = (lengths + _SMOOTHING) / (noise + _SMOOTHING)
        norms = self._gram[:, directions, directions].diagonal(axis1=1, axis2=2)
        coordinates = d_x / np.sqrt(norms.sum(axis=0) + RIDGE)

        # The fit to each domain.
        domains = slice(len(self.authors))
        products = (b_x[..., directions] * scale[..., None])[..., domains]
        cosines = IN_FAMILY @ products / np.sqrt(IN_FAMILY @ norms[:, domains] + RIDGE)
        totals = view_sums(counts.matrix.data, edges) @ IN_FAMILY.T + 1
        unlisted = view_sums(counts.matrix.data * (rows >= len(self.features)), edges)
        of_text = np.hstack([np.log(snr) @ FAMILY_MEANS, unlisted @ IN_FAMILY.T / totals])
        fit = np.concatenate([cosines, np.repeat(of_text[..., None], domains.stop, axis=2)], axis=1)
        fit = fit.transpose(0, 2, 1)
        return Residuals(weights, roots, deviation, residual, snr, retained, coordinates, fit)

    def domain_gaps(self, fit: Floats, tokens: Floats) -> tuple[Floats, Floats]:
        """Measures how far texts are out of domain, given their `Residuals.domain_fit` and lengths.

        Returns
        -------
        gaps
            The fit less what is usual in the nearest domain, then the log of that domain's authors.
        nearest
            A soft assignment to the domains, shaped (row, domain).
        """
        usual = self.usual_fit[:, 0] + self.usual_fit[:, 1] * np.log1p(tokens)[:, None, None]
        # With a hard assignment, one word could switch the domain and make the ratio jump.
        nearest = softmax(fit[..., :3].sum(axis=2) / _DOMAIN_TEMPERATURE, axis=1)
        gaps = np.einsum("rk,rkf->rf", nearest, fit - usual)
        return np.column_stack([gaps, nearest @ np.log(self.authors)]), nearest


def _matmul_by_view(vectors: Floats, gram: Floats) -> Floats:
    """Multiplies vectors shaped (row, view, ...) by their view's matrix."""
    return np.matmul(vectors.transpose(1, 0, 2), gram).transpose(1, 0, 2)


def _interpolation_weights(tokens: Floats) -> Floats:
    """The weights of the basis's first rows that give the expected root counts at each length."""
    lengths = tokens.astype(np.float64)
    position = np.interp(np.log(np.maximum(lengths, 1)), np.log(_KNOTS), np.arange(len(_KNOTS)))
    weights = np.maximum(1 - np.abs(position[:, None] - np.arange(len(_KNOTS))), 0)
    return weights * np.sqrt(lengths)[:, None]
