"""Measures how much wording texts share.

Fingerprints say how much, and are small enough to store. To learn where, `sampled_runs` gives
places, and `shared.overlaps` lines two texts up word by word.
"""

from collections.abc import Sequence

import numpy as np

from samehand.stylometry.core.shingles import COPIED_SHARE, Fingerprint, ShingleIndex
from samehand.stylometry.prose.words import Words
from samehand.stylometry.text.hashing import Codes, Positions, contains, mix, ngrams

__all__ = [
    "COPIED_SHARE", "DUPLICATE_SHARE", "SAMPLED_RUN_WORDS", "Fingerprint", "ShingleIndex",
    "copies_any", "sampled_runs", "share_found",
]  # fmt: skip

DUPLICATE_SHARE = 1 / 3
"""More than a form or a prompt usually is. A text with this much of another is a version of it."""
SAMPLED_RUN_WORDS = 7


def share_found(part: Fingerprint, whole: Fingerprint) -> float:
    """Returns the fraction of one text's fingerprint that also occurs in another's."""
    return np.count_nonzero(contains(whole, part)) / max(len(part), 1)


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
