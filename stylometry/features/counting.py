"""Counts hashes, and builds a document-term matrix from several texts' counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.text.hashing import Codes


class CodeCounts(NamedTuple):
    """Distinct codes in rising order, and how often each occurs."""

    codes: Codes
    counts: NDArray[np.int32]


def _run_starts(ordered: NDArray[np.integer]) -> NDArray[np.intp]:
    changes = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return np.flatnonzero(changes)


def count(codes: Codes) -> CodeCounts:
    """How often each distinct code occurs."""
    ordered = np.sort(codes)
    starts = _run_starts(ordered)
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
