"""An inverted index of word n-gram hashes (shingles), for detecting copied text."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Fingerprint = NDArray[np.uint32]
"""The sorted, distinct hashes of a sample of a text's word n-grams."""

COPIED_SHARE = 0.15
"""Two texts count as copies if they share this fraction of the shorter one's shingles."""
_MIN_SHARED = 3
"""In a short text, fewer shared hashes may be one stock phrase."""


class ShingleIndex:
    """Many texts' fingerprints, searched at once.

    Parameters
    ----------
    shingles : all the hashes, sorted.
    owners : the text that each hash is from.
    size : how many texts there are.
    """

    def __init__(self, shingles: Fingerprint, owners: NDArray[np.integer], size: int) -> None:
        self.shingles, self.owners, self._size = shingles, owners, size

    @classmethod
    def of(cls, fingerprints: Sequence[Fingerprint]) -> "ShingleIndex":
        """The index of some fingerprints, which are numbered in their order."""
        shingles = np.concatenate([np.empty(0, np.uint32), *fingerprints])
        owners = np.repeat(np.arange(len(fingerprints)), [len(each) for each in fingerprints])
        order = np.argsort(shingles, kind="stable")
        return cls(shingles[order], owners[order], len(fingerprints))

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        """How many hashes each text has."""
        return np.bincount(self.owners, minlength=self._size)

    def shared(self, fingerprint: Fingerprint) -> NDArray[np.intp]:
        """How many hashes each text shares with ``fingerprint``; 0 where chance explains them."""
        lefts = self.shingles.searchsorted(fingerprint)
        if len(self.shingles):
            lefts = lefts[self.shingles.take(lefts, mode="clip") == fingerprint]
        if not len(self.shingles) or len(lefts) < _MIN_SHARED:
            return np.zeros(self._size, np.intp)
        # Several texts may have one hash, so each match stands for a run of positions.
        runs = self.shingles.searchsorted(self.shingles[lefts], "right") - lefts
        hits = np.repeat(lefts - np.cumsum(runs) + runs, runs) + np.arange(runs.sum())
        counts = np.bincount(self.owners[hits], minlength=self._size)
        return np.where(counts >= _MIN_SHARED, counts, 0)

    def shares(self, fingerprint: Fingerprint) -> NDArray[np.float64]:
        """What each text shares with ``fingerprint``, as a part of the shorter of the two."""
        return self.shared(fingerprint) / np.maximum(np.minimum(self.sizes, len(fingerprint)), 1)
