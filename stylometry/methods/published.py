"""Published methods: Cosine Delta, Impostors, LambdaG, n-gram tracing, COAV and unmasking.

Q is the questioned text, and K the known texts.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Positions, concatenated_ranges
from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.figures import Figure, for_people
from samehand.stylometry.core.method import Method
from samehand.stylometry.features.views import masked_sentences
from samehand.stylometry.methods.cohort import CountingMethod
from samehand.stylometry.methods.vectors import counted, readings_of
from samehand.stylometry.text import hashing
from samehand.stylometry.text.hashing import Codes, SpanCoder, count, mix
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.splitting import spread_passages
from samehand.stylometry.text.tokens import Tokens

_DELTA_WORDS = 300


class CosineDelta(CountingMethod):
    """Cosine Delta (Smith and Aldridge 2011): the cosine of z-scored common-word frequencies."""

    title = "Cosine Delta"

    def measure(self, case: Case) -> list[Figure]:
        """The cosine of the two sides, with the reference's means and spreads."""
        cohort = self.cohort(case)
        columns = cohort.space.vocabulary.columns_of_first("words", "function_words")
        own = self.counts(case)[:, columns]
        others = cohort.counts[~case.own_passages, columns]
        counts = np.vstack([own[0], np.sum(own[1:], axis=0), others], dtype=np.float64)
        shares = counts[:, :-1][:, :_DELTA_WORDS] / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        spread = shares[2:].std(axis=0)
        varying = spread > 0
        questioned, known = (shares[:2] - shares[2:].mean(axis=0))[:, varying] / spread[varying]
        lengths = np.linalg.norm(questioned) * np.linalg.norm(known)
        return [Figure("cosine", questioned @ known / lengths if lengths else 0.0)]


_IMPOSTOR_ROUNDS, _NEAREST, _DRAWN, _MAX_KNOWN = 100, 50, 25, 5
_PARTS_PER_MILLION = 1e6


class Impostors(CountingMethod):
    """The Impostors method (Koppel and Winter 2014), with ranks in place of wins.

    It ranks K among the reference texts nearest to Q by min-max similarity, over random halves of
    the features.
    """

    title = "Impostors"

    def measure(self, case: Case) -> list[Figure]:
        """The known texts' mean log rank, and the share of rounds that they win."""
        cohort, random = self.cohort(case), case.random()
        vocabulary = cohort.space.vocabulary
        columns = vocabulary.columns_of_first("characters_3", "masked_pairs")
        known = sorted(case.known, key=lambda sample: (-sample.words, sample.digest))[:_MAX_KNOWN]
        own = [counted(each, vocabulary).counts[columns] for each in (case.questioned, *known)]
        counts = np.vstack([*own, cohort.counts[~case.own_passages, columns]], dtype=np.float32)
        # Whole numbers, so that the sums below are exact; the last column is the unlisted features.
        totals = np.maximum(counts.sum(axis=1, keepdims=True), 1)
        shares = np.rint(counts[:, :-1] * (_PARTS_PER_MILLION / totals))
        minima, maxima = np.minimum(shares[1:], shares[0]), np.maximum(shares[1:], shares[0])

        overall = (minima.sum(axis=1) / np.maximum(maxima.sum(axis=1), 1))[len(known) :]
        nearest = np.argsort(-overall, kind="stable")[:_NEAREST] + len(known)
        rows = np.append(np.arange(len(known)), nearest)
        masks = random.integers(0, 2, (shares.shape[1], _IMPOSTOR_ROUNDS), bool)
        features = masks.astype(np.float32)
        similar = minima[rows] @ features / np.maximum(maxima[rows] @ features, 1)
        drawn = random.random((len(nearest), _IMPOSTOR_ROUNDS)).argsort(axis=0) < _DRAWN
        is_ahead = similar[len(known) :] > similar[: len(known), None]
        ahead = np.count_nonzero(is_ahead & drawn, axis=1)
        return [
            Figure("rank", -np.log(1 + ahead).mean()),
            for_people("rounds.won", np.count_nonzero(ahead == 0) / ahead.size),
        ]


Sentences = NDArray[np.uint32]
_ORDER, DISCOUNT, _REFERENCES = 10, 0.75, 30
_MAX_SENTENCES, _MAX_TOKENS, _LONGEST_SENTENCE = 400, 10_000, 200
_START = 2


class LambdaG(CountingMethod):
    """LambdaG (Nini and others 2024): a likelihood ratio of grammar models, on distorted text.

    It is log10 P(Q | K's n-gram model), less its mean under models of samples of the reference.
    """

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
        corpora = [
            *_sample_sentences(own, size, 1, random),
            *_sample_sentences(others, size, _REFERENCES, random),
        ]
        logs = np.log10(kneser_ney(corpora, questioned[:_MAX_TOKENS]))
        total = float((logs[0] - logs[1:].mean(axis=0)).sum())
        return [
            Figure("scaled", total / math.sqrt(logs.shape[1])),
            for_people("log10.total", total),
        ]


def _sample_sentences(
    sentences: Sentences, size: int, samples: int, random: np.random.Generator
) -> list[Sentences]:
    ends = np.flatnonzero(sentences == 0) + 1
    lengths = np.minimum(np.diff(ends, prepend=0), _LONGEST_SENTENCE)
    drawn = []
    for _ in range(samples):
        chosen = random.choice(len(ends), size, replace=size > len(ends))
        sizes = lengths[chosen]
        drawn.append(sentences[concatenated_ranges(ends[chosen] - sizes, sizes)])
    return drawn


class _PaddedSentences:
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
    corpora: Sequence[Sentences], text: Sentences, order: int = _ORDER
) -> NDArray[np.float64]:
    """The probability of each token of ``text`` under an interpolated model of each corpus.

    All models are counted at once, and only in the contexts that ``text`` has.
    """
    tokens = np.concatenate(corpora)
    training, query = _PaddedSentences(tokens, order), _PaddedSentences(text, order)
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


_TRACED_CHARACTERS = 9
# Keeps the logarithm finite where nothing is shared.
_MIN_SHARE = 0.005


class Tracing(Method):
    """N-gram tracing (Grieve and others 2019): the share of Q's character 9-gram types in K."""

    title = "N-gram tracing"

    def measure(self, case: Case) -> list[Figure]:
        questioned, known = (
            count(Tokens(text).cased.windows(_TRACED_CHARACTERS)).codes
            for text in (case.questioned.text, case.known_text)
        )
        share = int(hashing.contains(known, questioned).sum()) / max(len(questioned), 1)
        return [
            Figure("log_share", math.log(share + _MIN_SHARE)),
            for_people("ngrams.share", share),
        ]


_PASSAGE_CHARACTERS, _PASSAGES = 10_000, 10


class Compression(Method):
    """Compression-based verification (COAV; Halvani, Winter and Graner 2017).

    With C the size under PPMd, the score is (C(Q) + C(K) - C(QK)) / sqrt(C(Q) C(K)).
    """

    title = "Compression"

    def measure(self, case: Case) -> list[Figure]:
        import pyppmd

        questioned, known = (
            " ".join(spread_passages(text, _PASSAGE_CHARACTERS, _PASSAGES)).encode()
            for text in (case.questioned.text, case.known_text)
        )
        q, k, both = (len(pyppmd.compress(x)) for x in (questioned, known, questioned + known))
        return [Figure("saving", (q + k - both) / math.sqrt(q * k))]


_UNMASKING_WORDS, _UNMASKING_ROUNDS, _DROPPED = 250, 10, 6
_CHUNK, _MIN_CHUNKS, _MAX_CHUNKS = 500, 8, 25
_TINY = 1e-9


class Unmasking(Method):
    """Unmasking (Koppel and Schler 2004): how fast accuracy falls as top features are dropped.

    The classifier tells Q's chunks from K's. It is ridge regression, whose leave-one-out accuracy
    needs no refitting.
    """

    title = "Unmasking"

    def measure(self, case: Case) -> list[Figure]:
        """The classifier's mean error over all rounds, and its accuracy in the first."""
        sides = [Tokens(text).codes for text in (case.questioned.text, case.known_text)]
        shortest = min(map(len, sides))
        size = max(min(_CHUNK, shortest // _MIN_CHUNKS), 1)
        each = min(shortest // size, _MAX_CHUNKS)
        chunks = [
            count(codes[start : start + size])
            for codes in sides
            for start in np.linspace(0, len(codes) - size, each).astype(int)
        ]
        rows = np.sqrt(
            hashing.table(chunks, hashing.most_frequent(chunks, _UNMASKING_WORDS)) / size
        )
        rows -= rows.mean(axis=0)
        labels = np.repeat([1.0, -1.0], each)
        curve = []
        for _ in range(_UNMASKING_ROUNDS):
            kernel = rows @ rows.T
            ridge = kernel.diagonal().mean() + _TINY
            inverse = np.linalg.inv(kernel + np.eye(len(rows)) * ridge)
            dual = inverse @ labels
            left_out = labels - dual / inverse.diagonal()
            curve.append(np.count_nonzero(left_out * labels > _TINY) / len(labels))
            rows[:, np.argsort(-np.abs(dual @ rows).round(9), kind="stable")[:_DROPPED]] = 0
        return [
            Figure("confusion", 1 - float(np.mean(curve))),
            for_people("first.accuracy", curve[0]),
        ]
