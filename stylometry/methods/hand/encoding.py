"""What the method takes from one text: its counts, its form, and the outline of its register."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.features.aspects import ASPECT_VIEWS
from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.features.recent import tokens_of
from samehand.stylometry.features.space import (
    Buckets,
    CountRows,
    Space,
    Vectors,
    Vocabulary,
    find_buckets,
)
from samehand.stylometry.methods.hand.forms import Form, form_of, unnumbered, untokenised
from samehand.stylometry.methods.hand.subject import WORDS, Keywords, keywords_of
from samehand.stylometry.reference.vectors import Counted
from samehand.stylometry.text import characters as ch
from samehand.stylometry.text.chunking import sampled
from samehand.stylometry.text.tokens import Tokens

VIEW_NAMES = tuple(ASPECT_VIEWS)
# More text than this tells no more of a hand.
_MOST_READ, _STRETCHES = 100_000, 10
_LONG_WORD = 7


class Register(NamedTuple):
    """Logarithms of a few rates that tell chat from an essay in any language."""

    word_length: float
    long_words: float
    marks: float


@dataclass(frozen=True)
class Encoded:
    """One text, ready to be compared."""

    form: Form
    register: Register
    halves: dict[str, Counted]
    """The counts of its first half and then of its second, by the digest of their vocabulary."""
    keywords: dict[str, Keywords]
    """By the digest of each vocabulary that has words."""

    def halves_in(self, vocabulary: Vocabulary) -> CountRows:
        """The counts in one of the vocabularies, shaped (half, column)."""
        return self.halves[vocabulary.digest].counts.reshape(2, -1)

    def vectors_in(self, space: Space) -> tuple[Vectors, Vectors]:
        """What `Space.to_unit` gives for the whole text, its first half and its second."""
        first, second = self.halves_in(space.vocabulary)
        return space.to_unit(space.deviations(np.array([first + second, first, second])))


def read(text: str) -> tuple[Tokens, Form]:
    """As much of a cleaned text as is measured, and the form that it is in."""
    tokens = tokens_of(sampled(text, _MOST_READ, _STRETCHES))
    form = form_of(tokens)
    if Form.TOKENISED in form:
        tokens = Tokens(untokenised(tokens.text))
    if Form.BULLETS in form:
        tokens = Tokens(unnumbered(tokens.text))
    return tokens, form


def encode(text: str, vocabularies: Sequence[Vocabulary]) -> Encoded:
    """Counts a cleaned text in each vocabulary. Those with the same function words share work."""
    tokens, form = read(text)
    found: dict[bytes, dict[str, NDArray[np.integer]]] = {}
    halves, keywords = {}, {}
    for vocabulary in vocabularies:
        by_view = found.setdefault(vocabulary.function_codes.tobytes(), {})
        if missing := [view for view in vocabulary.views if view not in by_view]:
            new = find_buckets(Reading(tokens, vocabulary.function_codes), missing)
            by_view.update(zip(missing, new, strict=True))
        buckets: Buckets = [by_view[view] for view in vocabulary.views]
        counts = vocabulary.count_halves(buckets).ravel()
        halves[vocabulary.digest] = Counted(vocabulary.digest, counts)
        if WORDS in vocabulary.views:
            keywords[vocabulary.digest] = keywords_of(by_view[WORDS], vocabulary)
    return Encoded(form, _register(tokens), halves, keywords)


def _register(tokens: Tokens) -> Register:
    lengths = (tokens.ends - tokens.starts)[tokens.is_word]
    marks = np.count_nonzero(tokens.first_kinds < ch.DIGIT)
    counts = lengths.sum(), np.count_nonzero(lengths >= _LONG_WORD), marks
    return Register(*(math.log((count + 2) / (len(lengths) + 2)) for count in counts))
