"""Cuts texts into parts of exactly one length, since length alone shifts every frequency."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from samehand.stylometry.attribution.plan import Plan, Share
from samehand.stylometry.attribution.texts import Text
from samehand.stylometry.core.compression import ZSTD
from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.features.space import CountRows, Vocabulary, find_buckets
from samehand.stylometry.features.views import views_of
from samehand.stylometry.text.languages import function_codes
from samehand.stylometry.text.tokens import Tokens

_VOCABULARY_PARTS = 400


class Part(NamedTuple):
    """A passage of a candidate's text. ``turn`` is its place among that author's parts."""

    share: Share
    turn: int
    text: str


class Counted:
    """A `Part` with counts in place of its text.

    They are kept compressed: most are zeros, and every worker holds all the parts.
    """

    def __init__(self, share: Share, turn: int, counts: CountRows) -> None:
        self.share = share
        self.turn = turn
        self.dtype = counts.dtype
        self._packed = ZSTD.compress(counts.tobytes())

    @property
    def counts(self) -> CountRows:
        """One for each column of the vocabulary."""
        return np.frombuffer(ZSTD.decompress(self._packed), self.dtype)


def passages(tokens: Tokens, words: int, most: int) -> list[str]:
    """Up to ``most`` passages from all over the text. A text of up to ``words`` words is one.

    Passages that cover the whole text overlap, so that no remainder is lost.

    >>> passages(Tokens("a b c d e"), 3, 9)
    ['a b c', 'c d e']
    """
    if tokens.word_count <= words:
        return [tokens.text]
    total = len(tokens.words)
    size = words * total // tokens.word_count  # Without spaces, a word is several tokens.
    edges = np.concatenate([[0], tokens.starts[tokens.words[1:]], [len(tokens.text)]])
    count = min(most, math.ceil(tokens.word_count / words))
    firsts = np.linspace(0, total - size, count) if count > 1 else [(total - size) // 2]
    return [tokens.text[edges[at] : edges[at + size]].strip() for at in map(int, firsts)]


def parts_of(text: Text, plan: Plan) -> Iterator[Part]:
    """The parts that the plan takes from a text."""
    if (share := plan.shares.get(text.facts.key)) and share.turns:
        cut = passages(Tokens(text.text), plan.part_words, len(share.turns))
        for turn, passage in zip(share.turns, cut, strict=True):
            yield Part(share, turn, passage)


def shapes_vocabulary(part: Part, plan: Plan) -> bool:
    """Whether a part is among the first few hundred, from which features are chosen."""
    return part.turn * len(plan.authors) < _VOCABULARY_PARTS


def choose_vocabulary(parts: Iterable[Part], plan: Plan, families: tuple[str, ...]) -> Vocabulary:
    """The commonest features. Their choice reads no author's name and no questioned text."""
    texts, views = [Tokens(text) for text in sorted(p.text for p in parts)], views_of(families)
    function = function_codes(plan.language, texts)
    found = [find_buckets(Reading(tokens, function), views) for tokens in texts]
    return Vocabulary.choose(views, function, found)


def count_part(part: Part, vocabulary: Vocabulary) -> Counted:
    """Counts a part, in the smallest integers that hold its counts."""
    counts = vocabulary.count(Tokens(part.text))
    return Counted(part.share, part.turn, counts.astype(np.min_scalar_type(counts.max())))
