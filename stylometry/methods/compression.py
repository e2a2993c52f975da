"""Compression-based verification (COAV; Halvani, Winter and Graner 2017)."""

import math

from samehand.stylometry.core.cases import Case, Figures
from samehand.stylometry.text.chunking import spread_passages

_PASSAGE, _PASSAGES = 10_000, 10


def measure(case: Case) -> Figures:
    """How much PPMd saves by compressing the texts together: 1 less the COAV distance."""
    import pyppmd

    questioned, known = (
        " ".join(spread_passages(text, _PASSAGE, _PASSAGES)).encode()
        for text in (case.questioned.text, case.known_text)
    )
    q, k, both = (len(pyppmd.compress(data)) for data in (questioned, known, questioned + known))
    return {"saving": (q + k - both) / math.sqrt(q * k)}
