"""What all of a collection's texts are measured by. It is learnt from a sample of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from samehand.stylometry.clustering.habits import common_tokens
from samehand.stylometry.core.references import Passage
from samehand.stylometry.features.aspects import WORDING
from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.features.space import Space, Vocabulary, find_buckets
from samehand.stylometry.methods.hand.encoding import VIEW_NAMES, read
from samehand.stylometry.methods.hand.language_model import shipped_model
from samehand.stylometry.prose.boilerplate import NO_BOILERPLATE, Boilerplate
from samehand.stylometry.prose.recurring import recurring
from samehand.stylometry.prose.words import Words
from samehand.stylometry.text.languages import frequent_words

MOST_COMPARED = 2000
"""Up to this many texts, all pairs are compared at once."""
SAMPLED_PASSAGES = 300
_FUNCTION_WORDS = 100


class Basis(NamedTuple):
    """The same for every text of a collection."""

    language: str
    texts: int
    boilerplate: Boilerplate
    own_space: Space | None
    """The collection's usual frequencies, where its language has no model."""
    habits: list[str]
    """The commonest words and marks, by which groups are described."""

    @property
    def is_large(self) -> bool:
        """Whether the collection must be dealt into parts."""
        return self.texts > MOST_COMPARED


def basis_from(sample: Sequence[Passage], languages: Mapping[str, int], own_prose: bool) -> Basis:
    """``languages`` counts all the texts; the commonest language is used for every one."""
    language = Counter(dict(sorted(languages.items()))).most_common(1)[0][0]
    texts, boilerplate = [passage.text for passage in sample], NO_BOILERPLATE
    if own_prose:
        boilerplate = recurring(list(map(Words, texts)), [passage.group for passage in sample])
    space = None if WORDING in shipped_model(language).aspects else _space_of(texts)
    return Basis(language, sum(languages.values()), boilerplate, space, common_tokens(texts))


def _space_of(texts: Sequence[str]) -> Space:
    tokens = [read(text)[0] for text in texts]
    function = frequent_words(tokens, _FUNCTION_WORDS)
    found = [find_buckets(Reading(each, function), VIEW_NAMES) for each in tokens]
    vocabulary = Vocabulary.choose(VIEW_NAMES, function, found)
    return Space.fit(vocabulary, np.array([vocabulary.count_buckets(each) for each in found]))
