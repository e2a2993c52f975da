"""Compression-based verification (COAV; Halvani, Winter and Graner 2017)."""

import math

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.figures import Figure
from samehand.stylometry.core.method import Method
from samehand.stylometry.text.chunking import spread_passages

_PASSAGE_CHARACTERS, _PASSAGES = 10_000, 10


class Compression(Method):
    """How much PPMd saves by compressing the texts together: 1 less the COAV distance."""

    title = "Compression"

    def measure(self, case: Case) -> list[Figure]:
        """The bytes saved, over the geometric mean of the two compressed sizes."""
        import pyppmd

        questioned, known = (
            " ".join(spread_passages(text, _PASSAGE_CHARACTERS, _PASSAGES)).encode()
            for text in (case.questioned.text, case.known_text)
        )
        q, k, both = (len(pyppmd.compress(x)) for x in (questioned, known, questioned + known))
        return [Figure("saving", (q + k - both) / math.sqrt(q * k))]
