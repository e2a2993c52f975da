"""N-gram tracing (Grieve and others 2019)."""

import math

from samehand.stylometry.core.cases import Case, Figures
from samehand.stylometry.features.counting import count
from samehand.stylometry.text.hashing import contains
from samehand.stylometry.text.tokens import Tokens

_SIZE = 9


def measure(case: Case) -> Figures:
    """The share of Q's distinct character 9-grams that occur in K."""
    questioned, known = (
        count(Tokens(text).cased.windows(_SIZE)).codes
        for text in (case.questioned.text, case.known_text)
    )
    share = int(contains(known, questioned).sum()) / max(len(questioned), 1)
    return {"log_share": math.log(share + 0.005), "ngrams.share": share}
