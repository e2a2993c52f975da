"""N-gram tracing (Grieve and others 2019)."""

import math

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.figures import Figure, for_people
from samehand.stylometry.core.method import Method
from samehand.stylometry.features.counting import count
from samehand.stylometry.text.hashing import contains
from samehand.stylometry.text.tokens import Tokens

_SIZE = 9
# Keeps the logarithm finite where nothing is shared.
_MIN_SHARE = 0.005


class Tracing(Method):
    """The share of Q's distinct character 9-grams that occur in K."""

    title = "N-gram tracing"

    def measure(self, case: Case) -> list[Figure]:
        """The share and its logarithm."""
        questioned, known = (
            count(Tokens(text).cased.windows(_SIZE)).codes
            for text in (case.questioned.text, case.known_text)
        )
        share = int(contains(known, questioned).sum()) / max(len(questioned), 1)
        return [
            Figure("log_share", math.log(share + _MIN_SHARE)),
            for_people("ngrams.share", share),
        ]
