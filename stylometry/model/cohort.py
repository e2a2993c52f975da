"""Score normalisation against a cohort: reference passages by other authors.

What the cohort explains of two texts is no evidence of common authorship. Let K be the cosine
between residuals, q and k the two texts, and R the cohort's passages. Each pair gets two scores,
for each feature family and for all views together.

The first is a cosine under the posterior covariance of a Gaussian process,

    K(q, k) - K(q, R) (K(R, R) + A^-1)^-1 K(R, k)

which amounts to whitening by the cohort. A is the prior variance along the passages: large for
differences within one author, which are topic and genre, and small between authors.

The second is symmetric score normalisation (S-norm), as in speaker verification: the mean of

    (K(q, k) - mean K(x, R)) / std K(x, R)    over x = q, k.

Both leave out the passages by the pair's own authors. For the first, that takes a Schur complement,
and so only a small solve for each pair.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.references import MIN_AUTHORS
from samehand.stylometry.model.background import Background, LowRankForm, Residuals
from samehand.stylometry.model.counts import Counts, sparse_rows
from samehand.stylometry.model.views import FAMILIES, FAMILY_MEANS, IN_FAMILY, VIEWS

_KERNELS = np.vstack([FAMILY_MEANS.T, np.full(len(VIEWS), 1 / len(VIEWS))])
"""Averages the views of each family, and then all views. Shaped (kernel, view)."""
COHORT_SCORES = 2 * len(_KERNELS)
COHORT_CONDITIONS = 19
"""The widths of the two results of `Cohort.measure`."""

# A: along an author's mean, along an author's only passage, and within an author.
_BETWEEN_AUTHORS, _SINGLETON, _WITHIN_AUTHOR = 0.3, 0.7, 2.3
# On the training authors, these detect 80% of single-author batches, with 2% false alarms.
_MIN_LABELLED_SHARE, _MIN_SEPARATION = 0.3, 0.35
_EPSILON = 1e-6


class ResidualVectors(NamedTuple):
    """Residual vectors: their sparse part in CSR form by (row, view), and their low-rank part."""

    features: NDArray[np.int32]
    values: NDArray[np.float32]
    edges: NDArray[np.int32]
    low_rank: LowRankForm

    @classmethod
    def of(
        cls, counts: Counts, edges: NDArray[np.int32], residuals: Residuals
    ) -> "ResidualVectors":
        return cls(counts.matrix.indices, residuals.roots, edges, residuals.residual)

    @property
    def scaled(self) -> NDArray[np.float32]:
        """The ``values``, scaled so that each view of the residual has unit length."""
        scale = self.low_rank.scale.astype(np.float32).ravel()
        return self.values * np.repeat(scale, np.diff(self.edges))


class CohortSimilarities(NamedTuple):
    """K(x, R) for some texts x, shaped (text, kernel, passage)."""

    cosines: Floats
    solved: Floats
    """(K(R, R) + A^-1)^-1 times the cosines."""


@dataclass(frozen=True, eq=False)
class Cohort:
    """A reference's passages as residuals, against which scores are normalised.

    Attributes
    ----------
    background
        The rates and weights that were fitted on the passages.
    passages
        Their residuals under it. Only the features in its vocabulary are compared.
    groups
        Each passage's author, numbered from 0.
    unattributed
        A mask of the passages that may be by any of the authors, as a batch's questioned texts are.
    """

    background: Background
    passages: ResidualVectors
    groups: NDArray[np.integer]
    unattributed: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.groups)

    @cached_property
    def _sparse_parts(self) -> NDArray[np.float32]:
        """The passages' sparse parts, shaped (feature of the vocabulary, passage)."""
        rows, size = self.background.rows_of(self.passages.features), len(self.background.features)
        owners = np.repeat(np.arange(len(self)), np.diff(self.passages.edges[:: len(VIEWS)]))
        table = np.zeros((size + len(VIEWS), len(self)), np.float32)
        table[rows, owners] = self.passages.scaled
        return table[:size]

    @cached_property
    def _low_rank_parts(self) -> list[Floats]:
        low_rank = self.passages.low_rank
        both = np.concatenate([low_rank.projections, low_rank.weights], axis=2)
        return [both[:, views].reshape(len(self), -1).T.copy() for views in IN_FAMILY]

    def _cosines(self, texts: ResidualVectors) -> Floats:
        """K(texts, R), shaped (text, kernel, passage)."""
        count = len(texts.low_rank.scale)
        rows = self.background.rows_of(texts.features)
        listed = np.flatnonzero(rows < len(self._sparse_parts))
        firsts = (np.arange(count)[:, None] * len(VIEWS) + IN_FAMILY.argmax(axis=1)).ravel()
        edges = np.append(listed.searchsorted(texts.edges[firsts]), len(listed))
        sparse = sparse_rows(texts.scaled[listed], rows[listed], edges, len(self._sparse_parts))
        sums = (sparse @ self._sparse_parts).reshape(count, len(FAMILIES), -1).astype(np.float64)
        both = np.concatenate([texts.low_rank.weights, texts.low_rank.projections], axis=2)
        for family, views in enumerate(IN_FAMILY):
            sums[:, family] -= both[:, views].reshape(count, -1) @ self._low_rank_parts[family]
        whole = sums.sum(axis=1, keepdims=True) / len(VIEWS)
        return np.concatenate([sums / IN_FAMILY.sum(axis=1)[:, None], whole], axis=1)

    @cached_property
    def _gram(self) -> Floats:
        """K(R, R), shaped (kernel, passage, passage)."""
        gram = self._cosines(self.passages).transpose(1, 0, 2)
        gram = (gram + gram.transpose(0, 2, 1)) / 2
        gram[:, np.arange(len(self)), np.arange(len(self))] = 1
        return gram

    @cached_property
    def _same_author(self) -> NDArray[np.bool_]:
        return self.groups[:, None] == self.groups

    @cached_property
    def _precision(self) -> Floats:
        """(K(R, R) + A^-1)^-1."""
        sizes = self._same_author.sum(axis=1)
        means = self._same_author / sizes
        between = means / np.where(sizes > 1, _BETWEEN_AUTHORS, _SINGLETON)
        prior = between + (np.eye(len(self)) - means) / _WITHIN_AUTHOR
        return np.linalg.inv(self._gram + prior)

    @cached_property
    def _summary(self) -> Floats:
        """Four statistics of the cohort itself.

        They are the mean and the spread of different-author cosines, how much higher the
        same-author cosines are, and the share of passages whose author has another.
        """
        whole, pairs = self._gram[-1], self._same_author & ~np.eye(len(self), dtype=bool)
        different = whole[~self._same_author] if self.groups.any() else whole[pairs]
        labelled = pairs.any(axis=1).mean()
        separation = whole[pairs].mean() - different.mean() if labelled else 0
        return np.array([different.mean(), different.std(), separation, labelled])

    @property
    def has_single_author(self) -> bool:
        """Whether same-label passages are hardly more similar than others.

        That is so in a batch by one person, against which that person's habits would look ordinary.
        """
        _, spread, separation, labelled = self._summary
        return bool(labelled > _MIN_LABELLED_SHARE and separation < _MIN_SEPARATION * spread)

    def similarities(self, texts: ResidualVectors) -> CohortSimilarities:
        cosines = self._cosines(texts)
        solved = np.matmul(cosines.transpose(1, 0, 2), self._precision).transpose(1, 0, 2)
        return CohortSimilarities(cosines, solved)

    def expand_to_authors(self, own: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Widens each row's mask of passages to all the passages of their authors."""
        return own.astype(np.float32) @ self._same_author.astype(np.float32) > 0

    def authors_left(self, left_out: NDArray[np.bool_]) -> NDArray[np.intp]:
        """For each row of left-out passages, how many named authors the others have."""
        named = np.flatnonzero(~self.unattributed)
        firsts = named[np.unique(self.groups[named], return_index=True)[1]]
        return np.count_nonzero(~left_out[:, firsts], axis=1)

    def suffices(self, left_out: NDArray[np.bool_], min_passages: int) -> NDArray[np.bool_]:
        """For each row of left-out passages, whether enough remain, and by several authors."""
        enough = len(self) - left_out.sum(axis=1) >= min_passages
        return enough & (self.authors_left(left_out) >= MIN_AUTHORS)

    def measure(
        self,
        sides: tuple[CohortSimilarities, CohortSimilarities],
        pairs: tuple[NDArray[np.intp], NDArray[np.intp]],
        products: Floats,
        cosines: Floats,
        left_out: NDArray[np.bool_],
    ) -> tuple[Floats, Floats]:
        """Returns some pairs' normalised scores, and the conditions for weighing them.

        Parameters
        ----------
        sides, pairs
            The texts on the left and on the right, and each pair's row in both.
        products
            Shaped (pair, kernel + 1): the left cosines times the right ``solved`` for each kernel,
            then the left times the right cosines in the last kernel.
        cosines
            K(q, k), shaped (pair, view).
        left_out
            Shaped (pair, passage): a mask of the passages by each pair's own authors.
        """
        chosen = list(zip(sides, pairs, strict=True))
        explained = np.stack([(s.cosines * s.solved).sum(axis=2)[rows] for s, rows in chosen])
        sums = np.stack([side.cosines.sum(axis=2)[rows] for side, rows in chosen])
        squares = np.stack([(side.cosines**2).sum(axis=2)[rows] for side, rows in chosen])
        products, across = products[:, :-1].copy(), products[:, -1].copy()
        sizes = left_out.sum(axis=1)
        kernels = np.arange(len(_KERNELS))[:, None]
        # Takes the left-out passages' terms back out, at once for all pairs with equally many.
        for size in np.unique(sizes[sizes > 0]):
            some = np.flatnonzero(sizes == size)
            own = np.nonzero(left_out[some])[1].reshape(len(some), 1, size)
            at = [(side, (rows[some, None, None], kernels, own)) for side, rows in chosen]
            solved = np.stack([side.solved[index] for side, index in at], axis=3)
            block = self._precision[kernels[..., None], own[..., None], own[:, :, None]]
            restored = solved.transpose(0, 1, 3, 2) @ np.linalg.solve(block, solved)
            products[some] -= restored[..., 0, 1]
            explained[:, some] -= restored.diagonal(axis1=2, axis2=3).transpose(2, 0, 1)
            to_own = np.stack([side.cosines[index] for side, index in at])
            sums[:, some] -= to_own.sum(axis=3)
            squares[:, some] -= (to_own**2).sum(axis=3)
            across[some] -= to_own[:, :, -1].prod(axis=0).sum(axis=1)

        others = np.maximum(len(self) - sizes, 1)[:, None]
        means = sums / others
        spreads = np.sqrt(np.maximum(squares / others - means**2, _EPSILON))
        raw = cosines @ _KERNELS.T
        whitened = (raw - products) / np.sqrt(np.maximum(1 - explained, 0.05).prod(axis=0))
        s_norm = ((raw - means) / spreads).mean(axis=0)
        by_side = np.stack([explained[..., -1], means[..., -1], spreads[..., -1]], axis=2)
        # Texts from two domains are near to different passages.
        covariance = across[:, None] / others - means[..., -1:].prod(axis=0)
        # An out-of-domain text is further from the passages than they are from each other.
        usual, usual_spread = self._summary[0], self._summary[1] + _EPSILON
        gaps = np.dstack([means[..., -1] - usual, spreads[..., -1] - usual_spread]) / usual_spread
        conditions = [
            np.arcsinh(gaps).min(axis=0),
            np.arcsinh(gaps).max(axis=0),
            covariance / spreads[..., -1:].prod(axis=0),
            np.arcsinh(20 * by_side).min(axis=0),
            np.arcsinh(20 * by_side).max(axis=0),
            np.log(others),
            np.log1p(self.authors_left(left_out))[:, None],
            (sizes > 0)[:, None],
            np.full((len(sizes), 1), self.unattributed.any()),
            np.tile(np.arcsinh(self._summary * [20, 20, 20, 1]), (len(sizes), 1)),
        ]
        return np.hstack([np.arcsinh(20 * whitened), np.arcsinh(s_norm / 2)]), np.hstack(conditions)
