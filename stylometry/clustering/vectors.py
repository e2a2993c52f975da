"""A text as one row of small whole numbers, whose cosines are those of the verifier's rests."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.features.aspects import ASPECTS, CAPITALS, GRAMMAR, MARKS, WORDING
from samehand.stylometry.features.space import UNIT, Space, Vectors
from samehand.stylometry.methods.hand.language_model import LanguageModel
from samehand.stylometry.text.tokens import Tokens

Packed = NDArray[np.int8]
BLOCKS = 16
"""A vector is this many equal blocks, each a random draw of the features."""
FOLDED_WIDTH = 4096
"""Of a large collection's vectors. Fewer columns would add more noise than the texts have."""
_SHARES = {WORDING: 0.62, GRAMMAR: 0.14, MARKS: 0.17, CAPITALS: 0.07}
_USUAL_SIZE, _LARGEST = 16, 127


def plain_vector(tokens: Tokens, space: Space) -> Vectors:
    """A text's departure from the usual frequencies, with each aspect at its share."""
    return _balanced(space.vectors(space.vocabulary.count(tokens)), space)


def rest_vector(tokens: Tokens, model: LanguageModel) -> Vectors:
    """`plain_vector`, less what a change of subject or of genre explains."""
    vector = model.space.vectors(model.space.vocabulary.count(tokens))
    along = model.shares(ASPECTS) @ model.project(vector[None])[:, 0, model.directions]
    taken = along @ model.discount(ASPECTS) * model.scales[model.directions]
    return _balanced(vector - taken.astype(np.float32) @ _directions(model), model.space)


@lru_cache(maxsize=2)
def _directions(model: LanguageModel) -> Vectors:
    return model.rows[model.directions].astype(np.float32)


def _balanced(vector: Vectors, space: Space) -> Vectors:
    for aspect, columns in space.vocabulary.family_columns.items():
        vector[columns] *= _SHARES[aspect] ** 0.5 / UNIT
    return vector


def packed(vector: Vectors, width: int | None = None) -> Packed:
    """The columns shuffled and rounded, and added up into ``width`` of them if that is given.

    Columns are added with random signs, which keeps products on average (a count sketch).
    """
    width = width or -(-len(vector) // BLOCKS) * BLOCKS
    places, signs = _shuffle(len(vector), width)
    folded = np.bincount(places, vector * signs, width) * (_USUAL_SIZE * width**0.5)
    return np.rint(folded).clip(-_LARGEST, _LARGEST).astype(np.int8)


@lru_cache(maxsize=4)
def _shuffle(columns: int, width: int) -> tuple[NDArray[np.intp], Vectors]:
    chance = np.random.default_rng(0)
    signs = np.array([-1, 1], np.float32)
    return chance.permutation(columns) % width, chance.choice(signs, columns)
