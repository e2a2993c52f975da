"""Fingerprints that detect copied passages, from a sample of a text's token 8-grams."""

import hashlib
from itertools import pairwise

import numpy as np

from samehand.stylometry.core.shingles import Fingerprint
from samehand.stylometry.features.counting import count
from samehand.stylometry.text.hashing import Positions, SpanCoder, mix
from samehand.stylometry.text.tokens import Tokens

_RUN = 8


def fingerprint(tokens: Tokens) -> Fingerprint:
    """Samples a quarter of the 8-grams by their hash, so that copies give the same sample."""
    return fingerprints(tokens, np.array([0, len(tokens)]))[0]


def fingerprints(tokens: Tokens, edges: Positions) -> list[Fingerprint]:
    """The `fingerprint` of each text of a batch, given what `tokenise_batch` returns."""
    runs = mix(SpanCoder(mix(tokens.codes)).windows(_RUN)) >> np.uint64(30)
    places = (runs < 1 << 32).nonzero()[0]
    texts = edges.searchsorted(places, "right") - 1
    keys = texts.astype(np.uint64) << np.uint64(32) | runs.take(places)
    keys = count(keys[places + _RUN <= edges.take(texts + 1)]).codes
    ends = keys.searchsorted(np.arange(len(edges), dtype=np.uint64) << np.uint64(32))
    return [keys[start:end].astype(np.uint32) for start, end in pairwise(ends.tolist())]


def text_digest(text: str) -> int:
    """Returns a 63-bit hash of the exact text."""
    return int.from_bytes(hashlib.sha256(text.encode("utf-8", "replace")).digest()[:8]) >> 1
