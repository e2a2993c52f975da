"""Fits a `Background`: the vocabulary, each feature's statistics, and the directions to remove."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from sklearn.utils.extmath import randomized_svd

from samehand.stylometry.model.background import (
    MOST_TOKENS,
    Background,
    Floats,
    by_view,
    expected_roots,
)
from samehand.stylometry.model.counts import TOKENS, Counts, encode
from samehand.stylometry.model.training.corpus import OWN, Corpus, grouped
from samehand.stylometry.model.views import FEATURES, HASH_BITS, PUNCTUATION, VIEWS

Weigher = Callable[[Floats], Floats]
"""From `Statistics.inputs` to the logarithm of a factor on each feature's weight."""

_FEWEST_AUTHORS, MOST_OF_A_VIEW, _MOST_OF_AN_AUTHOR = 3, 2500, 12
_MOST_DIRECTIONS, _TEXTS_A_DIRECTION, _USUAL_AUTHORS = 36, 6, 40
_UNIVERSAL_DIRECTIONS = 12
# A feature of punctuation is in the universal background if this share of the languages has it.
_UNIVERSAL = 0.6


def sample(corpus: Corpus, rows: Sequence[int], most_of_a_source: int, seed: int) -> list[int]:
    """Unaltered texts of whole authors, so that no large source or prolific author dominates."""
    own, chosen = [row for row in rows if corpus.texts[row].kind == OWN], []
    for of_source in grouped(corpus.texts, own, "source").values():
        chance = random.Random(seed)
        authors = list(grouped(corpus.texts, of_source, "author").values())
        chance.shuffle(authors)
        taken: list[int] = []
        while authors and len(taken) < most_of_a_source:
            texts = authors.pop()
            taken += chance.sample(texts, min(len(texts), _MOST_OF_AN_AUTHOR))
        chosen += taken
    return chosen


def _members(labels: Sequence[object]) -> csr_array:
    """Shaped (label, text): 1 where the text has the label."""
    numbers = np.unique([str(label) for label in labels], return_inverse=True)[1]
    return csr_array((np.ones(len(labels), np.float32), (numbers, np.arange(len(labels)))))


def _means(members: csr_array, rows: Floats) -> Floats:
    return diags_array(1 / members.sum(axis=1)) @ members @ rows


@dataclass(frozen=True, eq=False)
class Statistics:
    """What some texts show of each feature. ``universal`` keeps the features of any language."""

    corpus: Corpus
    rows: Sequence[int]
    universal: bool = False

    def _labelled(self, *fields: str) -> csr_array:
        texts = (self.corpus.texts[row] for row in self.rows)
        return _members([[getattr(text, name) for name in fields] for text in texts])

    @cached_property
    def authors(self) -> csr_array:
        """Shaped (author, text)."""
        return self._labelled("author")

    @cached_property
    def kinds(self) -> csr_array:
        """Shaped (kind of writing, text)."""
        return self._labelled("genre") if self.universal else self._labelled("source", "genre")

    @cached_property
    def _counts(self) -> Counts:
        return self.corpus.counts[self.rows]

    @cached_property
    def _users(self) -> NDArray[np.intp]:
        return np.bincount((self.authors @ self._counts.matrix).indices, minlength=FEATURES)

    @cached_property
    def features(self) -> NDArray[np.int32]:
        """In each view, the features that most authors use."""
        wanted = self._users >= _FEWEST_AUTHORS
        if self.universal:
            by_language = self._labelled("language") @ self._counts.matrix
            languages = np.bincount(by_language.indices, minlength=FEATURES)
            wanted &= languages >= _UNIVERSAL * by_language.shape[0]
            wanted &= np.repeat([view.family == PUNCTUATION for view in VIEWS], 1 << HASH_BITS)
        found = np.flatnonzero(wanted)
        views = np.split(found, found.searchsorted(np.arange(1, len(VIEWS)) << HASH_BITS))
        best = [
            view[np.argsort(-self._users[view], kind="stable")[:MOST_OF_A_VIEW]] for view in views
        ]
        return np.sort(np.concatenate(best)).astype(np.int32)

    @cached_property
    def view_slices(self) -> list[slice]:
        """Each view's part of the vocabulary."""
        edges = self.features.searchsorted(np.arange(len(VIEWS) + 1) << HASH_BITS).tolist()
        return list(map(slice, edges, edges[1:]))

    @cached_property
    def _listed(self) -> csr_array:
        return self._counts.matrix[:, self.features]

    @cached_property
    def rates(self) -> Floats:
        """Occurrences a token. Each kind counts by the root of its number of texts."""
        tokens = self.kinds @ self._counts.tallies[:, TOKENS]
        shares = np.sqrt(self.kinds.sum(axis=1))
        return ((shares / shares.sum() / tokens) @ self.kinds @ self._listed).astype(np.float32)

    @cached_property
    def means(self) -> Floats:
        """The roots that were seen, over those that a Poisson count would give."""
        tokens = self._counts.tallies[:, TOKENS]
        seen = (1 / np.sqrt(tokens)) @ self._listed.sqrt()
        typical = np.quantile(tokens, np.linspace(0.025, 0.975, 20)).astype(np.float32)[:, None]
        expected = (expected_roots(typical * self.rates) / np.sqrt(typical)).mean(axis=0)
        return (seen / len(tokens) / expected).astype(np.float32)

    def deviations(self, counts: Counts) -> Floats:
        """Dense, unweighted deviations in the vocabulary."""
        rows = counts.matrix[:, self.features].sqrt().toarray()
        for row, tokens in zip(rows, counts.tallies[:, TOKENS], strict=True):
            row -= self.means * expected_roots(tokens * self.rates)
        return rows

    @cached_property
    def _deviations(self) -> Floats:
        rows = self.deviations(self._counts)
        rows /= np.sqrt(self._counts.tallies[:, TOKENS, None] / 400)
        return rows

    @cached_property
    def _variance(self) -> Floats:
        return np.einsum("tf,tf->f", self._deviations, self._deviations) / len(self.rows) + 1e-6

    @cached_property
    def plain_weights(self) -> Floats:
        """Halfway between raw and standardised deviations, then a weight for each view's rest."""
        spread = np.sqrt(self._variance)
        floors = [spread[at].min(initial=0.3) for at in self.view_slices]
        return (np.append(spread, floors) + 0.01).astype(np.float32) ** -0.5

    @cached_property
    def inputs(self) -> Floats:
        """What a `Weigher` reads, for each feature and then for each view's unlisted features.

        They are the view, the rate, the bursts, the spread, the number of users, and the shares
        of the variance that lie between kinds, between topics and between authors.
        """

        def between(members: csr_array) -> Floats:
            """The mean product of two different texts with one label, shrunk where few have."""
            sizes = members.sum(axis=1)
            sums = members @ self._deviations
            weights = (1 / np.maximum(sizes - 1, 1)).astype(np.float32)
            own = np.einsum("t,tf,tf->f", weights @ members, self._deviations, self._deviations)
            pairs = np.einsum("g,gf,gf->f", weights, sums, sums) - own
            return pairs / (sizes[sizes > 1].sum() + 1) / self._variance

        kinds, authors = between(self.kinds), between(self._labelled("author", "genre"))
        topics = between(self._labelled("source", "genre", "topic"))
        users = np.log(self._users[self.features])
        numbers = np.log(self.rates * 400) / 3, np.log(self.means) * 2, np.log(self._variance) / 3
        shares = kinds, topics - kinds, authors - kinds
        listed = np.stack([*numbers, users / 2 - 1, *np.arcsinh(8 * np.array(shares))], axis=1)
        views = np.append(self.features >> HASH_BITS, np.arange(len(VIEWS)))
        unlisted = np.arange(len(views)) >= len(self.features)
        about = np.tile([np.log(self.authors.shape[0]) / 2 - 2, self.universal], (len(views), 1))
        columns = np.eye(len(VIEWS))[views], np.pad(listed, ((0, len(VIEWS)), (0, 0))), about
        return np.column_stack([*columns, unlisted]).astype(np.float32)

    def to_unit(self, rows: Floats) -> Floats:
        """Scales each view of each row to length 1, in place."""
        for at in self.view_slices:
            rows[:, at] /= np.sqrt(np.einsum("tf,tf->t", rows[:, at], rows[:, at]) + 1e-3)[:, None]
        return rows

    def background(self, weigher: Weigher | None = None) -> Background:
        """The background, with the kinds' means and the main directions within an author."""
        weights = self.plain_weights * (np.exp(weigher(self.inputs)) if weigher else 1)
        listed, unlisted = np.split(weights.astype(np.float32), [len(self.features)])
        vectors = self.to_unit(self._deviations * listed)
        kinds = _means(self.kinds, vectors)
        vectors -= self.authors.T @ _means(self.authors, vectors)
        count = min(
            _UNIVERSAL_DIRECTIONS if self.universal else _MOST_DIRECTIONS,
            len(vectors) // _TEXTS_A_DIRECTION,
        )
        _, sizes, within = randomized_svd(vectors, count, n_iter=2, random_state=0)
        directions = np.vstack([kinds, within * (sizes / np.sqrt(len(vectors)))[:, None]])
        arrays = self.features, self.rates, self.means, listed, unlisted, directions
        authors = np.diff((self.kinds @ self.authors.T).tocsr().indptr)
        background = Background(*arrays, authors, np.empty(0), self.universal)
        usual = [self._usual_fit(background, kind) for kind in range(len(kinds))]
        return replace(background, usual_fit=np.array(usual, np.float32))

    def _usual_fit(self, background: Background, kind: int) -> Floats:
        """By least squares over some of a kind's texts, shortened ones and its authors' pools."""
        members = np.asarray(self.rows)[self.kinds[[kind]].indices]
        authors = list(grouped(self.corpus.texts, members, "author").values())[:_USUAL_AUTHORS]
        single = [rows[turn : turn + 1] for rows in authors for turn in range(min(len(rows), 2))]
        starts = [self.corpus.texts[rows[0]].text for rows in authors]
        pools = self.corpus.counts.pool([*single, *authors])
        counts = Counts.stack([pools, encode([text[: len(text) // 3] for text in starts])])
        counts = counts.thinned(MOST_TOKENS)
        fit = background.residuals(counts, by_view(counts.matrix), np.ones(len(VIEWS), bool)).fit
        return np.polynomial.polynomial.polyfit(
            np.log1p(counts.tallies[:, TOKENS]), fit[:, kind], 1
        )
