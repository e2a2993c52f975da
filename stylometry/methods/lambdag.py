"""LambdaG (Nini and others 2024) on distorted text: a likelihood ratio of grammar models."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.figures import Figure, for_people
from samehand.stylometry.features.counting import count
from samehand.stylometry.features.sentences import masked_sentences
from samehand.stylometry.methods.cohort import CountingMethod
from samehand.stylometry.reference.vectors import readings_of
from samehand.stylometry.text.hashing import Codes, Positions, SpanCoder, mix
from samehand.stylometry.text.languages import language

Sentences = NDArray[np.uint32]
ORDER, DISCOUNT, _REFERENCES = 10, 0.75, 30
_MAX_SENTENCES, _MAX_TOKENS, _LONGEST_SENTENCE = 400, 10_000, 200
_START = 2


class LambdaG(CountingMethod):
    """Q's log10 probability under K's grammar, less its mean under the reference's grammars."""

    title = "LambdaG"

    def measure(self, case: Case) -> list[Figure]:
        """The log ratio, and the same scaled by the root of the number of tokens."""
        cohort = self.cohort(case)
        random, known_language = case.random(), language(case.language)
        questioned, *known = (
            masked_sentences(reading, known_language) for reading in readings_of(case)
        )
        own = np.concatenate(known)
        size = min(int(np.count_nonzero(own == 0)), _MAX_SENTENCES)
        others = cohort.sentences[~case.own_passages[cohort.sentence_owners]]
        corpora = [*_draw(own, size, 1, random), *_draw(others, size, _REFERENCES, random)]
        logs = np.log10(kneser_ney(corpora, questioned[:_MAX_TOKENS]))
        total = float((logs[0] - logs[1:].mean(axis=0)).sum())
        return [
            Figure("scaled", total / math.sqrt(logs.shape[1])),
            for_people("log10.total", total),
        ]


def _draw(
    sentences: Sentences, size: int, samples: int, random: np.random.Generator
) -> list[Sentences]:
    ends = np.flatnonzero(sentences == 0) + 1
    lengths = np.minimum(np.diff(ends, prepend=0), _LONGEST_SENTENCE)
    drawn = []
    for _ in range(samples):
        chosen = random.choice(len(ends), size, replace=size > len(ends))
        shifts = ends[chosen] - np.cumsum(lengths[chosen])
        drawn.append(
            sentences[np.repeat(shifts, lengths[chosen]) + np.arange(lengths[chosen].sum())]
        )
    return drawn


class _Stream:
    """Left-padded sentences, with the hash of the n-gram that ends at any position."""

    def __init__(self, sentences: Sentences, order: int) -> None:
        ends = sentences == 0
        sentence_of_token = np.flatnonzero(ends).searchsorted(np.arange(len(sentences)))
        self.places = np.arange(len(sentences)) + order * (1 + sentence_of_token)
        padded = np.full(self.places[-1] + 1, _START, np.uint64)
        padded[self.places] = sentences
        self._coder = SpanCoder(mix(padded + np.uint64(1)))

    def ending(self, places: Positions, size: int) -> Codes:
        return self._coder.spans(places + 1 - size, places + 1)


def kneser_ney(
    corpora: Sequence[Sentences], text: Sentences, order: int = ORDER
) -> NDArray[np.float64]:
    """The probability of each token of ``text`` under an interpolated model of each corpus.

    All models are counted at once, and only in the contexts that ``text`` has.
    """
    tokens = np.concatenate(corpora)
    training, query = _Stream(tokens, order), _Stream(text, order)
    places = training.places
    models = np.repeat(np.arange(len(corpora)), [len(corpus) for corpus in corpora])
    vocabulary = len(count(np.append(tokens, text).astype(np.uint64)).codes)
    probabilities = np.full((len(corpora), len(text)), 1 / vocabulary)

    def tally(wanted: Codes, codes: Codes, owners: Positions) -> NDArray[np.intp]:
        distinct, columns = np.unique(wanted, return_inverse=True)
        found = np.minimum(distinct.searchsorted(codes), len(distinct) - 1)
        cells = (owners * len(distinct) + found)[distinct[found] == codes]
        totals = np.bincount(cells, minlength=len(corpora) * len(distinct))
        return totals.reshape(len(corpora), -1)[:, columns]

    def firsts(size: int) -> Positions:
        keys = mix(training.ending(places, size)) + models.astype(np.uint64)
        return np.unique(keys, return_index=True)[1]

    for size in range(1, order + 1):
        wanted = query.ending(query.places - 1, size - 1)
        contexts = training.ending(places - 1, size - 1)
        relevant = np.isin(contexts, wanted, kind="sort")
        places, models, contexts = places[relevant], models[relevant], contexts[relevant]
        # Below the top order an n-gram counts once for each token that has preceded it.
        counted = firsts(size + 1) if size < order else np.arange(len(places))
        types = firsts(size)
        grams = training.ending(places[counted], size)
        seen = tally(query.ending(query.places, size), grams, models[counted])
        total = tally(wanted, contexts[counted], models[counted])
        followers = tally(wanted, contexts[types], models[types])
        mass = np.maximum(seen - DISCOUNT, 0) + DISCOUNT * followers * probabilities
        probabilities = np.where(total > 0, mass / np.maximum(total, 1), probabilities)
    return probabilities
