"""Learns a `LanguageModel` from texts by many hands, in several kinds of writing."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.features.aspects import ASPECT_VIEWS
from samehand.stylometry.features.bare import BareText
from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.features.space import (
    UNIT,
    Buckets,
    CountRows,
    Space,
    Vectors,
    Vocabulary,
    find_buckets,
    root_shortfall,
)
from samehand.stylometry.features.views import BUCKET_BITS
from samehand.stylometry.methods.hand.encoding import VIEW_NAMES, read
from samehand.stylometry.methods.hand.language_model import SHARES, LanguageModel
from samehand.stylometry.text.hashing import Codes

Floats = NDArray[np.float64]
FUNCTION_WORDS = 200
# No feature is listed that fewer hands used, so none can give a person away.
_FEWEST_HANDS = 3
# Many hands support a larger vocabulary than a reference does.
_VOCABULARY_FACTOR = 1.5
_MOST_DIRECTIONS, _HANDS_A_DIRECTION, _FEWEST_DIRECTIONS = 64, 8, 24
# Rows are stored as whole numbers at this length, which is fine enough and compresses well.
_ROW_LENGTH = 1500
_LEAST_CLOSENESS = 0.02
_ROWS_AT_ONCE = 32


class Writing(NamedTuple):
    """One cleaned text to learn from."""

    text: str
    hand: str
    kind: str
    """Its genre and source. Texts of a large kind weigh less, so that every kind is heard."""


def fit_language_model(
    texts: Sequence[Writing], views: tuple[str, ...] = VIEW_NAMES, function: Codes | None = None
) -> LanguageModel:
    """The function words are the most widespread words of ``texts``, unless they are given."""
    sizes = Counter(text.kind for text in texts)
    weights = np.array([sizes[text.kind] ** -0.5 for text in texts], np.float32)
    weights /= weights.sum()
    hands = np.unique([text.hand for text in texts], return_inverse=True)[1]
    kinds = np.unique([text.kind for text in texts], return_inverse=True)[1]

    if function is None:
        function = _widespread_words(texts, weights)
    readings = (Reading(read(text.text)[0], function) for text in texts)
    found = [[view.astype(np.int32) for view in find_buckets(each, views)] for each in readings]
    vocabulary = _vocabulary(views, function, found, hands, weights)
    counts = np.array([vocabulary.count_buckets(text).astype(np.uint16) for text in found])
    del found
    space = _space(vocabulary, counts, weights)
    batches = np.array_split(counts, len(counts) // _ROWS_AT_ONCE + 1)
    vectors = np.vstack([space.vectors(batch) for batch in batches])

    # Weighted so, the aspects are read together as a case will read them.
    balance = np.empty(vectors.shape[1], np.float32)
    for aspect, at in vocabulary.family_columns.items():
        balance[at] = np.sqrt(SHARES[aspect]) / UNIT
    vectors *= balance
    means = np.array([vectors[kinds == kind].mean(axis=0) for kind in range(len(sizes))])
    closeness = _closeness(vectors, means, kinds, hands)
    kind_spread = means * np.sqrt(np.bincount(kinds, weights), dtype=np.float32)[:, None]
    directions = _directions(vectors, hands, weights, kind_spread)

    rows = np.vstack([directions, means]) / balance
    lengths = np.maximum(np.linalg.norm(rows, axis=1), 1e-9).astype(np.float64)
    whole = np.rint(rows * (_ROW_LENGTH / lengths)[:, None]).astype(np.int16)
    kind_hands = np.array([len(set(hands[kinds == kind])) for kind in range(len(sizes))], np.int32)
    return LanguageModel(space, whole, lengths / _ROW_LENGTH, kind_hands, closeness)


def _widespread_words(texts: Sequence[Writing], weights: Vectors) -> Codes:
    by_text = [np.unique(BareText(read(text.text)[0]).word_codes) for text in texts]
    words, which = np.unique(np.concatenate(by_text), return_inverse=True)
    spread = np.bincount(which, np.repeat(weights, [len(each) for each in by_text]))
    return np.sort(words[np.argsort(-spread, kind="stable")[:FUNCTION_WORDS]])


def _vocabulary(
    views: tuple[str, ...],
    function: Codes,
    found: Sequence[Buckets],
    hands: NDArray[np.intp],
    weights: Vectors,
) -> Vocabulary:
    """The features that are in the most texts, among those that several hands used."""
    columns = []
    for index, name in enumerate(views):
        spread, users = np.zeros(1 << BUCKET_BITS), np.zeros(1 << BUCKET_BITS, np.int32)
        for text, weight in zip(found, weights, strict=True):
            spread[text[index]] += weight  # Once a text, however often it repeats.
        for hand in np.unique(hands):
            own = np.flatnonzero(hands == hand).tolist()
            users[np.concatenate([found[text][index] for text in own])] += 1
        common = np.flatnonzero(users >= _FEWEST_HANDS)
        top = round(ASPECT_VIEWS[name].top * _VOCABULARY_FACTOR)
        columns.append(np.append(common[np.argsort(-spread[common], kind="stable")[:top]], -1))
    return Vocabulary(views, function, np.concatenate(columns).astype(np.int32))


def _space(vocabulary: Vocabulary, counts: CountRows, weights: Vectors) -> Space:
    """As `Space.fit`, but each text has its weight."""
    rates, means, scales = np.empty((3, counts.shape[1]), np.float32)
    for at in vocabulary.view_columns.values():
        rows = counts[:, at].astype(np.float32)
        totals = np.maximum(rows.sum(axis=1, keepdims=True), 1)
        rates[at] = (weights @ rows + 1e-7) / (weights @ totals)
        roots, shortfall = np.sqrt(rows / totals), root_shortfall(rates[at] * totals)
        means[at] = (weights @ roots) / (weights @ shortfall)
        spread = np.sqrt(weights @ (roots - means[at] * shortfall) ** 2)
        scales[at] = (spread + np.median(spread) / 10 + 1e-6) ** -0.5
    scales[vocabulary.columns < 0] = 0
    return Space(vocabulary, rates, means, scales)


def _closeness(
    vectors: Vectors, means: Vectors, kinds: NDArray[np.intp], hands: NDArray[np.intp]
) -> Floats:
    """For each kind, the usual cosine of a hand's texts with the mean of the other hands'."""
    closeness = []
    for kind, mean in enumerate(means):
        members = np.flatnonzero(kinds == kind)
        cosines = []
        for hand in np.unique(hands[members]):
            own = vectors[members[hands[members] == hand]]
            others = mean * len(members) - own.sum(axis=0)
            cosines += list(own @ others / (np.linalg.norm(others) * np.linalg.norm(own[0]) + 1e-9))
        closeness.append(max(float(np.mean(cosines)), _LEAST_CLOSENESS))
    return np.array(closeness)


def _directions(
    vectors: Vectors, hands: NDArray[np.intp], weights: Vectors, kind_spread: Vectors
) -> Vectors:
    """The main axes of the differences within a hand and between kinds, each at the length of
    its standard deviation. ``vectors`` is overwritten."""
    from sklearn.utils.extmath import randomized_svd

    sizes = np.bincount(hands)
    for hand in range(len(sizes)):
        vectors[hands == hand] -= vectors[hands == hand].mean(axis=0)
    # A hand's only text shows no difference, and two texts show half of theirs.
    unbiased = weights * sizes[hands] / np.maximum(sizes[hands] - 1, 1)
    vectors *= np.sqrt(unbiased / weights[sizes[hands] > 1].sum(), dtype=np.float32)[:, None]
    count = min(max(len(sizes) // _HANDS_A_DIRECTION, _FEWEST_DIRECTIONS), _MOST_DIRECTIONS)
    _, deviations, axes = randomized_svd(
        np.vstack([vectors, kind_spread]), count, n_iter=3, random_state=0
    )
    return axes * deviations[:, None]
