"""Unmasking (Koppel and Schler 2004)."""

import numpy as np

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.figures import Figure, for_people
from samehand.stylometry.core.method import Method
from samehand.stylometry.features.counting import count, most_frequent, table
from samehand.stylometry.text.tokens import Tokens

_WORDS, _ROUNDS, _DROPPED = 250, 10, 6
_CHUNK, _MIN_CHUNKS, _MAX_CHUNKS = 500, 8, 25
_TINY = 1e-9


class Unmasking(Method):
    """How soon Q's chunks can no longer be told from K's, as the best features are dropped.

    The classifier is ridge regression, whose leave-one-out accuracy needs no refitting.
    """

    title = "Unmasking"

    def measure(self, case: Case) -> list[Figure]:
        """The classifier's mean error over all rounds, and its accuracy in the first."""
        sides = [Tokens(text).codes for text in (case.questioned.text, case.known_text)]
        shortest = min(map(len, sides))
        size = max(min(_CHUNK, shortest // _MIN_CHUNKS), 1)
        each = min(shortest // size, _MAX_CHUNKS)
        chunks = [
            count(codes[start : start + size])
            for codes in sides
            for start in np.linspace(0, len(codes) - size, each).astype(int)
        ]
        rows = np.sqrt(table(chunks, most_frequent(chunks, _WORDS)) / size)
        rows -= rows.mean(axis=0)
        labels = np.repeat([1.0, -1.0], each)
        curve = []
        for _ in range(_ROUNDS):
            kernel = rows @ rows.T
            ridge = kernel.diagonal().mean() + _TINY
            inverse = np.linalg.inv(kernel + np.eye(len(rows)) * ridge)
            dual = inverse @ labels
            left_out = labels - dual / inverse.diagonal()
            curve.append(np.count_nonzero(left_out * labels > _TINY) / len(labels))
            rows[:, np.argsort(-np.abs(dual @ rows).round(9), kind="stable")[:_DROPPED]] = 0
        return [
            Figure("confusion", 1 - float(np.mean(curve))),
            for_people("first.accuracy", curve[0]),
        ]
