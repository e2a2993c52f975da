"""Fits a language's `Background` on texts of known authors, with the directions to remove."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.utils.extmath import randomized_svd

from samehand.stylometry.model.background import MOST_TOKENS, Background, Floats, by_view
from samehand.stylometry.model.counts import TOKENS, Counts, encode
from samehand.stylometry.model.statistics import FEWEST_USERS, FeatureStatistics, WeightNetwork
from samehand.stylometry.model.views import FEATURES, HASH_BITS, PUNCTUATION, VIEWS
from samehand.stylometry.training.corpus import OWN, Corpus, grouped

_MOST_OF_AN_AUTHOR, _USUAL_AUTHORS = 12, 40
_MOST_DIRECTIONS, _UNIVERSAL_DIRECTIONS, _TEXTS_A_DIRECTION = 36, 12, 6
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
class LabelledTexts:
    """Some rows of a corpus. ``universal`` keeps only the features that any language has."""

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
        return self._labelled(*(["genre"] if self.universal else ["source", "genre", "site"]))

    @cached_property
    def statistics(self) -> FeatureStatistics:
        """Of the features that most authors use. A kind counts by the root of its texts."""
        counts = self.corpus.counts[self.rows]
        users = np.bincount((self.authors @ counts.matrix).indices, minlength=FEATURES)
        wanted = users >= FEWEST_USERS
        if self.universal:
            by_language = self._labelled("language") @ counts.matrix
            languages = np.bincount(by_language.indices, minlength=FEATURES)
            wanted &= languages >= _UNIVERSAL * by_language.shape[0]
            wanted &= np.repeat([view.family == PUNCTUATION for view in VIEWS], 1 << HASH_BITS)
        sizes, tokens = np.sqrt(self.kinds.sum(axis=1)), self.kinds @ counts.tallies[:, TOKENS]
        shares = (sizes / sizes.sum() / tokens) @ self.kinds
        return FeatureStatistics(counts, np.flatnonzero(wanted), users[wanted], shares)

    @cached_property
    def _deviations(self) -> Floats:
        return self.statistics.scaled_deviations()

    @cached_property
    def inputs(self) -> Floats:
        """`FeatureStatistics.inputs`, with the shares of each feature's variance that lie between
        kinds, between topics and between authors."""

        def between(members: csr_array) -> Floats:
            """The mean product of two different texts with one label, shrunk where few have."""
            sizes = members.sum(axis=1)
            sums = members @ self._deviations
            weights = (1 / np.maximum(sizes - 1, 1)).astype(np.float32)
            own = np.einsum("t,tf,tf->f", weights @ members, self._deviations, self._deviations)
            pairs = np.einsum("g,gf,gf->f", weights, sums, sums) - own
            return pairs / (sizes[sizes > 1].sum() + 1) / self.statistics.variance

        kinds, authors = between(self.kinds), between(self._labelled("author", "genre"))
        topics = between(self._labelled("source", "genre", "topic"))
        shares = [np.arcsinh(8 * each) for each in (kinds, topics - kinds, authors - kinds)]
        size = np.log(self.authors.shape[0]) / 2 - 2
        return self.statistics.inputs(shares, [size, self.universal])

    def directions(self, weights: Floats) -> Floats:
        """The kinds' means, then the main directions in which one author's texts differ."""
        vectors = self._deviations * weights
        for at in self.statistics.view_slices:
            squares = np.einsum("tf,tf->t", vectors[:, at], vectors[:, at])
            vectors[:, at] /= np.sqrt(squares + 1e-3)[:, None]
        kinds = _means(self.kinds, vectors)
        vectors -= self.authors.T @ _means(self.authors, vectors)
        most = _UNIVERSAL_DIRECTIONS if self.universal else _MOST_DIRECTIONS
        count = min(most, len(vectors) // _TEXTS_A_DIRECTION)
        _, sizes, within = randomized_svd(vectors, count, n_iter=2, random_state=0)
        return np.vstack([kinds, within * (sizes / np.sqrt(len(vectors)))[:, None]])

    def background(self, network: WeightNetwork) -> Background:
        """Their background, with the weights that the network gives."""
        plain = self.statistics.background(np.exp(network(self.inputs)))
        authors = np.diff((self.kinds @ self.authors.T).tocsr().indptr)
        directions = self.directions(plain.weights)
        background = replace(
            plain, directions=directions, authors=authors, universal=self.universal
        )
        usual = [self._usual_fit(background, kind) for kind in range(len(authors))]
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
