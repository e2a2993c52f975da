"""A reference as more rows: what its passages explain of two texts is no evidence of one author.

With K the cosines between residuals and R the reference's passages, the adjusted product is

    K(q, k) - K(q, R) (K(R, R) + A^-1)^-1 K(R, k)

which is the product after whitening by the reference. A is the prior variance along its passages:
large for differences within one author, which are subject and genre, and small for the rest. The
passages of the pair's own authors are left out exactly, by a small solve for each pair.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.references import FEWEST_AUTHORS
from samehand.stylometry.model.background import Background, Floats, Mixture, Residuals
from samehand.stylometry.model.counts import Counts, sparse_rows
from samehand.stylometry.model.views import FAMILIES, IN_FAMILY, VIEWS

KERNELS = (
    np.vstack([IN_FAMILY, np.ones(len(VIEWS))]) / np.append(IN_FAMILY.sum(1), len(VIEWS))[:, None]
)
"""Averages views into each family and into the whole, shaped (kernel, view)."""
SCORES = 2 * len(KERNELS)
CONDITIONS = 19

# A, along an author's mean, along a passage that has no known fellow, and within an author.
_BETWEEN_AUTHORS, _LONE_PASSAGE, _WITHIN_AUTHOR = 0.3, 0.7, 2.3
# Among the fitted authors, these find four in five batches by one person, and one in fifty others.
_FEWEST_LABELLED, _LEAST_APART = 0.3, 0.35
_TINY = 1e-6


class Weighted(NamedTuple):
    """Residuals with the entries of their sparse part."""

    features: NDArray[np.int32]
    values: NDArray[np.float32]
    edges: NDArray[np.int32]
    net: Mixture

    @classmethod
    def of(cls, counts: Counts, edges: NDArray[np.int32], residuals: Residuals) -> "Weighted":
        """From some counts, their `by_view` edges and their residuals."""
        return cls(counts.matrix.indices, residuals.roots, edges, residuals.net)

    @property
    def scaled(self) -> NDArray[np.float32]:
        """The entries at the scale of unit residuals."""
        scale = self.net.scale.astype(np.float32).ravel()
        return self.values * np.repeat(scale, np.diff(self.edges))


class Standing(NamedTuple):
    """How some texts lie among a cohort's passages, shaped (text, kernel, passage)."""

    cosines: Floats
    solved: Floats
    """(K(R, R) + A^-1)^-1 times the cosines."""


@dataclass(frozen=True, eq=False)
class Cohort:
    """A reference's passages as residuals, against which other texts are scored.

    Attributes
    ----------
    background
        The rates and weights that were fitted on them.
    passages
        Their residuals against it. Only the features of its vocabulary are compared.
    groups
        Each passage's author, numbered from 0.
    unattributed
        Passages that may be by any of the authors, as a batch's questioned texts are.
    """

    background: Background
    passages: Weighted
    groups: NDArray[np.integer]
    unattributed: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.groups)

    @cached_property
    def _table(self) -> NDArray[np.float32]:
        """The passages' sparse parts, shaped (feature of the vocabulary, passage)."""
        rows, size = self.background.rows_of(self.passages.features), len(self.background.features)
        owners = np.repeat(np.arange(len(self)), np.diff(self.passages.edges[:: len(VIEWS)]))
        table = np.zeros((size + len(VIEWS), len(self)), np.float32)
        table[rows, owners] = self.passages.scaled
        return table[:size]

    @cached_property
    def _dense(self) -> list[Floats]:
        net = self.passages.net
        both = np.concatenate([net.projections, net.weights], axis=2)
        return [both[:, views].reshape(len(self), -1).T.copy() for views in IN_FAMILY]

    def _cosines(self, texts: Weighted) -> Floats:
        count = len(texts.net.scale)
        rows = self.background.rows_of(texts.features)
        listed = np.flatnonzero(rows < len(self._table))
        firsts = (np.arange(count)[:, None] * len(VIEWS) + IN_FAMILY.argmax(axis=1)).ravel()
        edges = np.append(listed.searchsorted(texts.edges[firsts]), len(listed))
        sparse = sparse_rows(texts.scaled[listed], rows[listed], edges, len(self._table))
        sums = (sparse @ self._table).reshape(count, len(FAMILIES), -1).astype(np.float64)
        both = np.concatenate([texts.net.weights, texts.net.projections], axis=2)
        for family, views in enumerate(IN_FAMILY):
            sums[:, family] -= both[:, views].reshape(count, -1) @ self._dense[family]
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
    def _one_author(self) -> NDArray[np.bool_]:
        return self.groups[:, None] == self.groups

    @cached_property
    def _precision(self) -> Floats:
        sizes = self._one_author.sum(axis=1)
        means = self._one_author / sizes
        between = means / np.where(sizes > 1, _BETWEEN_AUTHORS, _LONE_PASSAGE)
        prior = between + (np.eye(len(self)) - means) / _WITHIN_AUTHOR
        return np.linalg.inv(self._gram + prior)

    @cached_property
    def _summary(self) -> Floats:
        """How alike its strangers are, how much more alike one author's passages, and if known."""
        whole, pairs = self._gram[-1], self._one_author & ~np.eye(len(self), dtype=bool)
        strangers = whole[~self._one_author] if self.groups.any() else whole[pairs]
        labelled = pairs.any(axis=1).mean()
        apart = whole[pairs].mean() - strangers.mean() if labelled else 0
        return np.array([strangers.mean(), strangers.std(), apart, labelled])

    @property
    def is_by_one_author(self) -> bool:
        """Whether passages with one label are hardly more alike than any two.

        So it is in a batch by one person, against whom that person's own habits would look usual.
        """
        _, spread, apart, labelled = self._summary
        return bool(labelled > _FEWEST_LABELLED and apart < _LEAST_APART * spread)

    def standing(self, texts: Weighted) -> Standing:
        """Each text's cosines with the passages."""
        cosines = self._cosines(texts)
        solved = np.matmul(cosines.transpose(1, 0, 2), self._precision).transpose(1, 0, 2)
        return Standing(cosines, solved)

    def of_authors(self, own: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Widens each row's own passages to all the passages of their authors."""
        return own.astype(np.float32) @ self._one_author.astype(np.float32) > 0

    def authors_left(self, left_out: NDArray[np.bool_]) -> NDArray[np.intp]:
        """For each row of left-out passages, how many named authors the others have."""
        named = np.flatnonzero(~self.unattributed)
        firsts = named[np.unique(self.groups[named], return_index=True)[1]]
        return np.count_nonzero(~left_out[:, firsts], axis=1)

    def suffices(self, left_out: NDArray[np.bool_], fewest_passages: int) -> NDArray[np.bool_]:
        """For each row of left-out passages, whether enough remain, and by several authors."""
        enough = len(self) - left_out.sum(axis=1) >= fewest_passages
        return enough & (self.authors_left(left_out) >= FEWEST_AUTHORS)

    def measure(
        self,
        sides: tuple[Standing, Standing],
        pairs: tuple[NDArray[np.intp], NDArray[np.intp]],
        products: Floats,
        cosines: Floats,
        left_out: NDArray[np.bool_],
    ) -> tuple[Floats, Floats]:
        """The scores and the conditions of some pairs.

        Parameters
        ----------
        sides, pairs
            The texts on the left and on the right, and each pair's row in both.
        products
            Each pair's left cosines times its right `Standing.solved`, shaped (pair, kernel), and
            then times its right cosines in the last kernel.
        cosines
            Each pair's own cosines, by view.
        left_out
            The passages of each pair's authors.
        """
        chosen = list(zip(sides, pairs, strict=True))
        explained = np.stack([(s.cosines * s.solved).sum(axis=2)[rows] for s, rows in chosen])
        sums = np.stack([side.cosines.sum(axis=2)[rows] for side, rows in chosen])
        squares = np.stack([(side.cosines**2).sum(axis=2)[rows] for side, rows in chosen])
        products, across = products[:, :-1].copy(), products[:, -1].copy()
        sizes = left_out.sum(axis=1)
        kernels = np.arange(len(KERNELS))[:, None]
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
        spreads = np.sqrt(np.maximum(squares / others - means**2, _TINY))
        together = cosines @ KERNELS.T
        adjusted = (together - products) / np.sqrt(np.maximum(1 - explained, 0.05).prod(axis=0))
        z = ((together - means) / spreads).mean(axis=0)
        by_side = np.stack([explained[..., -1], means[..., -1], spreads[..., -1]], axis=2)
        # Texts of two kinds are near to different passages.
        covariance = across[:, None] / others - means[..., -1:].prod(axis=0)
        # A text of another kind is further from the passages than they are from each other.
        usual, usual_spread = self._summary[0], self._summary[1] + _TINY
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
        return np.hstack([np.arcsinh(20 * adjusted), np.arcsinh(z / 2)]), np.hstack(conditions)
