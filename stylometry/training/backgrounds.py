"""Fits a language's `Background`, with its nuisance directions, on texts of known authors."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.utils.extmath import randomized_svd

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.model.background import MAX_TOKENS, Background, view_edges
from samehand.stylometry.model.counts import TOKENS, Counts, encode
from samehand.stylometry.model.statistics import (
    MIN_DOCUMENT_FREQUENCY,
    FeatureStatistics,
    WeightNetwork,
)
from samehand.stylometry.model.views import FEATURES, HASH_BITS, PUNCTUATION, VIEWS
from samehand.stylometry.training.corpus import OWN, Corpus, group_rows

_MAX_TEXTS_PER_AUTHOR, _FIT_AUTHORS = 12, 40
_MAX_DIRECTIONS, _UNIVERSAL_DIRECTIONS, _TEXTS_PER_DIRECTION = 36, 12, 6
# A feature of punctuation is in the universal background if this share of the languages has it.
_MIN_LANGUAGE_SHARE = 0.6


def balanced_sample(
    corpus: Corpus, rows: Sequence[int], max_per_source: int, seed: int
) -> list[int]:
    """Samples undisguised texts by author, so that no large source or prolific author dominates."""
    own, chosen = [row for row in rows if corpus.texts[row].kind == OWN], []
    for of_source in group_rows(corpus.texts, own, "source").values():
        rng = random.Random(seed)
        authors = list(group_rows(corpus.texts, of_source, "author").values())
        rng.shuffle(authors)
        taken: list[int] = []
        while authors and len(taken) < max_per_source:
            texts = authors.pop()
            taken += rng.sample(texts, min(len(texts), _MAX_TEXTS_PER_AUTHOR))
        chosen += taken
    return chosen


def _group_means(members: csr_array, rows: Floats) -> Floats:
    return diags_array(1 / members.sum(axis=1)) @ members @ rows


@dataclass(frozen=True, eq=False)
class LabelledTexts:
    """The rows of a corpus that a background is fitted on.

    A ``universal`` background keeps only the punctuation features that most languages have.
    """

    corpus: Corpus
    rows: Sequence[int]
    universal: bool = False

    def _indicators(self, *fields: str) -> csr_array:
        """A 0/1 matrix shaped (label, text), where a label is a combination of these fields."""
        texts = (self.corpus.texts[row] for row in self.rows)
        labels = [str([getattr(text, name) for name in fields]) for text in texts]
        numbers = np.unique(labels, return_inverse=True)[1]
        return csr_array((np.ones(len(labels), np.float32), (numbers, np.arange(len(labels)))))

    @cached_property
    def authors(self) -> csr_array:
        """Shaped (author, text)."""
        return self._indicators("author")

    @cached_property
    def domains(self) -> csr_array:
        """Shaped (domain, text)."""
        return self._indicators(*(["genre"] if self.universal else ["source", "genre", "site"]))

    @cached_property
    def statistics(self) -> FeatureStatistics:
        """Of the features that most authors use. A domain's weight is the root of its size."""
        counts = self.corpus.counts[self.rows]
        authors_using = np.bincount((self.authors @ counts.matrix).indices, minlength=FEATURES)
        wanted = authors_using >= MIN_DOCUMENT_FREQUENCY
        if self.universal:
            by_language = self._indicators("language") @ counts.matrix
            languages = np.bincount(by_language.indices, minlength=FEATURES)
            wanted &= languages >= _MIN_LANGUAGE_SHARE * by_language.shape[0]
            wanted &= np.repeat([view.family == PUNCTUATION for view in VIEWS], 1 << HASH_BITS)
        sizes, tokens = np.sqrt(self.domains.sum(axis=1)), self.domains @ counts.tallies[:, TOKENS]
        shares = (sizes / sizes.sum() / tokens) @ self.domains
        return FeatureStatistics(counts, np.flatnonzero(wanted), authors_using[wanted], shares)

    @cached_property
    def _deviations(self) -> Floats:
        return self.statistics.scaled_deviations()

    @cached_property
    def inputs(self) -> Floats:
        """`FeatureStatistics.inputs`, with each feature's variance components.

        These are the shares of its variance between domains, between topics and between authors.
        """

        def between(members: csr_array) -> Floats:
            """The intraclass correlation of each feature, shrunk where few texts share a label."""
            sizes = members.sum(axis=1)
            sums = members @ self._deviations
            weights = (1 / np.maximum(sizes - 1, 1)).astype(np.float32)
            own = np.einsum("t,tf,tf->f", weights @ members, self._deviations, self._deviations)
            pairs = np.einsum("g,gf,gf->f", weights, sums, sums) - own
            return pairs / (sizes[sizes > 1].sum() + 1) / self.statistics.variance

        domains, authors = between(self.domains), between(self._indicators("author", "genre"))
        topics = between(self._indicators("source", "genre", "topic"))
        shares = [np.arcsinh(8 * each) for each in (domains, topics - domains, authors - domains)]
        size = np.log(self.authors.shape[0]) / 2 - 2
        return self.statistics.inputs(shares, [size, self.universal])

    def directions(self, weights: Floats) -> Floats:
        """The nuisance directions: the domains' means, then within-author principal components."""
        vectors = self._deviations * weights
        for at in self.statistics.view_slices:
            squares = np.einsum("tf,tf->t", vectors[:, at], vectors[:, at])
            vectors[:, at] /= np.sqrt(squares + 1e-3)[:, None]
        domains = _group_means(self.domains, vectors)
        vectors -= self.authors.T @ _group_means(self.authors, vectors)
        most = _UNIVERSAL_DIRECTIONS if self.universal else _MAX_DIRECTIONS
        count = min(most, len(vectors) // _TEXTS_PER_DIRECTION)
        _, sizes, within = randomized_svd(vectors, count, n_iter=2, random_state=0)
        return np.vstack([domains, within * (sizes / np.sqrt(len(vectors)))[:, None]])

    def background(self, network: WeightNetwork) -> Background:
        """Fits the background, with the feature weights that ``network`` gives."""
        plain = self.statistics.background(np.exp(network(self.inputs)))
        authors = np.diff((self.domains @ self.authors.T).tocsr().indptr)
        directions = self.directions(plain.weights)
        background = replace(
            plain, directions=directions, authors=authors, universal=self.universal
        )
        usual = [self._usual_fit(background, domain) for domain in range(len(authors))]
        return replace(background, usual_fit=np.array(usual, np.float32))

    def _usual_fit(self, background: Background, domain: int) -> Floats:
        """Regresses a domain's fit on length, over single, shortened and pooled texts."""
        members = np.asarray(self.rows)[self.domains[[domain]].indices]
        authors = list(group_rows(self.corpus.texts, members, "author").values())[:_FIT_AUTHORS]
        single = [rows[turn : turn + 1] for rows in authors for turn in range(min(len(rows), 2))]
        starts = [self.corpus.texts[rows[0]].text for rows in authors]
        pools = self.corpus.counts.pool([*single, *authors])
        counts = Counts.stack([pools, encode([text[: len(text) // 3] for text in starts])])
        counts = counts.thinned(MAX_TOKENS)
        fit = background.residuals(
            counts, view_edges(counts.matrix), np.ones(len(VIEWS), bool)
        ).domain_fit
        log_lengths = np.log1p(counts.tallies[:, TOKENS])
        return np.polynomial.polynomial.polyfit(log_lengths, fit[:, domain], 1)
