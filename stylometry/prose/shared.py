"""Finds the passages that occur in more than one of a case's texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samehand.stylometry.prose.alignment import PASSAGE_SCORE, WordSequence, matches
from samehand.stylometry.prose.edges import passages
from samehand.stylometry.prose.words import Span, Words
from samehand.stylometry.text.hashing import Positions

# A repeated passage longer than this is taken for the author's own, in a draft or an excerpt.
_LONGEST_TEMPLATE = 200
_FEWEST_BESIDE_TEMPLATE = 15

_Scored = list[tuple[Span, float]]


class Overlap(NamedTuple):
    """What one text has in common with the others."""

    shared: list[Span]
    """Passages that are also on the other side."""
    repeated: list[Span]
    """Passages that are also in another text of the same side."""


def overlaps(texts: Sequence[Words], first_side: int) -> list[Overlap]:
    """Each text's overlap, where the first ``first_side`` texts are one side and the rest another.

    Within a side, a signature or a form goes from every text. A long passage, or a text that
    another only copies, stays where it comes first.
    """
    shared: list[_Scored] = [[] for _ in texts]
    repeated: list[_Scored] = [[] for _ in texts]
    row = WordSequence.of(texts)
    for match in matches(row, row, *_seeds_in_two_texts(row)):
        (later, here), (earlier, there) = map(row.within_text, (match.here, match.there))
        if earlier < first_side <= later:
            shared[later].append((here, match.score))
            shared[earlier].append((there, match.score))
        elif match.score >= PASSAGE_SCORE and later != earlier:
            repeated[later].append((here, match.score))
            size = here[1] - here[0]
            if size <= min(_LONGEST_TEMPLATE, len(texts[later]) - _FEWEST_BESIDE_TEMPLATE):
                repeated[earlier].append((there, match.score))
    return [
        Overlap(passages(text, across), passages(text, within))
        for text, across, within in zip(texts, shared, repeated, strict=True)
    ]


def _seeds_in_two_texts(row: WordSequence) -> tuple[Positions, Positions]:
    """Pairs each seed with its first and its previous copy only, to stay linear."""
    codes, places = row.seeds()
    again = np.flatnonzero(codes[1:] == codes[:-1]) + 1
    firsts = codes.searchsorted(codes.take(again))
    later = places.take(np.concatenate([again, again]))
    earlier = places.take(np.concatenate([firsts, again - 1]))
    apart = row.text_at(later) != row.text_at(earlier)
    return later[apart], earlier[apart]
