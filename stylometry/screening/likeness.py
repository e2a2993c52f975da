"""How alike each two texts of a class are, in each of several respects.

Three kinds of likeness are measured. *Rates* compare how often features occur, against what is
usual in this class. The *language model* does so against what is usual in the language, which helps
a small class most. *Rarities* compare which features occur at all, so that a misspelling or a pet
phrase counts although only two texts have it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from samehand.stylometry.features.aspects import (
    ASPECT_VIEWS,
    ASPECTS,
    CAPITALS,
    GRAMMAR,
    MARKS,
    WORDING,
)
from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.features.space import UNIT, Space, Vectors, Vocabulary
from samehand.stylometry.features.views import buckets
from samehand.stylometry.methods.hand.encoding import read
from samehand.stylometry.methods.hand.forms import SPOILS, Form
from samehand.stylometry.methods.hand.language_model import SHARES, LanguageModel
from samehand.stylometry.text.hashing import Codes
from samehand.stylometry.text.languages import frequent_words

Floats = NDArray[np.float64]

# Rounded from a logistic regression on classes built from training authors, with language models
# that had seen none of them.
_RATES = {WORDING: 0.2, GRAMMAR: 0.05, MARKS: 0.35, CAPITALS: 0.3}
_ALL_RATES, _LANGUAGE_MODEL = 0.3, 0.35
_LETTERS = "bare_letters_6"
_RARITIES = {
    "bare_words": (WORDING, 0.25),
    _LETTERS: (WORDING, 0.25),
    "bare_word_pairs": (WORDING, 0.05),
    "marked_triples": (MARKS, 0.12),
}
_RUN_OF_LETTERS, _FUNCTION_WORDS, _TEXTS_FOR_FUNCTION_WORDS = 6, 150, 200
_VIEWS = tuple(ASPECT_VIEWS)
_TINY = 1e-9


class Likeness(NamedTuple):
    """The cosines between all texts in one respect, and what that respect is worth."""

    weight: float
    cosines: Floats


class _Features(NamedTuple):
    """What is kept of one text."""

    form: Form
    buckets: list[NDArray[np.int32]]
    tallies: dict[str, tuple[Codes, NDArray[np.intp]]]
    """For each kind of rarity, the distinct features and how often each occurs."""


def likenesses(
    texts: Sequence[str], is_hand_in: NDArray[np.bool_], model: LanguageModel
) -> list[Likeness]:
    """All the likenesses of one language's texts, without what the hand-ins' task gives to all."""
    function = model.space.vocabulary.function_codes
    if not len(function):
        some = (read(text)[0] for text in texts[:_TEXTS_FOR_FUNCTION_WORDS])
        function = frequent_words(some, _FUNCTION_WORDS)
    features = [_features(text, function) for text in texts]
    aspects = _readable([each.form for each in features], is_hand_in)
    found = [
        *_by_rates(features, function, aspects),
        *_by_language_model(features, model, aspects),
        *(
            Likeness(weight, _by_rarities([each.tallies[name] for each in features]))
            for name, (aspect, weight) in _RARITIES.items()
            if aspect in aspects
        ),
    ]
    return [Likeness(weight, _centred(cosines, is_hand_in)) for weight, cosines in found]


def _features(text: str, function: Codes) -> _Features:
    tokens, form = read(text)
    reading = Reading(tokens, function)
    codes = {name: view.find(reading).codes for name, view in ASPECT_VIEWS.items()}
    codes[_LETTERS] = reading.bare.coder.windows(_RUN_OF_LETTERS)
    return _Features(
        form,
        [buckets(codes[name]).astype(np.int32) for name in _VIEWS],
        {name: np.unique(codes[name], return_counts=True) for name in _RARITIES},
    )


def _readable(forms: Sequence[Form], is_hand_in: NDArray[np.bool_]) -> tuple[str, ...]:
    """An aspect is lost if most texts of either side are in a form that spoils it."""
    lost: set[str] = set()
    for form, spoiled in SPOILS.items():
        has_form = np.array([form in each for each in forms])
        if max(has_form[is_hand_in].mean(), has_form[~is_hand_in].mean()) > 0.5:
            lost |= spoiled
    return tuple(aspect for aspect in ASPECTS if aspect not in lost)


def _by_rates(
    features: Sequence[_Features], function: Codes, aspects: tuple[str, ...]
) -> Iterator[Likeness]:
    vocabulary = Vocabulary.choose(_VIEWS, function, [each.buckets for each in features])
    counts = np.array([vocabulary.count_buckets(each.buckets) for each in features])
    space = Space.fit(vocabulary, counts)
    vectors = np.array([space.vectors(row) for row in counts])
    cosines = dict(zip(vocabulary.family_columns, space.products(vectors, vectors), strict=True))
    yield from (Likeness(_RATES[aspect], cosines[aspect]) for aspect in aspects)
    yield Likeness(_ALL_RATES, np.sum([SHARES[name] * cosines[name] for name in aspects], axis=0))


def _by_language_model(
    features: Sequence[_Features], model: LanguageModel, aspects: tuple[str, ...]
) -> Iterator[Likeness]:
    """The products of the rests that `methods.hand.alone` describes, for all aspects together."""
    shares, space = model.shares(aspects), model.space
    if not shares.any():
        return
    places = [_VIEWS.index(name) for name in space.vocabulary.views]
    counts = (space.vocabulary.count_buckets([f.buckets[at] for at in places]) for f in features)
    vectors: Vectors = np.array([space.vectors(row) for row in counts])
    along = np.tensordot(shares, model.project(vectors)[:, :, model.directions], 1)
    taken = along @ model.discount(aspects)
    gram = np.tensordot(shares, model.gram[:, model.directions, model.directions], 1)
    products = np.tensordot(shares, space.products(vectors, vectors), 1)
    crossed = along @ taken.T
    yield Likeness(_LANGUAGE_MODEL, products - crossed - crossed.T + taken @ gram @ taken.T)


def _by_rarities(tallies: Sequence[tuple[Codes, NDArray[np.intp]]]) -> Floats:
    codes, times = (np.concatenate(each) for each in zip(*tallies, strict=True))
    _, columns, holders = np.unique(codes, return_inverse=True, return_counts=True)
    rarity = np.where(holders > 1, np.sqrt(np.log((len(tallies) + 1) / holders)), 0)
    # Whole numbers keep the products exact, in whatever order they are added.
    values = np.rint(UNIT * (1 + np.log(times)) * rarity[columns])
    rows = csr_array((values, columns, np.cumsum([0, *(len(each) for each, _ in tallies)])))
    return _as_cosines((rows @ rows.T).toarray())


def _centred(products: Floats, is_hand_in: NDArray[np.bool_]) -> Floats:
    """As if the mean hand-in were taken from each hand-in, and likewise for the earlier texts."""
    centred = products.copy()
    for side in (is_hand_in, ~is_hand_in):
        centred[side] -= centred[side].mean(axis=0)
        centred[:, side] -= centred[:, side].mean(axis=1, keepdims=True)
    return _as_cosines(centred)


def _as_cosines(products: Floats) -> Floats:
    lengths = np.sqrt(np.maximum(products.diagonal(), _TINY))
    return products / lengths / lengths[:, None]
