"""Detects wording that texts share: by fingerprints, by amount, and passage by passage."""

import hashlib
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.arrays import Positions
from samehand.stylometry.core.references import COPIED_SHARE, Fingerprint, ShingleIndex
from samehand.stylometry.filtering.alignment import PASSAGE_SCORE, WordSequence, matches, passages
from samehand.stylometry.filtering.words import Span, Words
from samehand.stylometry.text import hashing
from samehand.stylometry.text.hashing import Codes, SpanCoder, mix, ngrams
from samehand.stylometry.text.tokens import Tokens

# --- Fingerprints: how much is shared

_SHINGLE_TOKENS = 8


DUPLICATE_SHARE = 1 / 3
"""More than a form or a prompt usually is. A text with this much of another is a version of it."""
SAMPLED_RUN_WORDS = 7


def fingerprint(tokens: Tokens) -> Fingerprint:
    """Samples a quarter of the 8-grams by their hash, so that copies give the same sample."""
    return fingerprints(tokens, np.array([0, len(tokens)]))[0]


def fingerprints(tokens: Tokens, edges: Positions) -> list[Fingerprint]:
    """The `fingerprint` of each text of a batch, given what `tokenise_batch` returns."""
    runs = mix(SpanCoder(mix(tokens.codes)).windows(_SHINGLE_TOKENS)) >> np.uint64(30)
    places = (runs < 1 << 32).nonzero()[0]
    texts = edges.searchsorted(places, "right") - 1
    keys = texts.astype(np.uint64) << np.uint64(32) | runs.take(places)
    keys = hashing.count(keys[places + _SHINGLE_TOKENS <= edges.take(texts + 1)]).codes
    ends = keys.searchsorted(np.arange(len(edges), dtype=np.uint64) << np.uint64(32))
    return [keys[start:end].astype(np.uint32) for start, end in pairwise(ends.tolist())]


def text_digest(text: str) -> int:
    """Returns a 63-bit hash of the exact text."""
    return int.from_bytes(hashlib.sha256(text.encode("utf-8", "replace")).digest()[:8]) >> 1


def share_found(part: Fingerprint, whole: Fingerprint) -> float:
    """Returns the fraction of one text's fingerprint that also occurs in another's."""
    return np.count_nonzero(hashing.contains(whole, part)) / max(len(part), 1)


def copies_any(text: Fingerprint, others: Sequence[Fingerprint]) -> bool:
    """Whether a text and any of ``others`` share `COPIED_SHARE` of the shorter of the two."""
    return bool((ShingleIndex.of(others).shares(text) >= COPIED_SHARE).any())


def sampled_runs(words: Words) -> tuple[Codes, Positions]:
    """Returns the hashes and positions of half the n-grams of `SAMPLED_RUN_WORDS` words.

    Their content chooses them, so every copy of a passage gives the same ones, whatever its case,
    punctuation and numbers.
    """
    hashes = mix(ngrams(words.codes, SAMPLED_RUN_WORDS))
    places = np.flatnonzero(hashes < 1 << 63)
    return hashes[places], places


# --- Alignment: which passages are shared

# A repeated passage longer than this is taken for the author's own, in a draft or an excerpt.
_LONGEST_TEMPLATE = 200
_MIN_BESIDE_TEMPLATE = 15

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
    sequence = WordSequence.of(texts)
    for match in matches(sequence, sequence, *_seeds_in_two_texts(sequence)):
        (later, here), (earlier, there) = map(sequence.within_text, (match.here, match.there))
        if earlier < first_side <= later:
            shared[later].append((here, match.score))
            shared[earlier].append((there, match.score))
        elif match.score >= PASSAGE_SCORE and later != earlier:
            repeated[later].append((here, match.score))
            size = here[1] - here[0]
            if size <= min(_LONGEST_TEMPLATE, len(texts[later]) - _MIN_BESIDE_TEMPLATE):
                repeated[earlier].append((there, match.score))
    return [
        Overlap(passages(text, across), passages(text, within))
        for text, across, within in zip(texts, shared, repeated, strict=True)
    ]


def _seeds_in_two_texts(sequence: WordSequence) -> tuple[Positions, Positions]:
    """Pairs each seed with its first and its previous copy only, to stay linear."""
    codes, places = sequence.seeds()
    again = np.flatnonzero(codes[1:] == codes[:-1]) + 1
    firsts = codes.searchsorted(codes.take(again))
    later = places.take(np.concatenate([again, again]))
    earlier = places.take(np.concatenate([firsts, again - 1]))
    apart = sequence.text_at(later) != sequence.text_at(earlier)
    return later[apart], earlier[apart]
