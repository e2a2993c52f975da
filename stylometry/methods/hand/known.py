"""Asks whether the known texts are by one hand, as every verdict assumes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from samehand.stylometry.core.cases import Case
from samehand.stylometry.methods.hand.alone import compare
from samehand.stylometry.methods.hand.language_model import LanguageModel
from samehand.stylometry.methods.hand.scales import scale_for, shipped_scales
from samehand.stylometry.methods.hand.signals import Signals, Texts, damped
from samehand.stylometry.reference.readings import MOST_KNOWN_PARTS

FEWEST_TEXTS = 6
"""With fewer, one author's texts too often disagree by chance."""


def known_agreement(texts: Texts, model: LanguageModel, families: Sequence[str]) -> float:
    """The log10 LR of a typical pair of the known texts. It is negative for several hands."""
    case = texts.case
    chosen = range(min(len(case.known), MOST_KNOWN_PARTS))

    def against(first: int, others: Sequence[int]) -> Texts:
        part = Case(case.language, [case.known[index] for index in others], case.known[first])
        return Texts.of(part, [texts.encoded[1 + index] for index in (first, *others)], families)

    pairs = [compare(against(one, [other]), model).signals for one, other in pairwise(chosen)]
    typical = Signals(
        _means([pair.scores for pair in pairs]), _means([pair.conditions for pair in pairs])
    )
    # Cosines are cheap, so those of all the pairs count.
    among = compare(against(0, chosen), model).among_known
    cosines = among[:, ~np.eye(len(chosen), dtype=bool)].mean(axis=1)
    for aspect, value in zip(model.aspects, damped(cosines).tolist(), strict=True):
        if f"{aspect}.cosine" in typical.scores:
            typical.scores[f"{aspect}.cosine"] = value
    return shipped_scales()[scale_for(typical)].weigh(typical).log10_lr


def _means(rows: Sequence[dict[str, float]]) -> dict[str, float]:
    """Of each name that most of the rows have."""
    values = {name: [row[name] for row in rows if name in row] for row in rows for name in row}
    return {
        name: sum(some) / len(some) for name, some in values.items() if len(some) > len(rows) / 2
    }
