"""The terms that a calibration weighs: the methods' figures, and how they change with length."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from samehand.stylometry.core.cases import Figures

CONTEXT = "context"
_TYPICAL_WORDS, _FEWEST_WORDS, _MOST_WORDS = 700, 30, 10_000


class Lengths(NamedTuple):
    questioned: int
    known: int
    documents: int

    @property
    def effective(self) -> float:
        """The harmonic mean of the two sides' words: the shorter side limits the evidence."""
        return 2 / (1 / max(self.questioned, 1) + 1 / max(self.known, 1))


def log_length(words: float) -> float:
    """0 for a text of typical length; constant beyond the lengths that make a difference."""
    return math.log(min(max(words, _FEWEST_WORDS), _MOST_WORDS) / _TYPICAL_WORDS)


def terms_of(figures: Mapping[str, Figures], lengths: Lengths) -> dict[str, float]:
    """Named ``method.figure``, with ``*length`` after the part that grows with the texts."""
    length = log_length(lengths.effective)
    terms = {
        f"{CONTEXT}.constant": 1.0,
        f"{CONTEXT}.length": length,
        f"{CONTEXT}.documents": math.log(min(lengths.documents, 6)),
        f"{CONTEXT}.several": float(lengths.documents > 1),
    }
    for method, values in figures.items():
        for name, value in values.items():
            if "." not in name:
                terms[f"{method}.{name}"] = value
                terms[f"{method}.{name}*length"] = value * length
    return terms
