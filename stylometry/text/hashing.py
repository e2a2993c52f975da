"""Hashes spans of text to 64-bit integers ("codes"), which are quicker to count than strings."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry import kernel
from samehand.stylometry.core.arrays import Positions

Codes = NDArray[np.uint64]

# Stored models hold these codes, so the constants are part of the model format.
_BASE = 0x9E3779B97F4A7C15
_MIXER = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)
_SLOT_BITS = 13


def _powers(base: int, count: int) -> Codes:
    return np.cumprod(np.full(count, base, np.uint64), dtype=np.uint64)


_INVERSE = pow(_BASE, -1, 1 << 64)
_CACHED = 1 << 17
_POWERS, _INVERSE_POWERS = _powers(_BASE, _CACHED), _powers(_INVERSE, _CACHED)


class SpanCoder:
    """A polynomial rolling hash modulo 2**64, which hashes any span in constant time.

    Equal spans get equal codes, at any position and in any text.
    """

    def __init__(self, values: Codes) -> None:
        count = len(values)
        cached = count < _CACHED
        self._inverse_powers = _INVERSE_POWERS if cached else _powers(_INVERSE, count + 1)
        self._sums = np.zeros(count + 1, np.uint64)
        powers = _POWERS[:count] if cached else _powers(_BASE, count)
        if kernel.loops:
            kernel.loops.running_codes(np.ascontiguousarray(values), powers, self._sums)
        else:
            np.cumsum(values * powers, out=self._sums[1:])

    def spans(self, starts: Positions, ends: Positions) -> Codes:
        """Returns the hash of each span from a start up to its end."""
        return (self._sums.take(ends) - self._sums.take(starts)) * self._inverse_powers.take(starts)

    def windows(self, size: int) -> Codes:
        """Returns the hash of every window of ``size`` consecutive values."""
        differences = self._sums[size:] - self._sums[:-size]
        differences *= self._inverse_powers[: len(differences)]
        return differences


def mix(codes: Codes) -> Codes:
    """Scrambles the bits of each hash, one to one."""
    scrambled = codes * _MIXER
    scrambled ^= scrambled >> _HALF
    return scrambled


def ngrams(codes: Codes, size: int) -> Codes:
    """Returns the hash of each n-gram of ``size`` consecutive codes."""
    count = max(len(codes) - size + 1, 0)
    combined = codes[:count]
    for offset in range(1, size):
        combined = mix(combined + np.uint64(offset)) + codes[offset : offset + count]
    return combined


def contains(ordered: NDArray[np.integer], codes: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Which of ``codes`` are in the sorted array ``ordered``."""
    if not len(ordered):
        return np.zeros(len(codes), bool)
    return ordered.take(ordered.searchsorted(codes), mode="clip") == codes


def is_listed(listed: Codes, codes: Codes) -> NDArray[np.bool_]:
    """Like `contains`, but quicker for a short list that is reused, such as function words."""
    found = np.zeros(len(codes), bool)
    if kernel.loops:
        kernel.loops.flag_listed(np.ascontiguousarray(listed), np.ascontiguousarray(codes), found)
        return found
    firsts, by_slot, most = _hash_table(listed.tobytes())
    places = firsts.take(_slots(codes))
    for step in range(most):
        found |= by_slot[step:].take(places, mode="clip") == codes
    return found


def _slots(codes: Codes) -> NDArray[np.int64]:
    return (codes * _MIXER >> np.uint64(64 - _SLOT_BITS)).view(np.int64)


@lru_cache(maxsize=8)
def _hash_table(listed: bytes) -> tuple[Positions, Codes, int]:
    """Builds a hash table: each slot's offset, the codes by slot, and the largest slot's size."""
    codes = np.frombuffer(listed, np.uint64)
    sizes = np.bincount(_slots(codes), minlength=1 << _SLOT_BITS)
    return np.cumsum(sizes) - sizes, codes[np.argsort(_slots(codes))], int(sizes.max())


# --- Counting


class CodeCounts(NamedTuple):
    """Distinct codes in rising order, and how often each occurs."""

    codes: Codes
    counts: NDArray[np.int32]


def run_starts(ordered: NDArray[np.integer]) -> NDArray[np.intp]:
    changes = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return np.flatnonzero(changes)


def count(codes: Codes) -> CodeCounts:
    """How often each distinct code occurs."""
    ordered = np.sort(codes)
    starts = run_starts(ordered)
    counts = np.empty(len(starts), np.int32)
    counts[:-1] = starts[1:] - starts[:-1]
    counts[-1:] = len(ordered) - starts[-1:]
    return CodeCounts(ordered.take(starts), counts)


def most_frequent(texts: Sequence[CodeCounts], top: int | None = None) -> Codes:
    """The ``top`` codes of all the texts together, in rising order. Lower codes win ties."""
    codes = np.concatenate([text.codes for text in texts])
    if top is None:
        return count(codes).codes
    total = count(np.repeat(codes, np.concatenate([text.counts for text in texts])))
    return np.sort(total.codes[np.argsort(-total.counts, kind="stable")[:top]])


def table(texts: Sequence[CodeCounts], vocabulary: Codes) -> NDArray[np.float64]:
    """Returns the document-term matrix, with a column for each hash in ``vocabulary``."""
    rows = np.zeros((len(texts), len(vocabulary)))
    for row, text in zip(rows, texts, strict=True):
        if len(text.codes) and len(vocabulary):
            columns = vocabulary.searchsorted(text.codes)
            found = vocabulary.take(columns, mode="clip") == text.codes
            row[columns[found]] = text.counts[found]
    return rows
