"""A sample of a text's eight-token runs, by which copied passages are recognised."""

import hashlib

import numpy as np

from samehand.stylometry.core.shingles import Fingerprint
from samehand.stylometry.features.counting import count
from samehand.stylometry.text.hashing import SpanCoder, mix
from samehand.stylometry.text.tokens import Tokens

_RUN = 8


def fingerprint(tokens: Tokens) -> Fingerprint:
    """One run in four, chosen by its content, so that every copy of a passage gives the same."""
    runs = mix(SpanCoder(mix(tokens.codes)).windows(_RUN)) >> np.uint64(30)
    return count(runs[runs < 1 << 32]).codes.astype(np.uint32)


def text_digest(text: str) -> int:
    """63 bits that stand for a text's exact content."""
    return int.from_bytes(hashlib.sha256(text.encode("utf-8", "replace")).digest()[:8]) >> 1
