"""The terms that a calibration weighs: the methods' figures, and how they change with length."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from samehand.stylometry.core.figures import Figures, is_weighed
from samehand.stylometry.features.lengths import log_length

CONTEXT = "context"
# More known documents than this add no more.
_MOST_DOCUMENTS = 6


class Lengths(NamedTuple):
    """The words on each side of a case, and the number of its known documents."""

    questioned: int
    known: int
    documents: int

    @property
    def effective(self) -> float:
        """The harmonic mean of the two sides' words: the shorter side limits the evidence."""
        return 2 / (1 / max(self.questioned, 1) + 1 / max(self.known, 1))


def terms_of(figures: Mapping[str, Figures], lengths: Lengths) -> dict[str, float]:
    """The numbers that a calibration multiplies by its weights.

    Named ``method.figure``, with ``*length`` after the part that grows with the texts.
    """
    length = log_length(lengths.effective)
    terms = {
        f"{CONTEXT}.constant": 1.0,
        f"{CONTEXT}.length": length,
        f"{CONTEXT}.documents": math.log(min(lengths.documents, _MOST_DOCUMENTS)),
        f"{CONTEXT}.several": 1.0 if lengths.documents > 1 else 0.0,
    }
    for method, values in figures.items():
        for name, value in values.items():
            if is_weighed(name):
                terms[f"{method}.{name}"] = value
                terms[f"{method}.{name}*length"] = value * length
    return terms
